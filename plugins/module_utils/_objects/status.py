"""What a stored pod or workload says of its own state."""

from __future__ import annotations

from typing import Any

from .kinds import KINDS_THAT_KEEP_PODS, dig
from .reference import Manifest

UNFINISHED_PODS = "status.phase!=Succeeded,status.phase!=Failed"  # A field selector for pods.


def find_condition(stored: Manifest, name: str, status: str) -> dict[str, Any] | None:
    conditions = dig(stored, "status", "conditions") or ()
    return next((each for each in conditions if (each.get("type"), each.get("status")) == (name, status)), None)


def is_ready(stored: Manifest) -> bool:
    return find_condition(stored, "Ready", "True") is not None


def is_terminating(stored: Manifest) -> bool:
    return bool(stored["metadata"].get("deletionTimestamp"))


def is_finished(pod: Manifest) -> bool:
    return (pod.get("status") or {}).get("phase") in ("Succeeded", "Failed")


def is_observed(workload: Manifest) -> bool:
    """Whether its controller has seen the last write. Until then its status speaks of the spec before."""
    return (dig(workload, "status", "observedGeneration") or 0) >= workload["metadata"].get("generation", 0)


def may_wait_for_unready_pod(workload: Manifest) -> bool:
    """Under OrderedReady a StatefulSet replaces no pod while one is not ready, not even that one."""
    spec, status = workload["spec"], workload.get("status") or {}
    return (
        workload["kind"] == "StatefulSet"
        and spec.get("podManagementPolicy") != "Parallel"
        and dig(spec, "updateStrategy", "type") != "OnDelete"
        and status.get("readyReplicas", 0) < status.get("replicas", 0)
    )


def has_outdated_pods(workload: Manifest) -> bool:
    """Only the kinds that replace their pods count those."""
    status = workload.get("status") or {}
    if workload["kind"] == "DaemonSet":
        return bool(status.get("updatedNumberScheduled", 0) < status.get("currentNumberScheduled", 0))
    counts_them = workload["kind"] in ("Deployment", "DeploymentConfig", "StatefulSet")
    return counts_them and status.get("updatedReplicas", 0) < status.get("replicas", 0)


def may_keep_old_pods(workload: Manifest) -> bool:
    return (
        workload["kind"] in ("CronJob", *KINDS_THAT_KEEP_PODS)
        or has_outdated_pods(workload)
        or may_wait_for_unready_pod(workload)
    )
