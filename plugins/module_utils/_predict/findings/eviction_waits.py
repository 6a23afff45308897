"""A pod's disruption budget allows no eviction until more of its pods are ready."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..drain.budgets import Budget

EVICTION_WAITS = FindingKind(Code.EVICTION_WAITS, Stops.NEVER, is_announced=True)


def eviction_waits(budget: Budget, surges: bool) -> Iterator[Finding]:
    """Yield the finding for a budget that can allow an eviction, but allows none now, even with a successor first."""
    status = budget.status
    ready_count = status.get("currentHealthy", 0)
    is_opened_by_surge = surges and ready_count >= status.get("desiredHealthy", 0)
    if status.get("observedGeneration") and not status.get("disruptionsAllowed") and not is_opened_by_surge:
        yield EVICTION_WAITS.finding(
            f"The disruption budget {budget.name} allows no eviction now: {ready_count} of its "
            f"{budget.pod_count} pods are ready. A drain waits until it does."
        )
