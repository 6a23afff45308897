"""A trial that places the successors of all evicted pods at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from ..._cluster.reader import ClusterReader
from ..._cluster.views import View
from ..._objects.kinds import pod_template
from ..._objects.reference import Manifest
from ..._wording import abridged
from ..admission.quotas import Quotas
from ..cluster import Cluster
from ..model import NewPod, Node, RefusedError
from ..new_pods import new_pods
from ..pod_groups import own_ref, owner_ref
from ..pool_labels import pool_of
from ..scheduler import Scheduler, filter_by_node
from .successors import Successors

# Trying every node for every workload would take minutes on a large cluster. The pools share this many sample nodes.
_SAMPLE_SIZE = 24
_SMALLEST_SAMPLE_OF_POOL = 3
_NAMESPACES = View(lambda manifest: manifest["metadata"].get("namespace"))
_KINDS_WITH_REPLICAS = ("ReplicaSet", "StatefulSet", "ReplicationController")
_SHORT_OF_PODS = View(lambda controller: controller if _missing_pods(controller) else None)


def try_placing_all(all_successors: Sequence[Successors], cluster: Cluster) -> None:
    """Fill in what would become of each group's successors, and leave the cluster as it was."""
    sampler = _NodeSampler()
    for successors in all_successors:
        with suppress(RefusedError):
            admitted = successors.admit()
            successors.pod = new_pods(successors.workload, admitted, cluster)[0].pod
            successors.exceeded_quota = admitted.exceeded
            successors.sample_nodes = sampler.sample(Scheduler(successors.pod, cluster))
    _apply_quotas(all_successors, cluster)
    _place(all_successors, cluster)
    for successors in all_successors:
        for pod in successors.placed:
            cluster.remove(pod)


