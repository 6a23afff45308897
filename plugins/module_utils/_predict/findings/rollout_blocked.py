"""The old pods stay, and no new one can start."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import sentences
from ..updates.update import Cause
from ..workload import Workload
from .move import Move

ROLLOUT_BLOCKED = FindingKind(Code.ROLLOUT_BLOCKED, Stops.UNDER_STRICT)


def rollout_blocked(move: Move) -> Iterator[Finding]:
    """Yield a finding if the update stalls with its old pods running, although the new pods would fit without them."""
    outcome, workload = move.outcome, move.prediction.workload
    # A StatefulSet stops a pod before it creates the successor, so its old pods are never what blocks it.
    if not outcome or workload.kind == "StatefulSet":
        return
    has_stalled_safely = outcome.obstacle.cause and outcome.kept and not outcome.lost
    if not has_stalled_safely:
        return
    if outcome.started and outcome.started >= move.fit:
        return  # The update gets as far as there is room, which `too_few` or `not_together` reports.
    replicas = move.prediction.replicas
    fate = f"would stall after {outcome.started} of {replicas}" if outcome.started else "could not start"
    hedge = "" if outcome.is_certain else ", in some orders of events"
    summary = (
        f"A rolling update {fate}{hedge}: no new pod can start beside the old ones, and none of those may go first"
    )
    yield ROLLOUT_BLOCKED.finding(
        sentences(summary, outcome.obstacle.explanation, _fix(outcome.obstacle.cause, workload))
    )


def _fix(cause: Cause | None, workload: Workload) -> str:
    if cause is Cause.DISK_ATTACHED_ELSEWHERE:
        return "To fix: set `strategy: {type: Recreate}`"
    if cause is Cause.REPLICA_SET_QUOTA:
        return ""  # The obstacle's explanation has the only fix.
    if workload.is_daemon:
        return "Set maxUnavailable to 1 or more and maxSurge to 0 to let an old pod go first"
    return "Set maxUnavailable to 1 or more to let an old pod go first"
