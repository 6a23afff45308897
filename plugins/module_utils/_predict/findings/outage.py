"""A pod that runs today would be taken down, and its successor has nowhere to go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import abridged, counted, sentences
from ..model import Pod
from ..workload import Workload
from .move import Move

OUTAGE = FindingKind(Code.OUTAGE, Stops.UNDER_FAIL, is_announced=True)


def outage(move: Move) -> Iterator[Finding]:
    """Yield a finding if the update stops a pod whose place no new pod takes."""
    outcome = move.outcome
    if not outcome or not outcome.lost:
        return
    pods = _describe_lost_pods(move.prediction.workload, outcome.lost)
    fate = "would be taken down" if outcome.is_certain else "may, in some orders of events, be taken down"
    would_fit_alone = move.fit_together is not None and move.fit_alone == move.prediction.replicas
    circumstance = " while the other workloads of this run move too" if would_fit_alone else ""
    yield OUTAGE.finding(sentences(f"{pods} {fate} with no successor{circumstance}", outcome.obstacle.explanation))


def _describe_lost_pods(workload: Workload, pods: Sequence[Pod]) -> str:
    if workload.is_daemon:
        return f"Its pod on {abridged((pod.node_name for pod in pods), 3)}"
    if workload.kind == "StatefulSet":
        return f"Pod {pods[0].name}" if len(pods) == 1 else f"Pods {abridged((pod.name for pod in pods), 5)}"
    return f"{counted(len(pods), 'pod')} of those that run today"
