"""How many pods every workload of a run gets, once all of the workloads are in place."""

from __future__ import annotations

from contextlib import ExitStack

from .cluster import Cluster
from .model import Pod
from .prediction import Prediction


def place_together(predictions: list[Prediction], cluster: Cluster) -> dict[Prediction, int]:
    """Return how many replicas of each workload have a place, on a node or on one that a pool may add.

    The cluster and the quotas are left as they were.
    """
    with_pods = [prediction for prediction in predictions if prediction.replicas and prediction.replica_groups]
    if not with_pods or not cluster.nodes:
        return {}
    with ExitStack() as stack:
        stack.enter_context(cluster.without({pod for prediction in with_pods for pod in prediction.own_pods}))
        for quotas in {prediction.quotas for prediction in with_pods}:
            stack.enter_context(quotas.restored())
        for prediction in with_pods:
            for pod in prediction.pods_charged_to_quotas():
                prediction.quotas.give_back_pod(pod.name)
        return _count_places(with_pods, cluster)


def least_choice_first(predictions: list[Prediction]) -> list[Prediction]:
    """Return the DaemonSets, and then the other workloads from the fewest feasible nodes to the most."""
    return sorted(predictions, key=lambda prediction: (not prediction.workload.is_daemon, len(prediction.nodes)))


def _count_places(predictions: list[Prediction], cluster: Cluster) -> dict[Prediction, int]:
    counts: dict[Prediction, int] = {}
    placed: list[Pod] = []
    waiting = least_choice_first(predictions)
    while waiting:
        for prediction in waiting:
            counts[prediction] = _place_workload(prediction, placed)
        unplaced = [prediction for prediction in waiting if not counts[prediction]]
        if len(unplaced) == len(waiting):
            break
        # A pod's affinity may have been waiting for a workload later in the order, so the unplaced get another try.
        waiting = unplaced
    for pod in placed:
        cluster.remove(pod)
    return counts


def _place_workload(prediction: Prediction, placed: list[Pod]) -> int:
    """Add the workload's replicas to the cluster and to `placed`. Return how many have a place or await a node."""
    total = 0
    for pod, wanted in prediction.pinned_groups_first:
        allowed = prediction.quotas.room_for(prediction.charge, wanted)
        if not allowed:
            continue
        scheduler = prediction.scheduler_for(pod)
        bound = scheduler.place(allowed)
        placed += bound
        count = len(bound)
        if count < allowed and prediction.pools_for(scheduler):
            count = allowed
        prediction.quotas.take(prediction.charge, count)
        total += count
    return total
