"""The move is a short outage."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..updates.simulation import replaces_pods
from .move import Move

DOWNTIME = FindingKind(Code.DOWNTIME, Stops.NEVER, takes_pods_down=True)


def downtime(move: Move) -> Iterator[Finding]:
    workload = move.prediction.workload
    if workload.is_daemon or not workload.replicas or (move.outcome and move.outcome.lost):
        return
    if workload.kind == "StatefulSet":
        is_alone = workload.replicas == 1 and not workload.partition
        cause = "Its only pod stops before the new one starts" if is_alone else ""
    elif workload.strategy == "Recreate":
        cause = "With the Recreate strategy, all its pods stop before a new one starts"
    else:
        is_all = workload.pace.unavailable >= workload.replicas
        cause = "Its maxUnavailable lets all its pods stop before a new one is ready" if is_all else ""
    if cause and replaces_pods(move.prediction):
        yield DOWNTIME.finding(f"{cause}, so it will be down for a moment.")
