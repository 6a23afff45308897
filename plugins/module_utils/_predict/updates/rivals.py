"""Other workloads' Pending pods. They were in the queue first, so they may take the room that an update frees."""

from __future__ import annotations

from contextlib import suppress

from ..._wording import abridged
from ..claims import find_volumes
from ..cluster import Cluster
from ..model import NewPod, Pod, RefusedError
from ..prediction import Prediction
from ..scheduler import Scheduler, filter_by_node
from .update import Outcome


def rivals_of(predictions: list[Prediction]) -> list[NewPod]:
    """The Pending pods that could go where these workloads run today."""
    cluster = predictions[0].cluster
    own = {pod for each in predictions for pod in each.workload.own_waiting_pods(cluster)}
    hosts = {cluster.nodes[pod.node_name] for each in predictions for pod in each.own_pods}
    rivals = []
    for pod in cluster.waiting:
        if pod in own or pod.spec.get("schedulingGates") or hosts.isdisjoint(filter_by_node(pod, cluster).feasible):
            continue
        with suppress(RefusedError):  # Its claim is missing, so it waits for more than room.
            if not pod.volumes:
                find_volumes(pod, cluster)
            rivals.append(pod)
    return rivals


class Rivals:
    """Those that found room leave the cluster again when the block ends."""

    def __init__(self, pods: list[NewPod], cluster: Cluster) -> None:
        self._waiting = list(pods)
        self._cluster = cluster
        self._bound: list[Pod] = []

    def __enter__(self) -> Rivals:
        return self

    def __exit__(self, *_error: object) -> None:
        for pod in self._bound:
            self._cluster.remove(pod)

    def take_room(self) -> None:
        for pod in list(self._waiting):
            if bound := Scheduler(pod, self._cluster).place(1):
                self._bound += bound
                self._waiting.remove(pod)

    def blamed(self, outcome: Outcome) -> Outcome:
        """The outcome, naming the pods that went first where room ran out."""
        if not self._bound or outcome.cause != "room":
            return outcome
        names = abridged((f"{pod.namespace}/{pod.name}" for pod in self._bound), 3)
        return outcome._replace(why=f"Pending pods may take the room first ({names}). {outcome.why}", is_certain=False)
