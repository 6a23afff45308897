"""Workloads that are written in one run: how many pods each gets once all of them are in place."""

from __future__ import annotations

from .cluster import Cluster
from .judgement import Judgement
from .trial import Trial


def place_together(judgements: list[Judgement], cluster: Cluster) -> dict[Judgement, int]:
    """Changes the cluster for good. Workloads with the least choice go first."""
    wanted = [each for each in judgements if each.replicas and each.pods]
    for resident in {resident for each in wanted for resident in each.own_pods}:
        cluster.remove(resident)
    waiting = sorted(wanted, key=lambda each: (not each.workload.is_daemon, len(each.nodes)))
    counts: dict[Judgement, int] = {}
    while True:
        for each in waiting:
            counts[each] = sum(len(Trial(pod, cluster).place(count)) for pod, count in each.pods)
        # A pod's affinity may have been waiting for a workload later in the order.
        unplaced = [each for each in waiting if not counts[each]]
        if len(unplaced) == len(waiting):
            return counts
        waiting = unplaced
