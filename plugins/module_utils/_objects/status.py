"""Reads what a stored pod or workload says of its own state."""

from __future__ import annotations

from typing import Any

from .kinds import KINDS_THAT_KEEP_PODS, dig, ordinal_of
from .reference import Manifest

# This field selector leaves out the pods for which `is_finished` is true.
UNFINISHED_PODS = "status.phase!=Succeeded,status.phase!=Failed"


def find_condition(stored: Manifest, name: str, status: str) -> dict[str, Any] | None:
    """Return the object's condition of this type if it has this status, or else None."""
    for condition in dig(stored, "status", "conditions") or ():
        if condition.get("type") == name and condition.get("status") == status:
            return condition
    return None


def is_ready(stored: Manifest) -> bool:
    """Return whether a pod or a node is Ready."""
    return find_condition(stored, "Ready", "True") is not None


def is_serving(pod: Manifest) -> bool:
    """Return whether nothing says that a pod is unready. A pod in a hand-written snapshot may have no status."""
    return dig(pod, "status", "phase") != "Pending" and not find_condition(pod, "Ready", "False")


def is_terminating(stored: Manifest) -> bool:
    """Return whether the object is being deleted."""
    return bool(stored["metadata"].get("deletionTimestamp"))


def is_finished(pod: Manifest) -> bool:
    """Return whether the pod has succeeded or failed, and so takes no room on its node."""
    return (pod.get("status") or {}).get("phase") in ("Succeeded", "Failed")


def is_observed(workload: Manifest) -> bool:
    """Return whether the workload's controller has seen the last write. Until then, the status is out of date."""
    return (dig(workload, "status", "observedGeneration") or 0) >= workload["metadata"].get("generation", 0)


def may_wait_for_unready_pod(workload: Manifest) -> bool:
    """Return whether this is a StatefulSet whose rollout may be held up by a pod that is not ready.

    Under OrderedReady, a StatefulSet replaces no pod while any pod is not ready, not even the unready pod itself. A
    Parallel one does the same once the unready pods reach its `maxUnavailable`, and never waits without that field.
    """
    spec, status = workload["spec"], workload.get("status") or {}
    if workload["kind"] != "StatefulSet" or dig(spec, "updateStrategy", "type") == "OnDelete":
        return False
    enough_to_wait = stated_max_unavailable(spec) if spec.get("podManagementPolicy") == "Parallel" else 1
    return enough_to_wait is not None and status.get("replicas", 0) - status.get("readyReplicas", 0) >= enough_to_wait


def stated_max_unavailable(spec: dict[str, Any]) -> int | None:
    """Return a StatefulSet's `maxUnavailable` as a number of pods, or None. It is rounded down, but not to 0."""
    budget = dig(spec, "updateStrategy", "rollingUpdate", "maxUnavailable")
    if isinstance(budget, str):
        budget = int(budget.rstrip("%")) * spec.get("replicas", 1) // 100
    return None if budget is None else max(1, budget)


def has_outdated_pods(workload: Manifest) -> bool:
    """Return whether the status counts pods of an earlier template. Only kinds that replace their pods count them."""
    status = workload.get("status") or {}
    if workload["kind"] == "DaemonSet":
        return bool(status.get("updatedNumberScheduled", 0) < status.get("currentNumberScheduled", 0))
    if workload["kind"] in ("Deployment", "DeploymentConfig", "StatefulSet"):
        return bool(status.get("updatedReplicas", 0) < status.get("replicas", 0))
    return False


def may_keep_old_pods(workload: Manifest) -> bool:
    """Return whether some of the workload's pods may still come from an earlier template."""
    never_replaces_pods = workload["kind"] in ("CronJob", *KINDS_THAT_KEEP_PODS)
    return never_replaces_pods or has_outdated_pods(workload) or may_wait_for_unready_pod(workload)


def partition_of(workload: Manifest) -> int:
    """Return how many of a StatefulSet's first pods keep their revision in a rollout."""
    return dig(workload, "spec", "updateStrategy", "rollingUpdate", "partition") or 0


def is_held_back(workload: Manifest, pod: Manifest) -> bool:
    """Return whether a StatefulSet's partition keeps the pod on the current revision."""
    first_updated = (dig(workload, "spec", "ordinals", "start") or 0) + partition_of(workload)
    return workload["kind"] == "StatefulSet" and 0 <= ordinal_of(pod["metadata"]["name"]) < first_updated
