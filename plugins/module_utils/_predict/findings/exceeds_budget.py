"""Workloads that roll together would take down more pods than a disruption budget that they share allows."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import abridged, counted
from .move import Move

EXCEEDS_BUDGET = FindingKind(Code.EXCEEDS_BUDGET, Stops.UNDER_FAIL, is_announced=True)


def exceeds_budget(move: Move) -> Iterator[Finding]:
    """Yield a finding for each shared budget that the run overdraws. Batches are formed so that none is."""
    if move.is_in_batches:
        return
    for own in move.own_disruptions:
        sharing = move.disruptions.by_budget[own.budget]
        total = sum(other.pods for other in sharing)
        if total > own.allowed:
            yield EXCEEDS_BUDGET.finding(
                f"{abridged(sorted(other.workload for other in sharing), 3)} would roll together and take down "
                f"{counted(total, 'pod')} at once, and their disruption budget {own.budget} allows {own.allowed}. "
                "A rollout does not consult the budget. To fix: set `serial`, which forms batches that keep to the "
                "budget, or change them in separate runs."
            )
