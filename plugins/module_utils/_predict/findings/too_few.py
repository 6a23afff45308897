"""Fewer replicas fit than are wanted, by room or by quota."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import sentences
from ..updates.update import Cause
from .move import Move

TOO_FEW = FindingKind(Code.TOO_FEW, Stops.UNDER_STRICT, stops_every_drain=True)


def too_few(move: Move) -> Iterator[Finding]:
    """Yield a finding if some of the replicas lack a node, a share of a quota, or their disk."""
    prediction, outcome = move.prediction, move.outcome
    wanted = prediction.replicas
    has_some_place = prediction.nodes or prediction.growing_pools
    if prediction.replicas_within_quotas < wanted or (has_some_place and move.fit_alone < wanted):
        # If the nodes cannot be read, only the quotas' limit is known.
        count = move.fit_alone if prediction.cluster.nodes else prediction.replicas_within_quotas
        summary = f"{count} of {wanted} replicas fit"
        if prediction.autoscaler:
            summary += f", and {prediction.autoscaler} keeps it at {wanted}"
        yield TOO_FEW.finding(sentences(summary, f"For the next, {prediction.shortfall}"))
    elif outcome and outcome.obstacle.cause is Cause.DISK_ATTACHED_ELSEWHERE and not (outcome.kept or outcome.lost):
        summary = f"{outcome.started} of {wanted} replicas are sure to start"
        yield TOO_FEW.finding(sentences(summary, outcome.obstacle.explanation))
