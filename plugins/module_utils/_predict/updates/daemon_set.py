"""The update of a DaemonSet."""

from __future__ import annotations

from ..model import NewPod, Node, Pod
from ..scheduler import Scheduler, nodes_not_hosting
from .update import Update


class DaemonSetUpdate(Update):
    """Replaces the pod on every node. The controller takes the nodes in no fixed order, so all are taken at once."""

    _created = 0

    def stop_pods(self) -> bool:
        """Stop all old pods. With a surge, an old pod stays until the new pod runs beside it."""
        awaiting_names = {node.name for node in self._nodes_awaiting_pods()} if self._has_surge else set()
        due_pods = [pod for pod in self.old_pods if pod.node_name not in awaiting_names]
        for pod in due_pods:
            self._stop(pod)
        return bool(due_pods)

    def create_pods(self) -> bool:
        """Create a pod for every selected node, as far as the quotas allow."""
        count = self._create(self.prediction.first_pod, self.prediction.replicas - self._created)
        self._created += count
        return count > 0

    def lost_pods(self) -> list[Pod]:
        """Return the stopped pods whose node is still selected and has no new pod."""
        if self._created < self.prediction.replicas:
            return self._lost_to_quota()
        if self._preempts:
            return []
        awaiting_names = {node.name for node in self._nodes_awaiting_pods()}
        return [pod for pod in self.stopped_pods if pod.node_name in awaiting_names]

    def _lost_to_quota(self) -> list[Pod]:
        """Return the one pod at which the update stalls when a quota runs out.

        Nodes that had no pod get theirs first, so the quota runs out on a node whose old pod has been stopped.
        """
        if self._has_surge:
            return []
        selected_names = {node.name for node in self.prediction.daemon_nodes}
        return [pod for pod in self.stopped_pods if pod.node_name in selected_names][:1]

    @property
    def _has_surge(self) -> bool:
        return self.prediction.workload.update_limits.surge > 0

    def _scheduler_for(self, pod: NewPod) -> Scheduler:
        return Scheduler(pod, self._cluster, only=self._nodes_awaiting_pods())

    def _nodes_awaiting_pods(self) -> list[Node]:
        return nodes_not_hosting(self.prediction.daemon_nodes, self._added_to_cluster)
