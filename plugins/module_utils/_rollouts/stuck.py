"""The pods that stop a StatefulSet for good: their revision is outdated, and they will never be ready."""

from __future__ import annotations

from typing import NamedTuple

from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_held_back, is_observed, is_ready, is_terminating, may_wait_for_unready_pod
from .pods import Pods, revision_of


class StuckPod(NamedTuple):
    namespace: str
    name: str
    uid: str
    resource_version: str
    revision: str | None


def stuck_pods(workload: Manifest, pods: Pods) -> list[StuckPod]:
    """Those that are not ready and have an outdated revision."""
    if not may_wait_for_unready_pod(workload) or not is_observed(workload):
        return []
    return [
        StuckPod._make([*map(pod["metadata"].get, ("namespace", "name", "uid", "resourceVersion")), revision_of(pod)])
        for pod in pods.of(workload) or ()
        if not (is_ready(pod) or is_terminating(pod)) and revision_of(pod) != _due_revision(workload, pod)
    ]


def _due_revision(workload: Manifest, pod: Manifest) -> str | None:
    return dig(workload, "status", "currentRevision" if is_held_back(workload, pod) else "updateRevision")
