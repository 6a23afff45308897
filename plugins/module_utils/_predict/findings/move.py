"""All that is known of one workload's move, which every finding is drawn from."""

from __future__ import annotations

from typing import NamedTuple

from ..prediction import Prediction
from ..updates.update import Outcome


class Move(NamedTuple):
    prediction: Prediction
    # Where its update comes to rest. None if it replaces no pod, or if that cannot be foreseen.
    outcome: Outcome | None
    # How many replicas have a place once the whole run is through. None if it is judged by itself.
    fit_together: int | None
    # Every workload that was given, itself too.
    run: list[Prediction]
    deletes_stuck_pods: bool = False

    @property
    def fit_alone(self) -> int:
        """The replicas that have a place, on a node that is there or on one that a pool may add."""
        each = self.prediction
        return min(len(each.placed) + each.awaiting_nodes, each.replicas, each.replicas_within_quotas)

    @property
    def fit(self) -> int:
        return self.fit_alone if self.fit_together is None else min(self.fit_alone, self.fit_together)

    @property
    def pools(self) -> list[str]:
        """Those that would have to grow, for good or for the time of the update."""
        return sorted({*self.prediction.growing_pools, *(self.outcome.pools if self.outcome else ())})
