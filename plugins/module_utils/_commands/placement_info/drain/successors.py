"""The pods that would replace evicted ones, and a trial that places them all at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from ...._cluster.views import View
from ...._objects.kinds import dig, pod_template
from ...._objects.status import is_held_back
from ...._predict.admission.dry_run import Admission, Admitted
from ...._predict.admission.quotas import ExceededQuota, Quotas
from ...._predict.cluster import Cluster
from ...._predict.model import NewPod, Node, Pod, RefusedError
from ...._predict.new_pods import new_pods, requested_pod, requested_spec
from ...._predict.pool_labels import pool_of
from ...._predict.scheduler import Scheduler, filter_by_node
from ..batches import Batch, controller_of

# Trying every node for every workload would take minutes on a large cluster. Each pool gets a share of this many.
_NODES_NAMED = 24


class Successors:
    """Those of one batch."""

    def __init__(self, batch: Batch, admission: Admission) -> None:
        self.batch, self._admission = batch, admission
        self._template = _template(batch)
        self.workload = batch.as_workload(*(self._template or batch.as_admitted()[:2]))
        self.requested = self._template and requested_pod(self.workload)
        self.pod: NewPod | None = None  # None if it would not be created.
        self.nodes: list[str] = []
        self.placed: list[Pod] = []
        self.exceeded: ExceededQuota | None = None
        # How many of them the quotas allow, and why no more.
        self.allowed, self.shortage = self.wanted, ""

    @property
    def wanted(self) -> int:
        """Nothing makes a bare pod again."""
        return len(self.batch.pods) if self.batch.pods and controller_of(self.batch.pods[0]) else 0

    def admitted(self) -> Admitted:
        """May raise RefusedError."""
        if not self.requested:
            return self.batch.as_admitted()
        return self._admission.admit(self.requested, requested_spec(self.workload), is_outline=False)


def place_all(all_successors: Sequence[Successors], cluster: Cluster) -> None:
    """Fills in what would become of each, and leaves the cluster as it was."""
    by_pool: dict[int, list[list[Node]]] = {}
    for each in all_successors:
        with suppress(RefusedError):
            admitted = each.admitted()
            each.pod, each.exceeded = new_pods(each.workload, admitted, cluster)[0].pod, admitted.exceeded
            each.nodes = _some_nodes(Scheduler(each.pod, cluster), by_pool)
    _apply_quotas(all_successors, cluster)
    waiting = sorted(
        ((each, each.pod) for each in all_successors if each.pod and each.allowed),
        key=lambda pair: _ease(pair[1], cluster),
    )
    turn = 0
    while waiting:
        before = turn
        for each, pod in waiting:
            scheduler = Scheduler(pod, cluster)
            # RemovedNodes round the nodes spreads the pods as the scheduler would, with no sorting for each.
            at = turn % (len(scheduler.candidates) or 1)
            placed = scheduler.place(
                each.allowed - len(each.placed), scheduler.candidates[at:] + scheduler.candidates[:at]
            )
            each.placed += placed
            turn += len(placed)
        # A pod's affinity may have been waiting for a workload later in the order.
        waiting = [pair for pair in waiting if len(pair[0].placed) < pair[0].allowed] if turn > before else []
    for each in all_successors:
        for replica in each.placed:
            cluster.remove(replica)


def _apply_quotas(all_successors: Sequence[Successors], cluster: Cluster) -> None:
    """A quota may have shrunk since the pods were made, or their successors may ask for more."""
    limited = cluster.reader.list_objects("ResourceQuota", None, View(lambda each: each["metadata"].get("namespace")))
    by_namespace = defaultdict(list)
    for each in all_successors:
        by_namespace[each.workload.namespace].append(each)
    for namespace in sorted(by_namespace if limited is None else by_namespace.keys() & limited):
        group, quotas = by_namespace[namespace], Quotas(cluster, namespace)
        for each in group:
            quotas.read(each.exceeded)
        for evicted in (pod for each in group for pod in each.batch.pods):
            quotas.take(quotas.charge_of(evicted["spec"]), -1)
        for each, spec in ((each, each.pod.spec) for each in group if each.pod and each.wanted):
            charge, fault = quotas.charge_of(spec, each.exceeded), quotas.describe_missing_resources(spec)
            each.allowed = 0 if fault else quotas.room_for(charge, each.wanted)
            quotas.take(charge, each.allowed)
            if each.allowed < each.wanted:
                each.shortage = fault or quotas.describe_shortage(charge)


def _ease(pod: NewPod, cluster: Cluster) -> tuple[Any, ...]:
    """Those with the least choice go first, and then the largest."""
    size = (-pod.requests.get(name, 0) for name in ("cpu", "memory"))
    return (not pod.volumes, len(filter_by_node(pod, cluster).feasible), *size)


def _some_nodes(scheduler: Scheduler, by_pool: dict[int, list[list[Node]]]) -> list[str]:
    """Pods with the same settings share one list of candidates."""
    key = id(scheduler.candidates)
    if key not in by_pool:
        pools = defaultdict(list)
        for node in scheduler.candidates:
            pools[pool_of(node.labels)].append(node)
        by_pool[key] = list(pools.values())
    share = max(3, _NODES_NAMED // (len(by_pool[key]) or 1))
    return [node.name for nodes in by_pool[key] for node in islice(filter(scheduler.passes, nodes), share)]


def _template(batch: Batch) -> tuple[dict[str, str], dict[str, Any]] | None:
    """The labels and the spec that its controller would ask for. None if only the old pod can tell."""
    controller, pod = batch.controller, next(iter(batch.pods), {})
    if not controller or (pod and is_held_back(controller, pod)):
        return None
    template = pod_template(controller)
    labels = {**(dig(pod, "metadata", "labels") or {}), **(dig(template, "metadata", "labels") or {})}
    claimed = {each["metadata"]["name"] for each in controller["spec"].get("volumeClaimTemplates") or ()}
    volumes = [each for each in template["spec"].get("volumes") or () if each["name"] not in claimed]
    if pod:
        volumes += [each for each in pod["spec"].get("volumes") or () if each["name"] in claimed]
    else:
        volumes += [{"name": name, "emptyDir": {}} for name in sorted(claimed)]  # So that its mounts are valid.
    return labels, {**template["spec"], "volumes": volumes}
