"""The update of a StatefulSet: one pod at a time from the highest ordinal, each stopped before its successor."""

from __future__ import annotations

from functools import cached_property

from ..._objects.kinds import ordinal_of
from ..model import NewPod, Pod
from .update import Outcome, Rollout


class StatefulSetRollout(Rollout):
    # The stopped pod whose successor has yet to start, and whether that successor exists.
    _replacing: Pod | None = None
    _is_created = False
    _started_before = 0

    def stop_pods(self) -> bool:
        workload = self.prediction.workload
        if self._replacing and self.started == self._started_before:
            return False
        self._replacing = None
        surplus = [pod for pod in self.old if ordinal_of(pod.name) not in workload.ordinals]
        for pod in surplus:
            self._stop(pod)
        if self._missing:
            return bool(surplus)
        due = [pod for pod in self.old if ordinal_of(pod.name) >= workload.ordinals.start + workload.partition]
        if due:
            self._replacing, self._is_created, self._started_before = (
                max(due, key=lambda pod: ordinal_of(pod.name)),
                False,
                self.started,
            )
            self._stop(self._replacing)
        return bool(due or surplus)

    def create_pods(self) -> bool:
        if self._missing:
            # The replicas that do not run today come first, and may take the room.
            while self._missing:
                self._create(*self._missing.popitem())
            return True
        if self._replacing and not self._is_created:
            # One that found no place before finds none now, and must not pass for the successor.
            self._pending.clear()
            self._is_created = bool(self._create(self._successor(self._replacing.name), 1))
            return self._is_created
        return False

    def lost(self) -> list[Pod]:
        return [self._replacing] if self._replacing and self.started == self._started_before else []

    def outcome(self) -> Outcome:
        # Where a replica does not run today, much hangs on when it starts, and in which revision.
        was_whole = len(self.old) + len(self.stopped) >= self.prediction.replicas
        return super().outcome()._replace(is_certain=was_whole)

    @cached_property
    def _missing(self) -> dict[NewPod, int]:
        counts = dict(self.prediction.pods) if self.prediction.replicas else {}
        for pod in self.old:
            if ordinal_of(pod.name) in self.prediction.workload.ordinals:
                counts[self._successor(pod.name)] -= 1
        return {pod: count for pod, count in counts.items() if count > 0}

    @cached_property
    def _by_name(self) -> dict[str, NewPod]:
        return {pod.name: pod for pod, _count in self.prediction.pods}

    def _successor(self, name: str) -> NewPod:
        """The last of the different pods stands for all the replicas that are alike."""
        return self._by_name.get(name, self.prediction.pods[-1].pod)
