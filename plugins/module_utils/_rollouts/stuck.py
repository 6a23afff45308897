"""Finds the pods that stop a StatefulSet for good: they are not ready, and their revision is outdated."""

from __future__ import annotations

from typing import NamedTuple

from .._cluster.ownership import Ownership
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_held_back, is_observed, is_ready, is_terminating
from .revisions import revision_of
from .troubles import is_only_starting

RETURNS_OUTDATED = (
    "Kubernetes may make it again at the old revision, since updateStrategy has no rollingUpdate; "
    "to prevent that, set `rollingUpdate: {partition: 0}` there"
)


class StuckPod(NamedTuple):
    """A pod that its StatefulSet waits for and will not replace."""

    namespace: str
    name: str
    uid: str
    resource_version: str
    revision: str | None
    # If the pod is deleted, its successor may get the old revision instead of the newest.
    returns_outdated: bool = False

    @property
    def fix(self) -> str:
        """What the user can do about the pod."""
        fix = (
            "Kubernetes never replaces such a pod of an outdated revision; "
            f"delete it (kubectl delete pod {self.name}), or set delete_stuck_pods"
        )
        return f"{fix}. {RETURNS_OUTDATED}" if self.returns_outdated else fix


def may_be_stuck(workload: Manifest) -> bool:
    """Return whether this is a StatefulSet that replaces its pods by itself, and has a pod that is not ready."""
    status = workload.get("status") or {}
    return (
        workload["kind"] == "StatefulSet"
        and dig(workload, "spec", "updateStrategy", "type") != "OnDelete"
        and status.get("readyReplicas", 0) < status.get("replicas", 0)
    )


def stuck_pods(workload: Manifest, ownership: Ownership) -> list[StuckPod]:
    """Return the workload's stuck pods. Only a StatefulSet has any."""
    if not may_be_stuck(workload) or not is_observed(workload):
        return []
    pods = ownership.pods_of(workload) or []
    if workload["spec"].get("podManagementPolicy") == "Parallel" and _is_parallel_set_moving(workload, pods):
        return []
    return [_stuck_pod(workload, pod) for pod in pods if _is_stuck(workload, pod)]


def _is_parallel_set_moving(workload: Manifest, pods: list[Manifest]) -> bool:
    """Tell whether a Parallel set waits for something other than an outdated pod.

    Such a set normally replaces unready pods too, each in its turn. Under the feature gate MaxUnavailableStatefulSet
    they count against maxUnavailable instead, and the set stands still although every updated pod is available.
    """
    status = workload["status"]
    if len(pods) < workload["spec"].get("replicas", 1) or any(map(is_terminating, pods)):
        return True
    if status.get("availableReplicas", 0) < status.get("readyReplicas", 0):
        return True
    return any(not is_ready(pod) and revision_of(pod) == status.get("updateRevision") for pod in pods)


def _is_stuck(workload: Manifest, pod: Manifest) -> bool:
    due_revision = dig(workload, "status", "currentRevision" if is_held_back(workload, pod) else "updateRevision")
    if is_ready(pod) or is_terminating(pod) or revision_of(pod) == due_revision:
        return False
    # A pod that Kubernetes has just made again at the old revision is starting, and the rollout goes on after that.
    has_old_revision = revision_of(pod) == dig(workload, "status", "currentRevision")
    return not (is_only_starting(pod) and has_old_revision and _returns_pods_outdated(workload))


def _returns_pods_outdated(workload: Manifest) -> bool:
    """Without a partition, the controller goes by the number of old pods to choose a new pod's revision."""
    return dig(workload, "spec", "updateStrategy", "rollingUpdate") is None


def _stuck_pod(workload: Manifest, pod: Manifest) -> StuckPod:
    metadata = pod["metadata"]
    return StuckPod(
        metadata.get("namespace"),
        metadata["name"],
        metadata.get("uid"),
        metadata.get("resourceVersion"),
        revision_of(pod),
        _returns_pods_outdated(workload),
    )
