"""Every finding, the gravest first. Each is a function in a file of its own, and its name is its code."""

from __future__ import annotations

from ..result import Finding
from .downtime import downtime
from .loses_nodes import loses_nodes
from .move import Move
from .new_architecture import new_architecture
from .no_effect import no_effect
from .not_together import not_together
from .outage import outage
from .pods_stay import pods_stay
from .rollout_blocked import rollout_blocked
from .too_few import too_few
from .unknown import unknown

_CHECKS = (
    *(outage, too_few, not_together, rollout_blocked, pods_stay),
    *(loses_nodes, downtime, new_architecture, no_effect, unknown),
)
PREFLIGHT_CODES = ("unschedulable", *(check.__name__ for check in _CHECKS))


def findings_of(move: Move) -> list[Finding]:
    prediction = move.prediction
    if prediction.verdict == "unschedulable":
        # Whatever else could be said would follow from this.
        lead = "" if prediction.refusal else "Pods would fit no node. "
        return [Finding("unschedulable", lead + prediction.message)]
    return [Finding(check.__name__, message) for check in _CHECKS for message in check(move)]
