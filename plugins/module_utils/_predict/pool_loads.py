"""How full each node pool is, how full it would be, and on which pools a workload's pods run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .._cluster.reader import ClusterReader
from .._findings.placement import Placement, PodOnNode
from .._objects.reference import ObjectRef
from .model import Node, Pod, index_by_owner
from .pool_labels import NO_POOL, pool_of
from .predict import Judged
from .scenario import Scenario, all_nodes, pods_in

RESOURCES = ("cpu", "memory", "pods")

_RequestsByNode = dict[str, Counter[str]]


class PoolLoad(NamedTuple):
    """A pool's nodes, and the share of each resource that pods request. A share is missing if it cannot be told."""

    nodes: list[str]
    staying_nodes: list[str]
    shares_now: dict[str, float]
    shares_after: dict[str, float]


def pods_on_nodes(pods: Iterable[Pod]) -> list[PodOnNode]:
    """Return the pods as plain data."""
    return [PodOnNode(pod.name, pod.node_name, pod.requests) for pod in pods]


def placement_with_pods(judged: Judged) -> Placement:
    """Return a judgement's placement, with the pods that would leave and arrive."""
    prediction = judged.prediction
    return judged.placement()._replace(
        leaving_pods=pods_on_nodes(prediction.own_pods),
        arriving_pods=pods_on_nodes(prediction.placed[: prediction.replicas_fit]),
    )


class PoolCensus:
    """The cluster's nodes and pods, sorted into pools."""

    def __init__(self, reader: ClusterReader, scenario: Scenario) -> None:
        self._nodes = all_nodes(reader)
        self._removed_nodes = scenario.removed_nodes
        self._pool_by_node = {name: pool_of(node.labels) or NO_POOL for name, node in self._nodes.items()}
        self._pods = pods_in(reader, scenario)
        pods_by_namespace = defaultdict(list)
        for pod in self._pods or ():
            pods_by_namespace[pod.namespace].append(pod)
        self._owner_indexes = {namespace: index_by_owner(pods) for namespace, pods in pods_by_namespace.items()}

    def pods_by_pool(self, workload: ObjectRef, placement: Placement) -> dict[str, int]:
        """Return how many of a workload's pods run on each pool today, whether they were judged or not."""
        owned = self._owner_indexes.get(workload.namespace or "", {}).get((workload.kind, workload.name), [])
        # The pods of a custom resource's part have another owner, so only its placement knows them.
        node_by_pod = {pod.name: pod.node_name for pod in [*placement.leaving_pods, *pods_on_nodes(owned)]}
        return Counter(self._pool_by_node[node] for node in node_by_pod.values() if node in self._pool_by_node)

    def loads(self, placements: Sequence[tuple[ObjectRef, Placement]]) -> dict[str, PoolLoad]:
        """Return every pool's load by name, now and once these workloads are placed."""
        leaving = {(ref.namespace, pod.name) for ref, placement in placements for pod in placement.leaving_pods}
        requests_now: _RequestsByNode = defaultdict(Counter)
        requests_after: _RequestsByNode = defaultdict(Counter)
        for pod in self._pods or ():
            requests_now[pod.node_name].update(pod.requests)
            if (pod.namespace, pod.name) not in leaving:
                requests_after[pod.node_name].update(pod.requests)
        for _ref, placement in placements:
            for arriving in placement.arriving_pods:
                requests_after[arriving.node_name].update(arriving.requests)

        nodes_by_pool = defaultdict(list)
        for name, pool in self._pool_by_node.items():
            nodes_by_pool[pool].append(self._nodes[name])
        loads = {}
        for pool in sorted(nodes_by_pool):
            nodes = nodes_by_pool[pool]
            staying = [node for node in nodes if node.name not in self._removed_nodes]
            loads[pool] = PoolLoad(
                [node.name for node in nodes],
                [node.name for node in staying],
                self._shares(requests_now, nodes),
                self._shares(requests_after, staying),
            )
        return loads

    def _shares(self, requests_by_node: Mapping[str, Counter[str]], nodes: list[Node]) -> dict[str, float]:
        if self._pods is None:
            return {}
        shares = {}
        for resource in RESOURCES:
            if allocatable := sum(node.allocatable.get(resource, 0) for node in nodes):
                shares[resource] = sum(requests_by_node[node.name][resource] for node in nodes) / allocatable
        return shares
