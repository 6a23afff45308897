"""How a run goes about its writes: all at once or in batches, with or without a wait, and what a failure leads to."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

from .._cluster.retries import REQUEST_TIMEOUT
from .._errors import PodspecError
from .._objects.reference import ObjectRef
from .._plan.plan import Plan
from .._report.rows import WRITTEN

PACE_OPTIONS: dict[str, dict[str, Any]] = {
    "retries": {"type": "int", "default": 5},
    "request_timeout": {"type": "int", "default": REQUEST_TIMEOUT},
    "wait": {"type": "bool", "default": False},
    "wait_timeout": {"type": "int", "default": 300},
    "serial": {"type": "raw"},
    "rollback": {"type": "str", "choices": ["none", "failed", "all"], "default": "none"},
    "delete_stuck_pods": {"type": "bool", "default": False},
}


class Pace(NamedTuple):
    retries: int
    wait: bool = False
    wait_timeout: float = 0
    serial: str | None = None  # A count, or a percentage with its sign.
    rollback: str = "none"
    delete_stuck_pods: bool = False

    def batches(self, plan: Plan) -> list[list[ObjectRef]]:
        """Of the objects to be written. Those without pods, which pods may need, go first. A family counts as one."""
        written = {row.ref: None for row in plan.rows if row.action in WRITTEN}
        heads = {ref: family[0] for family in plan.families for ref in family}
        units: dict[ObjectRef, list[ObjectRef]] = {}
        for ref in (each for each in plan.order if each in written):
            units.setdefault(heads.get(ref, ref), []).append(ref)
        if not self.serial or not units:
            return [list(written)] if written else []
        share = len(units) * float(self.serial[:-1]) / 100 if self.serial.endswith("%") else float(self.serial)
        size, rolling = max(int(share), 1), list(units.values())
        first, *others = (list(chain(*rolling[start : start + size])) for start in range(0, len(rolling), size))
        with_pods = set(plan.order)
        return [[*(ref for ref in written if ref not in with_pods), *first], *others]


def read_pace(options: Mapping[str, Any], prefix: str) -> Pace:
    serial = None if options["serial"] in (None, "") else str(options["serial"]).strip()
    if serial is not None:
        match = re.fullmatch(r"([0-9]{1,9})|([0-9]{1,3}(?:\.[0-9]{1,9})?)%", serial)
        if not match or not float(match[1] or match[2]) or float(match[2] or 0) > 100:
            raise PodspecError(
                f"{prefix}serial is {serial[:40]!r}; give a count of 1 or more, or a percentage such as 25%, "
                "or leave it unset to write all at once"
            )
    wait = options["wait"] or bool(serial) or options["rollback"] != "none"
    return Pace(
        options["retries"], wait, options["wait_timeout"], serial, options["rollback"], options["delete_stuck_pods"]
    )
