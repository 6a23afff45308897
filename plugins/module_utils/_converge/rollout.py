"""Waits for rollouts, and says why one is stuck."""

from __future__ import annotations

import time
from collections import Counter
from typing import Any

from .._apply.report import row_name
from .._errors import PodspecError
from .._k8s.api import Api, ApiError
from .._objects.kinds import dig, pod_selector
from .._schema.labels import selector_matches

_ROLLING_KINDS = ("Deployment", "DeploymentConfig", "StatefulSet", "DaemonSet")


def wait_for_rollouts(api: Api, rows: list[dict[str, Any]], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        stuck = []
        for row in rows:
            if row["kind"] in _ROLLING_KINDS:
                workload = api.get(row["api_version"], row["kind"], row["namespace"], row["name"])
                if workload is None:
                    raise PodspecError(f"{row_name(row)} was deleted during its rollout")
                if progress := unfinished(workload):
                    stuck.append((row, workload, progress))
        if not stuck:
            return
        if time.monotonic() >= deadline:
            reports = [f"{row_name(row)}: {progress}{_reasons(api, each)}" for row, each, progress in stuck[:10]]
            raise PodspecError(
                f"The settings are written, but {len(stuck)} rollout(s) did not finish in {timeout:g} s. "
                + "; ".join(reports)
            )
        rows = [row for row, _, _ in stuck]
        time.sleep(1)


def unfinished(workload: dict[str, Any]) -> str | None:
    """How far a rollout has come; None when it is done or will not start by itself."""
    spec, status = workload["spec"], workload.get("status") or {}
    if status.get("observedGeneration", 0) < workload["metadata"]["generation"]:
        return "its controller has not seen the change yet"
    if spec.get("paused") or dig(spec, "updateStrategy", "type") == "OnDelete":
        return None
    if workload["kind"] == "DaemonSet":
        wanted = status.get("desiredNumberScheduled", 0)
        updated, available, total = status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0), wanted
    else:
        wanted = spec.get("replicas", 1)
        updated, available, total = (status.get(key, 0) for key in ("updatedReplicas", "availableReplicas", "replicas"))
    held_back = dig(spec, "updateStrategy", "rollingUpdate", "partition") or 0
    if updated >= wanted - held_back and available >= wanted >= total:
        return None
    return f"{updated} of {wanted} pods are updated and {available} available"


def _reasons(api: Api, workload: dict[str, Any]) -> str:
    try:
        pods = api.items("v1", "Pod", workload["metadata"]["namespace"], fieldSelector="status.phase=Pending")
    except ApiError as error:
        return f" (its pods cannot be read: {error})"
    own = [pod for pod in pods if selector_matches(pod_selector(workload), pod["metadata"].get("labels") or {})]
    refusals = [
        _condition(workload, "ReplicaFailure", "True"),
        *(_condition(pod, "PodScheduled", "False") for pod in own),
    ]
    return "".join(f"; {count} pod(s) pending: {text}" for text, count in Counter(filter(None, refusals)).items())


def _condition(stored: dict[str, Any], name: str, status: str) -> str | None:
    conditions = dig(stored, "status", "conditions") or ()
    return next((each.get("message") for each in conditions if (each["type"], each["status"]) == (name, status)), None)