class _NodeSampler:
    """Names a few nodes in each pool that could take a pod."""

    def __init__(self) -> None:
        # Pods with the same settings share one list of candidates, so each list is sorted into pools only once.
        self._pools_by_list_id: dict[int, list[list[Node]]] = {}

    def sample(self, scheduler: Scheduler) -> list[str]:
        """Return the names of some nodes in each pool that pass all the filters for the scheduler's pod."""
        pools = self._by_pool(scheduler.candidates)
        share = max(_SMALLEST_SAMPLE_OF_POOL, _SAMPLE_SIZE // (len(pools) or 1))
        return [node.name for nodes in pools for node in islice(filter(scheduler.passes, nodes), share)]

    def _by_pool(self, candidates: list[Node]) -> list[list[Node]]:
        if id(candidates) not in self._pools_by_list_id:
            nodes_by_pool = defaultdict(list)
            for node in candidates:
                nodes_by_pool[pool_of(node.labels)].append(node)
            self._pools_by_list_id[id(candidates)] = list(nodes_by_pool.values())
        return self._pools_by_list_id[id(candidates)]


def _apply_quotas(all_successors: Sequence[Successors], cluster: Cluster) -> None:
    """Limit the successors by the quotas, which may have shrunk since the old pods were made."""
    by_namespace = defaultdict(list)
    for successors in all_successors:
        by_namespace[successors.workload.namespace].append(successors)
    with_quotas = cluster.reader.list_objects("ResourceQuota", None, _NAMESPACES)
    for namespace in sorted(by_namespace if with_quotas is None else by_namespace.keys() & with_quotas):
        _share_quotas(by_namespace[namespace], Quotas(cluster, namespace), cluster.reader)


def _share_quotas(neighbours: Sequence[Successors], quotas: Quotas, reader: ClusterReader) -> None:
    """Give back what one namespace's evicted pods use of its quotas, and then charge their successors in turn."""
    for successors in neighbours:
        quotas.read(successors.exceeded_quota)
    _try_surges(neighbours, quotas)
    for successors in neighbours:
        for evicted in successors.group.pods:
            quotas.take(quotas.charge_of(evicted["spec"]), -1)
    rivals = _charge_waiting_controllers(neighbours, quotas, reader)
    for successors in neighbours:
        if not (successors.pod and successors.wanted):
            continue
        charge = quotas.charge_of(successors.pod.spec, successors.exceeded_quota)
        missing_resources = quotas.describe_missing_resources(successors.pod.spec)
        successors.allowed_by_quotas = 0 if missing_resources else quotas.room_for(charge, successors.wanted)
        quotas.take(charge, successors.allowed_by_quotas)
        if successors.allowed_by_quotas < successors.wanted:
            after_rivals = f", once the missing pods of {abridged(rivals, 3)} have taken their share" if rivals else ""
            successors.quota_shortage = missing_resources or quotas.describe_shortage(charge) + after_rivals


def _try_surges(neighbours: Sequence[Successors], quotas: Quotas) -> None:
    """Note for each group whether the quotas allow one successor while all the old pods still run."""
    with quotas.restored():
        for successors in neighbours:
            for leaving in successors.group.pods[: len(successors.started_on)]:
                quotas.take(quotas.charge_of(leaving["spec"]), -1)
        for successors in neighbours:
            charge = quotas.charge_of(successors.pod.spec, successors.exceeded_quota) if successors.pod else {}
            successors.has_quota = bool(charge)
            if not quotas.room_for(charge, 1):
                successors.quota_against_surge = quotas.describe_shortage(charge)


def _charge_waiting_controllers(neighbours: Sequence[Successors], quotas: Quotas, reader: ClusterReader) -> list[str]:
    """Charge the pods that other controllers have been refused, since they may take the share that an eviction frees.

    Return the names of the controllers that would get a pod.
    """
    names = []
    evicted_owners = {owner_ref(pod) for successors in neighbours for pod in successors.group.pods[:1]}
    for kind in _KINDS_WITH_REPLICAS if quotas.has_limits else ():
        for controller in reader.list_objects(kind, neighbours[0].workload.namespace, _SHORT_OF_PODS) or ():
            charge = quotas.charge_of(pod_template(controller)["spec"])
            count = quotas.room_for(charge, _missing_pods(controller))
            if charge and count and own_ref(controller) not in evicted_owners:
                quotas.take(charge, count)
                names.append(f"{kind} {controller['metadata']['name']}")
    return names


def _missing_pods(controller: Manifest) -> int:
    """Return how many pods a controller has yet to create. Without a status, nothing is known to be missing."""
    wanted = controller["spec"].get("replicas", 1)
    return max(0, wanted - (controller.get("status") or {}).get("replicas", wanted))


def _place(all_successors: Sequence[Successors], cluster: Cluster) -> None:
    """Put the successors on the cluster's nodes, in rounds, until a round places no more."""
    waiting = [(successors, successors.pod) for successors in all_successors if successors.pod and successors.unplaced]
    waiting.sort(key=lambda entry: _hardest_first(entry[1], cluster))
    placed_count = 0
    while waiting:
        count_before_round = placed_count
        for successors, pod in waiting:
            scheduler = Scheduler(pod, cluster)
            # Starting at another node each time spreads the pods as the scheduler would, without sorting the nodes.
            nodes = scheduler.candidates
            start = placed_count % (len(nodes) or 1)
            placed = scheduler.place(successors.unplaced, nodes[start:] + nodes[:start])
            successors.placed += placed
            placed_count += len(placed)
        if placed_count == count_before_round:
            return
        # A pod's affinity may have been waiting for a workload that comes later in the order.
        waiting = [(successors, pod) for successors, pod in waiting if successors.unplaced]


def _hardest_first(pod: NewPod, cluster: Cluster) -> tuple[Any, ...]:
    """Return a key that sorts pods with volumes first, then those with the fewest nodes, and then the largest."""
    node_count = len(filter_by_node(pod, cluster).feasible)
    return not pod.volumes, node_count, -pod.requests.get("cpu", 0), -pod.requests.get("memory", 0)
