"""A write that replaces no pod, though the controller may add pods."""

from __future__ import annotations

from ..model import Pod
from .update import Outcome, Update


class ScaleUp(Update):
    """Keeps the old pods, and only adds the pods that the workload lacks."""

    _has_created = False

    def stop_pods(self) -> bool:
        """Stop nothing."""
        return False

    def create_pods(self) -> bool:
        """Create the lacking pods, once. A CronJob creates none until its schedule says so."""
        lacking = self.prediction.replicas - len(self.old_pods)
        if self._has_created or lacking <= 0 or self.prediction.workload.kind == "CronJob":
            return False
        self._has_created = True
        return self._create(self.prediction.replica_groups[-1].pod, lacking) > 0

    def lost_pods(self) -> list[Pod]:
        """Return nothing, since no pod is stopped."""
        return []

    def outcome(self) -> Outcome:
        """Return how far the workload has come. The old pods count as started, since they are up to date."""
        return super().outcome()._replace(started=self.started + len(self.old_pods), kept=())
