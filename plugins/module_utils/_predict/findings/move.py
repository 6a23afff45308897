"""All that is known of one workload's move, which every finding is drawn from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._findings.placement import Disruption
from ..disruptions import Disruptions
from ..prediction import Prediction
from ..updates.update import Outcome


class Move(NamedTuple):
    """One workload's prediction, together with how its update goes and how it fares beside the other workloads."""

    prediction: Prediction
    # This is None if the write replaces no pod, or if the update cannot be foreseen.
    outcome: Outcome | None
    # This many replicas have a place once the whole run is through. It is None if the workload is judged by itself.
    fit_together: int | None
    # These are the predictions for all the workloads that were given, including this one.
    run: list[Prediction]
    deletes_stuck_pods: bool = False
    disruptions: Disruptions = Disruptions()
    # The run will be split into batches that keep to the disruption budgets.
    is_in_batches: bool = False

    @property
    def own_disruptions(self) -> Sequence[Disruption]:
        """What this workload's update takes from the budgets that it shares with others of the run."""
        return self.disruptions.by_prediction.get(self.prediction, ())

    @property
    def fit_alone(self) -> int:
        """The number of replicas that have a place if no other workload moves, counting nodes that a pool may add."""
        prediction = self.prediction
        with_place = len(prediction.placed) + prediction.replicas_awaiting_nodes
        return min(with_place, prediction.replicas, prediction.replicas_within_quotas)

    @property
    def fit(self) -> int:
        """The number of replicas that have a place both alone and beside the other workloads."""
        return self.fit_alone if self.fit_together is None else min(self.fit_alone, self.fit_together)

    @property
    def pools(self) -> list[str]:
        """The names of the pools that would have to grow, for good or for the time of the update."""
        pools_for_update = self.outcome.pools if self.outcome else ()
        return sorted({*self.prediction.growing_pools, *pools_for_update})
