"""podspec.core.apply, from its options to its result."""

from __future__ import annotations

from typing import Any

from .._converge.loop import converge
from .._converge.plan import Host
from .._converge.rollout import wait_for_rollouts
from .._errors import PodspecError
from .plan import plan_workloads
from .request import read_request


def apply(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    report = converge(host, plan_workloads, read_request(options, prefix, host.warn), options["retries"])
    if options["wait"] and not host.check_mode and not report.has_failed:
        try:
            report = report._replace(rows=host.read(wait_for_rollouts, report.rows, options["wait_timeout"]))
        except PodspecError as error:
            report = report._replace(error=f"The rollouts could not be watched: {error}")
    return report.result()
