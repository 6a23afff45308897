"""The outcome depends on something that is not modelled, or could not be read."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._findings.placement import Verdict
from ..._wording import abridged
from ..prediction import PREEMPTION
from .move import Move

UNKNOWN = FindingKind(Code.UNKNOWN, Stops.NEVER)


def unknown(move: Move) -> Iterator[Finding]:
    """Yield a finding for an unknown verdict, and for an update that needs a new node or preemption."""
    prediction, outcome = move.prediction, move.outcome
    if prediction.verdict is Verdict.UNKNOWN:
        yield UNKNOWN.finding(prediction.message)
    elif pools := move.pools:
        yield UNKNOWN.finding(
            f"Not every new pod has room today. The outcome depends on whether {abridged(pools, 5)} adds a node."
        )
    if outcome and outcome.preempts and PREEMPTION not in prediction.message:
        yield UNKNOWN.finding(f"Not every new pod has room today. The outcome depends on {PREEMPTION}.")
