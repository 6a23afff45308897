"""Other workloads' Pending pods. They were in the queue first, so they may take the room that an update frees."""

from __future__ import annotations

from ..._wording import abridged
from ..claims import find_volumes
from ..cluster import Cluster
from ..model import NewPod, Pod, RefusedError
from ..prediction import Prediction
from ..scheduler import Scheduler, filter_by_node
from .update import Cause, Obstacle, Outcome


def rivals_of(predictions: list[Prediction]) -> list[NewPod]:
    """Return the other workloads' Pending pods that could go to a node on which these workloads run today."""
    cluster = predictions[0].cluster
    own_pods = {pod for prediction in predictions for pod in prediction.workload.pending_pods(cluster)}
    hosts = {cluster.nodes[pod.node_name] for prediction in predictions for pod in prediction.own_pods}
    rivals = []
    for pod in cluster.pending_pods:
        if pod in own_pods or pod.spec.get("schedulingGates"):
            continue
        if hosts.isdisjoint(filter_by_node(pod, cluster).feasible):
            continue
        try:
            if not pod.volumes:
                find_volumes(pod, cluster)
        except RefusedError:
            continue  # The pod cannot use one of its claims, so room alone would not let it start.
        rivals.append(pod)
    return rivals


class Rivals:
    """The rival pods in one simulation. This is a context manager, which takes them off their nodes at its end."""

    def __init__(self, pods: list[NewPod], cluster: Cluster) -> None:
        self._pending = list(pods)
        self._cluster = cluster
        self._bound: list[Pod] = []

    def __enter__(self) -> Rivals:
        return self

    def __exit__(self, *_error: object) -> None:
        for pod in self._bound:
            self._cluster.remove(pod)

    def take_room(self) -> None:
        """Put on a node every rival that fits one now."""
        for pod in list(self._pending):
            if bound := Scheduler(pod, self._cluster).place(1):
                self._bound += bound
                self._pending.remove(pod)

    def named_in(self, outcome: Outcome) -> Outcome:
        """Return the outcome with the rivals named in it, if they took room and the update then found none."""
        if not self._bound or outcome.obstacle.cause is not Cause.NO_NODE:
            return outcome
        names = abridged((f"{pod.namespace}/{pod.name}" for pod in self._bound), 3)
        explanation = f"Pending pods may take the room first ({names}). {outcome.obstacle.explanation}"
        return outcome._replace(obstacle=Obstacle(Cause.NO_NODE, explanation), is_certain=False)
