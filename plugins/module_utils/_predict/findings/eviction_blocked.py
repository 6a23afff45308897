"""The Eviction API would refuse a pod for ever, because of its disruption budgets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.reference import Manifest
from ..._wording import abridged
from ..drain.budgets import Budget

EVICTION_BLOCKED = FindingKind(Code.EVICTION_BLOCKED, Stops.UNDER_STRICT, stops_every_drain=True)


def eviction_blocked(pod: Manifest, budgets: Sequence[Budget], surges: bool) -> Iterator[Finding]:
    """Yield the finding for a pod that has several budgets, or one that never allows an eviction.

    If the pod `surges`, its successor is ready by the time of the eviction, and the budget counts both.
    """
    if len(budgets) > 1:
        yield EVICTION_BLOCKED.finding(
            f"The disruption budgets {abridged(budget.name for budget in budgets)} cover the same pod, "
            "and Kubernetes evicts no such pod. To fix: leave it in one of them."
        )
    elif budgets and (cause := budgets[0].why_it_cannot_count(pod)):
        yield EVICTION_BLOCKED.finding(
            f"The disruption budget {budgets[0].name} never allows an eviction, since Kubernetes cannot work out how "
            f"many pods it expects: {cause}. To fix: give minAvailable as a number, or leave such pods out of it."
        )
    elif budgets and not budgets[0].allows_eviction_when_ready(surges):
        budget = budgets[0]
        fix = "raise it" if budget.limit_field == "maxUnavailable" else "lower it, or add a replica"
        yield EVICTION_BLOCKED.finding(
            f"The disruption budget {budget.name} never allows an eviction: "
            f"{budget.limit_field} is {budget.spec.get(budget.limit_field)}, of {budget.pod_count}. To fix: {fix}."
        )
