"""What a write adds to the requests of a workload's namespace and of each pool, or frees there."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from .._findings.placement import RequestChange
from .amounts import pod_requests
from .model import Pod
from .new_pods import spec_with_default_requests
from .pool_labels import NO_POOL, pool_of
from .prediction import Prediction
from .resizing import keeps_its_sizes


def request_changes(prediction: Prediction) -> list[RequestChange]:
    """Return the changes that are not zero, once all the workload's pods are new. A CronJob has no lasting pods."""
    workload = prediction.workload
    if not prediction.replica_groups or workload.kind == "CronJob":
        return []
    old_pods = [pod for pod in prediction.own_pods if not pod.terminating]
    totals = {("namespace", workload.namespace): _in_namespace(prediction, old_pods)}
    if old_pods or prediction.stored_workload is None:
        totals.update((("pool", pool), amounts) for pool, amounts in _by_pool(prediction, old_pods).items())
    changes = [
        RequestChange(workload.label, scope, name, {key: total[key] for key in total if total[key] and key != "pods"})
        for (scope, name), total in totals.items()
    ]
    return [change for change in changes if change.amounts]


def _in_namespace(prediction: Prediction, old_pods: list[Pod]) -> Counter[str]:
    total: Counter[str] = Counter()
    new_requests = prediction.first_pod.requests
    _add(total, new_requests, prediction.replicas)
    if pods := [*old_pods, *prediction.workload.pending_pods(prediction.cluster)]:
        for pod in pods:
            _add(total, pod.requests, -1)
    elif stored := prediction.stored_workload:
        is_same = keeps_its_sizes(prediction)
        old_requests = new_requests if is_same else pod_requests(spec_with_default_requests(stored), {})
        _add(total, old_requests, -(prediction.replicas if stored.is_daemon else stored.replicas))
    return total


def _by_pool(prediction: Prediction, old_pods: list[Pod]) -> dict[str, Counter[str]]:
    """Return the change in each pool. Pods that may stay in their pools are taken to do so."""
    nodes = prediction.cluster.nodes

    def pools_of(node_names: Iterable[str]) -> list[str]:
        return [pool_of(nodes[name].labels) or NO_POOL for name in node_names]

    old_pools = pools_of(pod.node_name for pod in old_pods)
    placed = Counter(pools_of(pod.node_name for pod in prediction.placed[: prediction.replicas_fit]))
    allowed = set(pools_of(prediction.nodes))
    may_stay = not prediction.workload.is_daemon and allowed.issuperset(old_pools)
    new_counts = Counter(old_pools) if may_stay and len(old_pools) == prediction.replicas_fit else placed
    if prediction.replicas and prediction.replicas_awaiting_nodes:
        new_counts[" or ".join(sorted(prediction.growing_pools))] += prediction.replicas_awaiting_nodes
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for pod, pool in zip(old_pods, old_pools):
        _add(totals[pool], pod.requests, -1)
    for pool, count in new_counts.items():
        _add(totals[pool], prediction.first_pod.requests, count)
    return totals


def _add(total: Counter[str], requests: Mapping[str, int], times: int) -> None:
    total.update({resource: amount * times for resource, amount in requests.items()})
