"""The update of a DaemonSet. Its nodes come in no fixed order, so all are taken at once."""

from __future__ import annotations

from ..model import NewPod, Node, Pod
from ..scheduler import Scheduler, without_hosts
from .update import Rollout


class DaemonSetRollout(Rollout):
    _created = 0

    def stop_pods(self) -> bool:
        # With a surge, a pod stays until its successor runs beside it.
        awaited = {node.name for node in self._awaited_nodes()} if self.prediction.workload.pace.surge else set()
        due = [pod for pod in self.old if pod.node_name not in awaited]
        for pod in due:
            self._stop(pod)
        return bool(due)

    def create_pods(self) -> bool:
        count = self._create(self.prediction.pods[0].pod, self.prediction.replicas - self._created)
        self._created += count
        return count > 0

    def lost(self) -> list[Pod]:
        awaited = {node.name for node in self._awaited_nodes()}
        if self._created < self.prediction.replicas:
            # New nodes get their pods first, so a quota runs out on the old ones.
            selected = {node.name for node in self.prediction.selected}
            replaced = [pod for pod in self.stopped if pod.node_name in selected]
            return [] if self.prediction.workload.pace.surge else replaced[:1]
        return [] if self._preempts else [pod for pod in self.stopped if pod.node_name in awaited]

    def _scheduler(self, pod: NewPod) -> Scheduler:
        return Scheduler(pod, self._cluster, self._awaited_nodes())

    def _awaited_nodes(self) -> list[Node]:
        return without_hosts(self.prediction.selected, self._bound)
