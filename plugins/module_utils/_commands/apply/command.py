"""podspec.core.apply, from its options to its result."""

from __future__ import annotations

from typing import Any

from ..._run.host import Host
from ..._run.loop import converge
from ..._run.pace import read_pace
from .plan import plan_workloads
from .request import read_request


def apply(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    pace = read_pace(options, prefix)
    return converge(host, plan_workloads, read_request(options, prefix, pace, host.warn), pace).result()
