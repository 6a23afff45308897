"""All of a workload's pods stop before a new one is ready, so it is down for a moment."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import ordinal_of
from ..prediction import Prediction
from ..updates.simulation import replaces_pods, running_pods
from ..updates.stateful_set import max_unavailable, unready_pod_names
from .move import Move

DOWNTIME = FindingKind(Code.DOWNTIME, Stops.NEVER, is_announced=True)


def downtime(move: Move) -> Iterator[Finding]:
    """Yield a finding if the update has a moment with no pod. Pods that never come back are an `outage` instead."""
    workload = move.prediction.workload
    if workload.is_daemon or not workload.replicas or (move.outcome and move.outcome.lost):
        return
    cause = _why_all_pods_stop(move.prediction)
    if cause and replaces_pods(move.prediction):
        yield DOWNTIME.finding(f"{cause}, so it will be down for a moment.")


def _why_all_pods_stop(prediction: Prediction) -> str:
    workload = prediction.workload
    if workload.kind == "StatefulSet":
        return _why_all_replicas_stop(prediction)
    if workload.strategy == "Recreate":
        return "With the Recreate strategy, all its pods stop before a new one starts"
    if workload.update_limits.unavailable >= workload.replicas:
        return "Its maxUnavailable lets all its pods stop before a new one is ready"
    return ""


def _why_all_replicas_stop(prediction: Prediction) -> str:
    workload = prediction.workload
    if workload.replicas == 1:
        return "" if workload.partition else "Its only pod stops before the new one starts"
    if workload.partition >= workload.replicas or not running_pods(prediction):
        return ""
    budget = max_unavailable(prediction)
    if budget is not None:
        stops_all = budget >= workload.replicas and not workload.partition
        return "Its maxUnavailable lets all its pods stop before a new one is ready" if stops_all else ""
    if not workload.is_parallel:
        return ""
    # Without maxUnavailable, a Parallel set stops its highest pod however the pods below that one fare.
    unready_names = unready_pod_names(prediction)
    ready_names = [pod.name for pod in running_pods(prediction) if pod.name not in unready_names]
    if [ordinal_of(name) for name in ready_names] != [workload.ordinals[-1]]:
        return ""
    return f"Its only ready pod, {ready_names[0]}, stops first: a Parallel StatefulSet does not wait for the others"
