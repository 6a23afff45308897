"""The findings that the predictor looks for, with the gravest first. Each has a file of its own."""

from __future__ import annotations

from ..._findings.finding import Finding
from ..candidate import Candidate
from ..prediction import Prediction
from .breaks_autoscaler import breaks_autoscaler
from .downtime import downtime
from .exceeds_budget import exceeds_budget
from .host_paths import host_paths_left_behind
from .loses_nodes import loses_nodes
from .move import Move
from .moves_autoscaler import moves_autoscaler
from .new_architecture import new_architecture
from .no_effect import no_effect
from .not_judged import not_judged
from .not_together import not_together
from .operator_crash import OPERATOR_CRASH
from .outage import outage
from .overridden import overridden_in_pods
from .pods_stay import PODS_STAY, pods_stay
from .rollout_blocked import rollout_blocked
from .skewed_spread import skewed_spread
from .too_few import too_few
from .unknown import unknown
from .unschedulable import unschedulable
from .wrong_os import wrong_os

_CHECKS = (
    outage,
    wrong_os,
    exceeds_budget,
    breaks_autoscaler,
    too_few,
    not_together,
    rollout_blocked,
    pods_stay,
    not_judged,
    host_paths_left_behind,
    loses_nodes,
    downtime,
    moves_autoscaler,
    new_architecture,
    skewed_spread,
    no_effect,
    unknown,
)


def findings_of(move: Move) -> list[Finding]:
    """Return the findings about one workload's move."""
    # Where no pod can run, whatever else could be said would follow from that.
    return list(unschedulable(move)) or [finding for check in _CHECKS for finding in check(move)]


def candidate_findings(candidate: Candidate, prediction: Prediction) -> list[Finding]:
    """Return the findings that need what only the planner knows: how an operator behaves, and what was asked."""
    messages = {OPERATOR_CRASH: candidate.operator_crash, PODS_STAY: candidate.left_by_operator}
    of_operator = [kind.finding(message) for kind, message in messages.items() if message]
    return [*of_operator, *overridden_in_pods(prediction, candidate.settings)]
