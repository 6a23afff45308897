"""podspec.core.apply, from its options to its result."""

from __future__ import annotations

from typing import Any

from ..._run.host import Host
from ..._run.runner import run_plan
from .plan import plan_apply
from .request import read_request


def apply(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Plan on the task's host, carry the plan out, and return the task's result."""
    plan = host.query(plan_apply, read_request(options, prefix, host.warn))
    return run_plan(host, plan).result()
