"""A pod that runs today would be taken down, and its successor has nowhere to go."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import abridged, counted, sentences
from .move import Move

OUTAGE = FindingKind(Code.OUTAGE, Stops.UNDER_FAIL, takes_pods_down=True)


def outage(move: Move) -> Iterator[Finding]:
    outcome, workload = move.outcome, move.prediction.workload
    if not (outcome and outcome.lost):
        return
    if workload.is_daemon:
        pods = f"Its pod on {abridged((pod.node_name for pod in outcome.lost), 3)}"
    elif workload.kind == "StatefulSet":
        pods = f"Pod {outcome.lost[0].name}"
    else:
        pods = f"{counted(len(outcome.lost), 'pod')} of those that run today"
    fate = "would be taken down" if outcome.is_certain else "may, in some orders of events, be taken down"
    is_crowded = move.fit_together is not None and move.fit_alone == move.prediction.replicas
    company = " while the other workloads of this run move too" if is_crowded else ""
    yield OUTAGE.finding(sentences(f"{pods} {fate} with no successor{company}", outcome.why))
