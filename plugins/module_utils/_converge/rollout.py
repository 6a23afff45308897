"""Waits for rollouts, and says why one is stuck."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .._k8s.api import Api, ApiError
from .._objects.kinds import dig, pod_selector
from .._report.rows import Row
from .._schema.labels import selector_matches
from .plan import Run

_ROLLING_KINDS = ("Deployment", "DeploymentConfig", "StatefulSet", "DaemonSet")


def wait_for_rollouts(run: Run, rows: Sequence[Row], timeout: float) -> list[Row]:
    """The rows, with a problem in each whose rollout did not finish."""
    deadline, problems = time.monotonic() + timeout, {}
    waiting = [row for row in rows if row.ref.kind in _ROLLING_KINDS and row.ref.group.startswith("apps")]
    while waiting:
        stuck, is_late = [], time.monotonic() >= deadline
        for row in waiting:
            workload = run.api.get(row.api_version, row.ref.kind, row.ref.namespace, row.ref.name)
            if workload is None:
                problems[row.ref] = "it was deleted during its rollout"
            elif (progress := unfinished(workload)) and is_late:
                problems[row.ref] = (
                    f"its rollout did not finish in {timeout:g} s: {progress}{_reasons(run.api, workload)}"
                )
            elif progress:
                stuck.append(row)
        waiting = stuck
        time.sleep(bool(waiting))
    return [row._replace(problem=problems.get(row.ref, "")) for row in rows]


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
