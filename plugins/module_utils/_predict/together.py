"""Workloads that are written in one run: how many pods each gets once all of them are in place."""

from __future__ import annotations

from contextlib import ExitStack

from .cluster import Cluster
from .model import Pod
from .prediction import Prediction


def place_together(predictions: list[Prediction], cluster: Cluster) -> dict[Prediction, int]:
    """Those that wait for a new node are counted too. Workloads with the least choice go first."""
    wanted = [each for each in predictions if each.replicas and each.pods and cluster.nodes]
    counts: dict[Prediction, int] = {}
    placed: list[Pod] = []
    with ExitStack() as stack:
        stack.enter_context(cluster.without({pod for each in wanted for pod in each.own_pods}))
        for quotas in {each.quotas for each in wanted}:
            stack.enter_context(quotas.restored())
        for each in wanted:
            for pod in each.workload.listed_pods(cluster) if each.quotas.hard else ():
                each.quotas.take(each.quotas.charge_of_stored(pod.name), -1)
        waiting = by_choice(wanted)
        while waiting:
            counts.update((each, _place(each, placed)) for each in waiting)
            # A pod's affinity may have been waiting for a workload later in the order.
            unplaced = [each for each in waiting if not counts[each]]
            waiting = unplaced if len(unplaced) < len(waiting) else []
        for pod in placed:
            cluster.remove(pod)
    return counts


def by_choice(predictions: list[Prediction]) -> list[Prediction]:
    return sorted(predictions, key=lambda each: (not each.workload.is_daemon, len(each.nodes)))


def _place(prediction: Prediction, placed: list[Pod]) -> int:
    total = 0
    for pod, wanted in prediction.pinned_first:
        if allowed := prediction.quotas.room_for(prediction.charge, wanted):
            scheduler = prediction.scheduler_for(pod)
            bound = scheduler.place(allowed)
            placed += bound
            count = allowed if len(bound) == allowed or prediction.pools_for(scheduler) else len(bound)
            prediction.quotas.take(prediction.charge, count)
            total += count
    return total
