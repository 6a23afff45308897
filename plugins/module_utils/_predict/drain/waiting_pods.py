"""Pods that need room beside a drain's successors: Pending pods, and those that another drain has yet to move."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..._cluster.ownership import has_controller
from ..._objects.drain_marks import is_node_bound, is_released
from ..._objects.reference import Manifest
from ..claims import find_volumes
from ..cluster import Cluster
from ..model import NewPod, Pod, RefusedError
from ..scheduler import Scheduler


def give_room_to_waiting_pods(
    cluster: Cluster, other_drains_nodes: Collection[str], evicted_pods: Sequence[Manifest]
) -> list[Pod]:
    """Put each waiting pod that fits on a node, for good, and return those. They were in the queue first."""
    lowest_priority = min((pod["spec"].get("priority") or 0 for pod in evicted_pods), default=0)
    # The successor of a released pod is judged as such, and must not take the room twice.
    surging = {(pod.namespace, pod.owner) for pod in map(Pod, filter(is_released, evicted_pods))}
    pending = [pod for pod in cluster.pending_pods if (pod.namespace, pod.owner) not in surging]
    placed: list[Pod] = []
    refused_owners = set()
    for pod in [*pending, *_successors_in_other_drains(cluster, other_drains_nodes)]:
        # A pod of lower priority, such as an autoscaler's placeholder, would be preempted.
        if pod.priority < lowest_priority or pod.spec.get("schedulingGates"):
            continue
        owner = pod.namespace, pod.owner or pod.name, pod.claims
        if owner not in refused_owners:
            bound = _place(pod, cluster)
            placed += bound
            if not bound:
                refused_owners.add(owner)
    return placed


def _successors_in_other_drains(cluster: Cluster, node_names: Collection[str]) -> Iterator[NewPod]:
    """Take the pods that another drain would evict off their nodes, and yield each as a pod with no node."""
    for name in sorted(node_names):
        for pod in sorted(cluster.nodes[name].pods, key=lambda pod: (pod.namespace, pod.name)):
            manifest = pod.manifest
            if manifest and has_controller(manifest) and not is_node_bound(manifest) and not pod.terminating:
                cluster.remove(pod)
                spec = {key: value for key, value in manifest["spec"].items() if key != "nodeName"}
                yield NewPod({**manifest, "spec": {"tolerations": [], **spec}}, is_daemon=False)


def _place(pod: NewPod, cluster: Cluster) -> list[Pod]:
    try:
        find_volumes(pod, cluster)
    except RefusedError:
        return []  # The pod cannot use one of its claims, so room alone would not let it start.
    return Scheduler(pod, cluster).place(1)
