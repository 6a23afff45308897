"""The update of a Deployment or a DeploymentConfig: rolling, or all at once."""

from __future__ import annotations

from functools import cached_property

from ..model import Pod
from ..scheduler import free_share
from .update import Rollout


class DeploymentRollout(Rollout):
    _created = 0

    def stop_pods(self) -> bool:
        workload = self.prediction.workload
        surplus = len(self.old) - max(0, workload.replicas - workload.pace.unavailable - self.started)
        for pod in self._least_helpful_first()[:surplus] if surplus > 0 else ():
            self._stop(pod)
        return surplus > 0

    def create_pods(self) -> bool:
        workload = self.prediction.workload
        wanted = min(workload.replicas, workload.replicas + workload.pace.surge - len(self.old)) - self._created
        if wanted <= 0 or self._full_quota or (self.old and workload.strategy == "Recreate"):
            return False
        count = self._create(self.prediction.pods[0].pod, wanted)
        self._created += count
        return count > 0

    def lost(self) -> list[Pod]:
        before = min(len(self.old) + len(self.stopped), self.prediction.replicas)
        return self.stopped[: max(0, before - len(self.old) - self.started)]

    @cached_property
    def _full_quota(self) -> str:
        is_deployment = self.prediction.workload.kind == "Deployment"
        return self.prediction.quotas.without_room_for_a_replica_set() if is_deployment else ""

    def _obstacle(self) -> tuple[str, str]:
        if self._full_quota:
            return "replica sets", f"The quota {self._full_quota} allows no more ReplicaSets. To fix: raise the quota."
        return super()._obstacle()

    def _least_helpful_first(self) -> list[Pod]:
        """The controller does not stop the pods whose room is needed first, so the worst order is assumed."""
        nodes, usable = self._cluster.nodes, self.prediction.nodes
        order = sorted(self.old, key=lambda pod: pod.name)
        if self._random:
            self._random.shuffle(order)
            return order
        return sorted(order, key=lambda pod: free_share(nodes[pod.node_name]) if pod.node_name in usable else -1e9)
