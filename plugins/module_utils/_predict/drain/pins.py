"""Finds the workloads that are pinned: their own rules or their volumes allow none of the nodes that stay."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..._cluster.views import View
from ..._errors import Warn
from ..._objects.kinds import pod_template
from ..._objects.reference import Manifest, ObjectRef
from ..._wording import abridged
from ..cluster import Cluster
from ..model import NewPod, Node
from ..new_pods import pod_before_admission
from ..pod_groups import PodGroup, own_ref
from ..rules.node_affinity import NodeAffinity
from ..rules.volume_binding import VolumeBinding
from ..scheduler import filter_by_node
from ..workload import Workload

_KINDS_THAT_MAY_IDLE = ("Deployment", "StatefulSet", "CronJob")
_PINNING_FIELDS = ("nodeName", "nodeSelector", "affinity")


def is_pinned(pod: NewPod, cluster: Cluster) -> bool:
    """Return whether no node of the cluster would take the pod, however much room it had."""
    allowed_nodes = filter_by_node(pod, cluster).feasible
    volumes = VolumeBinding(pod, cluster)
    if volumes.applies:
        return all(volumes.reasons(node) for node in allowed_nodes)
    return not allowed_nodes


def idle_pinned_workloads(
    cluster: Cluster, removed_nodes: Sequence[Node], evicted: Collection[ObjectRef], warn: Warn
) -> list[PodGroup]:
    """Return an empty group for each workload that has no pod on the removed nodes, but can run nowhere else."""

    def keep_if_it_may_be_pinned(workload: Manifest) -> Manifest | None:
        spec = pod_template(workload)["spec"]
        chooses_nodes = any(spec.get(field) for field in _PINNING_FIELDS)
        return workload if chooses_nodes and own_ref(workload) not in evicted else None

    groups, unread_kinds = [], []
    for kind in _KINDS_THAT_MAY_IDLE:
        workloads = cluster.reader.list_objects(kind, None, View(keep_if_it_may_be_pinned))
        if workloads is None:
            unread_kinds.append(f"{kind}s")
        for workload in workloads or ():
            pod = pod_before_admission(Workload(workload))
            if not filter_by_node(pod, cluster).feasible and _asks_for_one_of(removed_nodes, pod, cluster):
                groups.append(PodGroup(own_ref(workload), [], workload))
    if unread_kinds:
        reason = f"{abridged(unread_kinds)} {cluster.reader.why_unread}"
        warn(f"Pinned workloads with no pod there may have been missed: {reason}.")
    return groups


def _asks_for_one_of(nodes: Sequence[Node], pod: NewPod, cluster: Cluster) -> bool:
    affinity = NodeAffinity(pod, cluster)
    return any(pod.node_name in ("", node.name) and affinity.matches(node) for node in nodes)
