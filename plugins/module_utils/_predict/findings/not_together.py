"""The workloads of a run fit singly, but not all at once."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from .move import Move

NOT_TOGETHER = FindingKind(Code.NOT_TOGETHER, Stops.UNDER_STRICT, stops_every_drain=True)


def not_together(move: Move) -> Iterator[Finding]:
    """Yield a finding if fewer replicas fit beside the run's other workloads than would fit alone."""
    if move.fit < move.fit_alone:
        yield NOT_TOGETHER.finding(
            f"The workloads fit singly but not together: beside the others, {move.fit} of {move.prediction.replicas} "
            "replicas fit. To fix: add nodes or raise the quota, or move fewer workloads."
        )
