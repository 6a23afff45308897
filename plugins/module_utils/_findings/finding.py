"""A finding: something that a user should know about a workload's pods, with a code and a message.

Each kind of finding has a file of its own, which declares its `FindingKind` and says when it holds.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .._text_enum import TextEnum


class Code(TextEnum):
    """The codes that users see, with the gravest first."""

    UNSCHEDULABLE = "unschedulable"
    OUTAGE = "outage"
    OPERATOR_CRASH = "operator_crash"
    BREAKS_DEPLOY = "breaks_deploy"
    WILL_REVERT = "will_revert"
    WRONG_OS = "wrong_os"
    EXCEEDS_BUDGET = "exceeds_budget"
    BREAKS_AUTOSCALER = "breaks_autoscaler"
    TOO_FEW = "too_few"
    NOT_TOGETHER = "not_together"
    ROLLOUT_BLOCKED = "rollout_blocked"
    PODS_STAY = "pods_stay"
    OVERRIDDEN = "overridden"
    LASTS_UNTIL_DEPLOY = "lasts_until_deploy"
    NOT_JUDGED = "not_judged"
    UNKNOWN_FIELD = "unknown_field"
    NOT_CREATED = "not_created"
    STUCK_REVISION = "stuck_revision"
    BARE_POD = "bare_pod"
    EVICTION_BLOCKED = "eviction_blocked"
    JOB_FAILS = "job_fails"
    ASKS_TO_STAY = "asks_to_stay"
    PENDING = "pending"
    EVICTION_WAITS = "eviction_waits"
    LOCAL_DATA = "local_data"
    LOSES_NODES = "loses_nodes"
    DOWNTIME = "downtime"
    MOVES_AUTOSCALER = "moves_autoscaler"
    NEW_ARCHITECTURE = "new_architecture"
    SKEWED_SPREAD = "skewed_spread"
    NO_EFFECT = "no_effect"
    UNKNOWN = "unknown"

    @property
    def rank(self) -> int:
        """The code's place in the order of gravity, where 0 is the gravest."""
        return _RANKS[self]


_RANKS = {code: rank for rank, code in enumerate(Code)}


class Stops(TextEnum):
    """The most lenient `preflight` under which a finding stops a run."""

    UNDER_FAIL = "fail"
    UNDER_STRICT = "strict"
    NEVER = "never"


class FindingKind(NamedTuple):
    """What all the findings with one code have in common."""

    code: Code
    stops: Stops
    # A run that waits says this before it writes, since pods will go down or the wait will be in vain.
    is_announced: bool = False
    # Such a finding stops a drain under `fail`, since the drain would lose pods or data, or hang.
    stops_every_drain: bool = False

    def finding(self, message: str) -> Finding:
        """Return a finding of this kind."""
        return Finding(self, message)


class Finding(NamedTuple):
    """One finding about one workload. The message says what would happen, and how to fix that."""

    kind: FindingKind
    message: str
    # The option `accept` names the finding, so it is shown but stops nothing.
    is_accepted: bool = False

    @property
    def code(self) -> Code:
        """The code of the finding's kind."""
        return self.kind.code

    @property
    def heading(self) -> str:
        """The code for a table's cell, which also says if the finding is accepted."""
        return f"{self.code} (accepted)" if self.is_accepted else self.code.value

    def __str__(self) -> str:
        return f"[{self.code}] (accepted) {self.message}" if self.is_accepted else f"[{self.code}] {self.message}"


def by_gravity(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings without repeats, with the gravest first."""
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.code.rank)
