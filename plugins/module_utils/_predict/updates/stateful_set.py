"""The update of a StatefulSet."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from random import Random

from ..._objects.kinds import dig, ordinal_of
from ..._objects.status import find_condition, stated_max_unavailable
from ..model import NewPod, Pod
from ..prediction import Prediction
from .update import Outcome, Update


def max_unavailable(prediction: Prediction) -> int | None:
    """Return how many pods the controller lets be unavailable, or None if its feature gate for that is off.

    The API server fills in `maxUnavailable` where the gate is on, and drops the field where the gate is off. So the
    stored StatefulSet tells, if it has a `rollingUpdate`. Otherwise the manifest is believed.
    """
    workload = prediction.workload
    budget = stated_max_unavailable(workload.spec)
    stored_settings = dig(workload.stored(prediction.cluster), "spec", "updateStrategy", "rollingUpdate")
    if stored_settings is None:
        return budget
    return (budget or 1) if "maxUnavailable" in stored_settings else None


def unready_pod_names(prediction: Prediction) -> set[str]:
    """Return the names of the workload's pods that say that they are not ready, or that no node takes them."""
    workload, cluster = prediction.workload, prediction.cluster
    status = dig(workload.stored(cluster), "status")
    if status and status.get("readyReplicas", 0) >= status.get("replicas", 0):
        return set()  # This saves a list of the namespace's pods.
    manifests = cluster.objects("Pod", workload.namespace) or {}
    return {
        pod.name
        for pod in workload.listed_pods(cluster)
        if any(find_condition(manifests[pod.name], condition, "False") for condition in ("Ready", "PodScheduled"))
    }


class StatefulSetUpdate(Update):
    """Replaces pods from the highest ordinal down. A pod is stopped before its successor is created.

    Without `maxUnavailable`, one pod goes at a time. With it, a Parallel set keeps that many unavailable. An
    OrderedReady set stops that many at once, and creates their successors one by one, from the lowest ordinal up.
    """

    def __init__(
        self, prediction: Prediction, old_pods: list[Pod], random: Random | None, unstarted_pods: set[Pod]
    ) -> None:
        super().__init__(prediction, old_pods, random, unstarted_pods)
        # These hold the stopped pods that have no successor yet, and those whose successor may not have started.
        self._awaiting_creation: list[Pod] = []
        self._with_successor: list[Pod] = []
        # These missing replicas were waiting for a disk when the first successor was created.
        self._attaching_before: Counter[NewPod] | None = None

    def stop_pods(self) -> bool:
        """Stop the pods that a scale-down removes, and as many of the outdated pods as may be unavailable now."""
        room = self._room_to_stop()
        if room <= 0:
            return False
        workload = self.prediction.workload
        surplus_pods = [pod for pod in self.old_pods if ordinal_of(pod.name) not in workload.ordinals]
        for pod in surplus_pods:
            self._stop(pod)
        if self._missing_counts:
            return bool(surplus_pods)
        lowest_updated_ordinal = workload.ordinals.start + workload.partition
        outdated_pods = [pod for pod in self.old_pods if ordinal_of(pod.name) >= lowest_updated_ordinal]
        due_pods = sorted(outdated_pods, key=lambda pod: ordinal_of(pod.name))[-room:]
        for pod in due_pods:
            self._stop(pod)
            self._awaiting_creation.append(pod)
        return bool(due_pods or surplus_pods)

    def create_pods(self) -> bool:
        """Create the replicas that do not run today, or else the successors of the pods that were stopped."""
        if self._missing_counts:
            # The missing replicas come first, so they may take the room that a successor would need.
            while self._missing_counts:
                pod, count = self._missing_counts.popitem()
                self._create(pod, count)
            return True
        has_created = False
        while self._awaiting_creation and (self.prediction.workload.is_parallel or not self._awaiting_start()):
            if not self._create_successor(self._awaiting_creation[0]):
                break
            self._awaiting_creation.pop(0)
            has_created = True
        return has_created

    def lost_pods(self) -> list[Pod]:
        """Return the stopped pods whose successors have not started."""
        return sorted([*self._awaiting_start(), *self._awaiting_creation], key=lambda pod: ordinal_of(pod.name))

    def outcome(self) -> Outcome:
        """Return how far the update has come. That is certain only if all replicas run today."""
        # If a replica does not run today, much depends on when it starts, and in which revision.
        return super().outcome()._replace(is_certain=self._pod_count_before >= self.prediction.replicas)

    def _room_to_stop(self) -> int:
        budget, being_replaced = self._max_unavailable, len(self.lost_pods())
        if budget is None or not self.prediction.workload.is_parallel:
            return 0 if being_replaced else budget or 1
        unready_count = sum(pod.name in self._unready_names for pod in self.old_pods)
        # Where unready pods use up the budget, `pods_stay` tells the user to delete them, and the update then goes on.
        return max(1, budget - unready_count) - being_replaced

    def _create_successor(self, old_pod: Pod) -> bool:
        if self._attaching_before is None:
            # A missing replica that has not started by now never will, and must not be taken for a successor.
            self._pending_counts.clear()
            self._attaching_before = Counter(attaching.pod for attaching in self._attaching_pods)
        self._with_successor = self._awaiting_start()
        is_created = self._create(self._successor_of(old_pod), 1) > 0
        if is_created:
            self._with_successor.append(old_pod)
        return is_created

    def _awaiting_start(self) -> list[Pod]:
        """Return the stopped pods whose successors exist, but lack a node or a disk."""
        attaching = Counter(attaching.pod for attaching in self._attaching_pods) - (self._attaching_before or Counter())
        unstarted = Counter(self._pending_counts) + attaching
        awaiting = []
        # Of the successors that are alike, the earlier ones have got the room.
        for pod in reversed(self._with_successor):
            if unstarted[self._successor_of(pod)] > 0:
                unstarted[self._successor_of(pod)] -= 1
                awaiting.append(pod)
        return awaiting[::-1]

    @cached_property
    def _max_unavailable(self) -> int | None:
        return max_unavailable(self.prediction)

    @cached_property
    def _unready_names(self) -> set[str]:
        return unready_pod_names(self.prediction)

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
