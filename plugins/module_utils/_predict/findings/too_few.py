"""Fewer replicas fit than are wanted, by room or by quota."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import sentences
from .move import Move

TOO_FEW = FindingKind(Code.TOO_FEW, Stops.UNDER_STRICT)


def too_few(move: Move) -> Iterator[Finding]:
    prediction, outcome = move.prediction, move.outcome
    wanted = prediction.replicas
    if prediction.replicas_within_quotas < wanted or (
        (prediction.nodes or prediction.growing_pools) and move.fit_alone < wanted
    ):
        count = move.fit_alone if prediction.cluster.nodes else prediction.replicas_within_quotas
        yield TOO_FEW.finding(sentences(f"{count} of {wanted} replicas fit", f"For the next, {prediction.shortfall}"))
    elif outcome and outcome.cause == "attachment" and not (outcome.kept or outcome.lost):
        yield TOO_FEW.finding(sentences(f"{outcome.started} of {wanted} replicas are sure to start", outcome.why))
