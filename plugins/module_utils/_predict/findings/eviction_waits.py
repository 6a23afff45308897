"""A pod's disruption budget allows no eviction until more of its pods are ready."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..drain.budgets import Budget

EVICTION_WAITS = FindingKind(Code.EVICTION_WAITS, Stops.NEVER)


def eviction_waits(budgets: Sequence[Budget]) -> Iterator[Finding]:
    """Yield the finding for a pod whose only budget can allow an eviction, but allows none now."""
    if len(budgets) != 1 or not budgets[0].can_allow_eviction:
        return
    budget, status = budgets[0], budgets[0].status
    if status.get("observedGeneration") and not status.get("disruptionsAllowed"):
        yield EVICTION_WAITS.finding(
            f"The disruption budget {budget.name} allows no eviction now: {status.get('currentHealthy', 0)} of its "
            f"{budget.pod_count} pods are ready. A drain waits until it does."
        )
