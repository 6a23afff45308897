"""Workloads that are written in one run: how many pods each gets once all of them are in place."""

from __future__ import annotations

from .cluster import Cluster
from .prediction import Prediction
from .scheduler import Scheduler


def place_together(predictions: list[Prediction], cluster: Cluster) -> dict[Prediction, int]:
    """Changes the cluster for good. Workloads with the least choice go first."""
    wanted = [each for each in predictions if each.replicas and each.pods]
    for pod in {pod for each in wanted for pod in each.own_pods}:
        cluster.remove(pod)
    waiting = sorted(wanted, key=lambda each: (not each.workload.is_daemon, len(each.nodes)))
    counts: dict[Prediction, int] = {}
    while True:
        for each in waiting:
            counts[each] = sum(len(Scheduler(pod, cluster).place(count)) for pod, count in each.pods)
        # A pod's affinity may have been waiting for a workload later in the order.
        unplaced = [each for each in waiting if not counts[each]]
        if len(unplaced) == len(waiting):
            return counts
        waiting = unplaced
