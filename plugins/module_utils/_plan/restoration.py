"""Plans the writes that clean up after a drain, whichever run has begun it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.api import FIELD_MANAGER
from .._cluster.drain_writes import DrainWrite, eviction, put_back, uncordon, unmark
from .._cluster.ownership import has_controller
from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._objects.drain_marks import DRAINING, RELEASED_FROM, has_drains_cordon, is_released
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_terminating
from .._rollouts.replicas import listed, stored_nodes


class Restoration(NamedTuple):
    """The writes that clean up, and the pods on each of the nodes."""

    pod_writes: Sequence[DrainWrite]
    node_writes: Sequence[DrainWrite]
    pods_left: Mapping[str, Sequence[str]]


def plan_restoration(
    access: ClusterAccess, node_names: Collection[str], uncordons: Collection[str], removes_marks: bool
) -> Restoration:
    """Return the writes that leave no released pod on these nodes, nor on any that is open. This is a query."""
    nodes, names = stored_nodes(access.reader), set(node_names)
    view = View(lambda pod: pod if is_released(pod) or pod["spec"].get("nodeName") in names else None)
    pod_writes, pods_left = [], defaultdict(list)
    for pod in listed(access.reader, "Pod", None, view):
        node_name = pod["spec"].get("nodeName")
        if node_name in names:
            pods_left[node_name].append(full_name(pod))
        # A released pod on another cordoned node may belong to a drain that is still running.
        is_ours = node_name in names or not dig(nodes, node_name, "spec", "unschedulable")
        if is_released(pod) and is_ours and not is_terminating(pod):
            pod_writes.append(put_back(pod) if _has_replica_set(pod, access.reader) else eviction(pod))
    node_writes = []
    for name in sorted(names & nodes.keys()):
        if name in uncordons and has_drains_cordon(nodes[name], FIELD_MANAGER):
            node_writes.append(uncordon(name))
        elif removes_marks and dig(nodes[name], "metadata", "annotations", DRAINING) is not None:
            node_writes.append(unmark(name))
    return Restoration(pod_writes, node_writes, {name: sorted(pods) for name, pods in pods_left.items()})


def are_adopted(access: ClusterAccess, refs: Sequence[ObjectRef]) -> bool:
    """Return whether each of these pods has a controller again, or is gone. This is a query."""
    pods = filter(None, (access.reader.get_by_listing(ref, "v1") for ref in refs))
    return all(has_controller(pod) or is_terminating(pod) for pod in pods)


def full_name(pod: Manifest) -> str:
    """Return a pod's name with its namespace."""
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


def _has_replica_set(pod: Manifest, reader: ClusterReader) -> bool:
    """Without its ReplicaSet, nothing would ever adopt the pod or delete it."""
    metadata = pod["metadata"]
    ref = ObjectRef("apps", "ReplicaSet", metadata["namespace"], metadata["annotations"][RELEASED_FROM])
    return reader.get_by_listing(ref, "apps/v1") is not None
