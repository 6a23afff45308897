"""The pods that stop a StatefulSet for good.

Under OrderedReady its controller does nothing while a pod is not ready, not even replace that pod with a mended one.
"""

from __future__ import annotations

from typing import NamedTuple

from .._objects.kinds import dig
from .._objects.reference import Manifest
from .pods import Pods, is_leaving, is_ready, revision_of


class StuckPod(NamedTuple):
    namespace: str
    name: str
    uid: str
    resource_version: str
    revision: str | None


def stuck_pods(workload: Manifest, pods: Pods) -> list[StuckPod]:
    """Those that are not ready and have an outdated revision."""
    if not may_be_stuck(workload) or not is_observed(workload):
        return []
    return [
        StuckPod._make([*map(pod["metadata"].get, ("namespace", "name", "uid", "resourceVersion")), revision_of(pod)])
        for pod in pods.of(workload) or ()
        if not (is_ready(pod) or is_leaving(pod)) and revision_of(pod) != _due_revision(workload, pod)
    ]


def may_be_stuck(workload: Manifest) -> bool:
    spec, status = workload["spec"], workload.get("status") or {}
    return (
        workload["kind"] == "StatefulSet"
        and spec.get("podManagementPolicy") != "Parallel"
        and dig(spec, "updateStrategy", "type") != "OnDelete"
        and status.get("readyReplicas", 0) < status.get("replicas", 0)
    )


def is_observed(workload: Manifest) -> bool:
    """Until then its status speaks of the spec before."""
    return (dig(workload, "status", "observedGeneration") or 0) >= workload["metadata"].get("generation", 0)


def is_held_back(workload: Manifest, pod: Manifest) -> bool:
    """By a StatefulSet's partition."""
    ordinal = pod["metadata"]["name"].rpartition("-")[2]
    first = (dig(workload, "spec", "ordinals", "start") or 0) + partition_of(workload)
    return workload["kind"] == "StatefulSet" and ordinal.isdecimal() and int(ordinal) < first


def partition_of(workload: Manifest) -> int:
    return dig(workload, "spec", "updateStrategy", "rollingUpdate", "partition") or 0


def _due_revision(workload: Manifest, pod: Manifest) -> str | None:
    return dig(workload, "status", "currentRevision" if is_held_back(workload, pod) else "updateRevision")
