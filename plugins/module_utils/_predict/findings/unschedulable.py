"""No new pod would get a node, or none would be created."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._findings.placement import Verdict
from .move import Move

UNSCHEDULABLE = FindingKind(Code.UNSCHEDULABLE, Stops.UNDER_FAIL, is_announced=True)


def unschedulable(move: Move) -> Iterator[Finding]:
    """Yield the finding for a workload none of whose new pods can run."""
    prediction = move.prediction
    if prediction.verdict is Verdict.UNSCHEDULABLE:
        lead = "" if prediction.refusal else "Pods would fit no node. "
        yield UNSCHEDULABLE.finding(lead + prediction.message)
