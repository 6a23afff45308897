"""The update of a StatefulSet."""

from __future__ import annotations

from functools import cached_property

from ..._objects.kinds import ordinal_of
from ..model import NewPod, Pod
from .update import Outcome, Update


class StatefulSetUpdate(Update):
    """Replaces one pod at a time, from the highest ordinal. A pod is stopped before its successor is created."""

    _being_replaced: Pod | None = None
    _is_successor_created = False
    _started_before_replacement = 0

    def stop_pods(self) -> bool:
        """Stop the pods that a scale-down removes, and the next pod to replace once the last successor has started."""
        if self._awaits_successor:
            return False
        self._being_replaced = None
        workload = self.prediction.workload
        surplus_pods = [pod for pod in self.old_pods if ordinal_of(pod.name) not in workload.ordinals]
        for pod in surplus_pods:
            self._stop(pod)
        if self._missing_counts:
            return bool(surplus_pods)
        lowest_updated_ordinal = workload.ordinals.start + workload.partition
        due_pods = [pod for pod in self.old_pods if ordinal_of(pod.name) >= lowest_updated_ordinal]
        if due_pods:
            self._begin_replacement(max(due_pods, key=lambda pod: ordinal_of(pod.name)))
        return bool(due_pods or surplus_pods)

    def create_pods(self) -> bool:
        """Create the replicas that do not run today, or else the successor of the pod that was stopped."""
        if self._missing_counts:
            # The missing replicas come first, so they may take the room that a successor would need.
            while self._missing_counts:
                pod, count = self._missing_counts.popitem()
                self._create(pod, count)
            return True
        if self._being_replaced and not self._is_successor_created:
            # A missing replica that found no place before finds none now, and must not be taken for the successor.
            self._pending_counts.clear()
            self._is_successor_created = self._create(self._successor_of(self._being_replaced), 1) > 0
            return self._is_successor_created
        return False

    def lost_pods(self) -> list[Pod]:
        """Return the one stopped pod whose successor has not started, if there is one."""
        return [self._being_replaced] if self._being_replaced and self._awaits_successor else []

    def outcome(self) -> Outcome:
        """Return how far the update has come. That is certain only if all replicas run today."""
        # If a replica does not run today, much depends on when it starts, and in which revision.
        return super().outcome()._replace(is_certain=self._pod_count_before >= self.prediction.replicas)

    @property
    def _awaits_successor(self) -> bool:
        return self._being_replaced is not None and self.started == self._started_before_replacement

    def _begin_replacement(self, pod: Pod) -> None:
        self._being_replaced = pod
        self._is_successor_created = False
        self._started_before_replacement = self.started
        self._stop(pod)

    @cached_property
    def _missing_counts(self) -> dict[NewPod, int]:
        """The replicas that have no old pod and are yet to be created. `create_pods` empties this mapping."""
        counts = dict(self.prediction.replica_groups) if self.prediction.replicas else {}
        for pod in self.old_pods:
            if ordinal_of(pod.name) in self.prediction.workload.ordinals:
                counts[self._successor_of(pod)] -= 1
        return {pod: count for pod, count in counts.items() if count > 0}

    @cached_property
    def _new_pods_by_name(self) -> dict[str, NewPod]:
        return {pod.name: pod for pod, _count in self.prediction.replica_groups}

    def _successor_of(self, old_pod: Pod) -> NewPod:
        # The last group stands for all the replicas that are alike.
        return self._new_pods_by_name.get(old_pod.name, self.prediction.replica_groups[-1].pod)
