"""What the preflight says of a workload. It imports nothing heavy, so that reports need not load the predictor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from .._sources.source import ExpectedWorkload
    from .pools.pool import Pool

VERDICTS = ("fits", "unknown", "unschedulable")  # The worst last.
_FATAL = ("unschedulable", "outage", "operator_crash")
# The codes of the findings that stop a run in each mode. All other findings are warnings.
STOPS = {
    "strict": (*_FATAL, "too_few", "not_together", "rollout_blocked", "pods_stay"),
    "fail": _FATAL,
    "warn": (),
    "skip": (),
}
# Leads in a warning that the API server sent when it was asked about a pod.
POD_WARNING = "the API server warns of its pods: "


class Check(NamedTuple):
    """How a role wants its writes checked."""

    mode: str  # A key of STOPS.
    variable: str  # The name under which the user sets the mode.
    node_pools: Sequence[Pool] = ()
    deletes_stuck_pods: bool = False


class Finding(NamedTuple):
    code: str
    message: str


class Candidate(NamedTuple):
    """A manifest for the preflight, with what only its planner knows."""

    manifest: dict[str, Any]
    is_undo: bool = False  # It is checked, but never refused.
    findings: Sequence[Finding] = ()


class Placement(NamedTuple):
    verdict: str
    nodes: list[str]
    # The nodes in a few words, for a table.
    where: str
    # Why the run must stop for this workload, and the fix. Empty if it may go on.
    refusal: str = ""
    message: str = ""
    findings: Sequence[Finding] = ()
    # The pools that would have to grow.
    pools: Sequence[str] = ()


def findings_about(workload: ExpectedWorkload) -> list[Finding]:
    """Return the findings that follow from how the workload's operator behaves."""
    messages = {"operator_crash": workload.operator_crash, "pods_stay": workload.staying}
    return [Finding(code, message) for code, message in messages.items() if message]
