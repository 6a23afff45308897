"""Finds a workload's newest revision, and the last one that was healthy, while the newest is in trouble."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._cluster.ownership import Ownership
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._objects.status import find_condition
from ..._rollouts.revisions import revision_of

KINDS_WITH_REVISIONS = ("Deployment", "StatefulSet", "DaemonSet")

_REVISION_NUMBER = "deployment.kubernetes.io/revision"


class Revision(NamedTuple):
    """One version of a workload's pod template."""

    # This is the number that `kubectl rollout undo` takes.
    number: int
    # The revision's pods have this in a label.
    label: str | None
    template: Any
    # Only a StatefulSet remembers that a revision was healthy. Otherwise a pod of it must still be ready.
    is_known_healthy: bool = False


def revisions_to_compare(workload: Manifest, ownership: Ownership) -> tuple[Revision, Revision] | None:
    """Return the last healthy revision and the newest one, or None if the newest has been rolled out well.

    Where no earlier revision is known to be healthy, the one before the newest stands in.
    """
    revisions = _revisions(workload, ownership)
    if len(revisions) < 2 or dig(find_condition(workload, "Progressing", "True"), "reason") == "NewReplicaSetAvailable":
        return None
    *earlier, newest = revisions
    pods = ownership.pods_of(workload) or []
    ready = {revision_of(pod) for pod in pods if find_condition(pod, "Ready", "True")}
    current = dig(workload, "status", "currentRevision")
    if current and current == dig(workload, "status", "updateRevision"):
        return None
    # A DaemonSet does not say that its rollout has ended, and a pod on a new node may be Pending long afterwards.
    if workload["kind"] == "DaemonSet" and ready and set(map(revision_of, pods)) == {newest.label}:
        return None
    healthy = [revision for revision in earlier if revision.label in {*ready, current}]
    return (healthy[-1]._replace(is_known_healthy=True) if healthy else earlier[-1]), newest


def _revisions(workload: Manifest, ownership: Ownership) -> Sequence[Revision]:
    """Return the revisions that the cluster keeps, the oldest first."""
    revisions = []
    if workload["kind"] == "Deployment":
        for replica_set in ownership.owned_by(workload, "ReplicaSet") or ():
            number = str(dig(replica_set, "metadata", "annotations", _REVISION_NUMBER))
            if number.isdecimal():
                revisions.append(Revision(int(number), revision_of(replica_set), dig(replica_set, "spec", "template")))
    else:
        for entry in ownership.owned_by(workload, "ControllerRevision") or ():
            label = entry["metadata"]["name"] if workload["kind"] == "StatefulSet" else revision_of(entry)
            revisions.append(Revision(entry.get("revision") or 0, label, dig(entry, "data", "spec", "template")))
    return sorted((revision for revision in revisions if revision.template), key=lambda revision: revision.number)
