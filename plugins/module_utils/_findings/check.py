"""How a task wants its changes checked before anything is written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._text_enum import TextEnum
from .finding import Finding, Stops


class Preflight(TextEnum):
    """The values of the option `preflight`."""

    STRICT = "strict"
    FAIL = "fail"
    WARN = "warn"
    SKIP = "skip"


_STOPPED_BY = {Preflight.STRICT: (Stops.UNDER_FAIL, Stops.UNDER_STRICT), Preflight.FAIL: (Stops.UNDER_FAIL,)}


class Check(NamedTuple):
    """The options of the preflight."""

    mode: Preflight
    # Messages name the option as the user sets it, such as `workloads_preflight`.
    option_name: str = "preflight"
    # These are the predictor's `Pool` records.
    node_pools: Sequence[Any] = ()
    deletes_stuck_pods: bool = False

    def is_stopped_by(self, finding: Finding) -> bool:
        """Return whether the finding stops the run."""
        return finding.kind.stops in _STOPPED_BY.get(self.mode, ())


NO_CHECK = Check(Preflight.SKIP)
