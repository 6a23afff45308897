"""All of a workload's pods stop before a new one is ready, so it is down for a moment."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..updates.simulation import replaces_pods
from ..workload import Workload
from .move import Move

DOWNTIME = FindingKind(Code.DOWNTIME, Stops.NEVER, takes_pods_down=True)


def downtime(move: Move) -> Iterator[Finding]:
    """Yield a finding if the update has a moment with no pod. Pods that never come back are an `outage` instead."""
    workload = move.prediction.workload
    if workload.is_daemon or not workload.replicas or (move.outcome and move.outcome.lost):
        return
    cause = _why_all_pods_stop(workload)
    if cause and replaces_pods(move.prediction):
        yield DOWNTIME.finding(f"{cause}, so it will be down for a moment.")


def _why_all_pods_stop(workload: Workload) -> str:
    if workload.kind == "StatefulSet":
        is_only_pod_replaced = workload.replicas == 1 and not workload.partition
        return "Its only pod stops before the new one starts" if is_only_pod_replaced else ""
    if workload.strategy == "Recreate":
        return "With the Recreate strategy, all its pods stop before a new one starts"
    if workload.update_limits.unavailable >= workload.replicas:
        return "Its maxUnavailable lets all its pods stop before a new one is ready"
    return ""
