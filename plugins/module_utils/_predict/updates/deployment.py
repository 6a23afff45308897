"""The update of a Deployment or a DeploymentConfig."""

from __future__ import annotations

import math
from functools import cached_property

from ..model import Pod
from ..scheduler import emptiness
from .update import Cause, Obstacle, Update


class DeploymentUpdate(Update):
    """Replaces pods within `maxSurge` and `maxUnavailable`, or all at once with the Recreate strategy."""

    _created = 0

    def stop_pods(self) -> bool:
        """Stop the old pods that are not needed to keep enough pods available."""
        workload = self.prediction.workload
        must_be_available = workload.replicas - workload.update_limits.unavailable
        old_pods_needed = max(0, must_be_available - self.started)
        surplus = len(self.old_pods) - old_pods_needed
        if surplus <= 0:
            return False
        for pod in self._in_order_of_stopping()[:surplus]:
            self._stop(pod)
        return True

    def create_pods(self) -> bool:
        """Create the new pods that the surge allows beside the old ones."""
        workload = self.prediction.workload
        room_beside_old_pods = workload.replicas + workload.update_limits.surge - len(self.old_pods)
        wanted = min(workload.replicas, room_beside_old_pods) - self._created
        waits_for_old_pods = workload.strategy == "Recreate" and self.old_pods
        if wanted <= 0 or self._full_replica_set_quota or waits_for_old_pods:
            return False
        count = self._create(self.prediction.first_pod, wanted)
        self._created += count
        return count > 0

    def lost_pods(self) -> list[Pod]:
        """Return as many stopped pods as run fewer than before. Pods that a scale-down removes are not lost."""
        expected_count = min(self._pod_count_before, self.prediction.replicas)
        running_count = len(self.old_pods) + self.started
        return self.stopped_pods[: max(0, expected_count - running_count)]

    @cached_property
    def _full_replica_set_quota(self) -> str:
        if self.prediction.workload.kind != "Deployment":
            return ""
        return self.prediction.quotas.full_replica_set_quota()

    def _obstacle(self) -> Obstacle:
        if quota := self._full_replica_set_quota:
            explanation = f"The quota {quota} allows no more ReplicaSets. To fix: raise the quota."
            return Obstacle(Cause.REPLICA_SET_QUOTA, explanation)
        return super()._obstacle()

    def _in_order_of_stopping(self) -> list[Pod]:
        """Return the old pods in a random order, or else with those whose room helps least first.

        The controller does not consider whose room the new pods need, so the worst order is assumed.
        """
        pods = sorted(self.old_pods, key=lambda pod: pod.name)
        if self._random:
            self._random.shuffle(pods)
            return pods
        return sorted(pods, key=self._helpfulness_of_stopping)

    def _helpfulness_of_stopping(self, pod: Pod) -> float:
        if pod.node_name not in self.prediction.nodes:  # No new pod can use the room on this node.
            return -math.inf
        return emptiness(self._cluster.nodes[pod.node_name])
