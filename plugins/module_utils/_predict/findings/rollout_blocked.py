"""The old pods stay, and no new one can start."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import sentences
from .move import Move

ROLLOUT_BLOCKED = FindingKind(Code.ROLLOUT_BLOCKED, Stops.UNDER_STRICT)


def rollout_blocked(move: Move) -> Iterator[Finding]:
    outcome, workload = move.outcome, move.prediction.workload
    if not (outcome and outcome.kept and outcome.why) or outcome.lost or workload.kind == "StatefulSet":
        return
    if outcome.started and outcome.started >= move.fit:
        return  # It gets as far as there is room, which is another finding.
    stage = (
        f"would stall after {outcome.started} of {move.prediction.replicas}" if outcome.started else "could not start"
    )
    hedge = "" if outcome.is_certain else ", in some orders of events"
    fixes = {
        "attachment": "To fix: set `strategy: {type: Recreate}`",
        "replica sets": "",
    }
    let_one_go = "Set maxUnavailable to 1 or more" + (" and maxSurge to 0" if workload.is_daemon else "")
    yield ROLLOUT_BLOCKED.finding(
        sentences(
            f"A rolling update {stage}{hedge}: no new pod can start beside the old ones, "
            "and none of those may go first",
            outcome.why,
            fixes.get(outcome.cause, f"{let_one_go} to let an old pod go first"),
        )
    )
