"""podspec.core.drain, from its options to its result."""

from __future__ import annotations

from typing import Any

from .._cluster.retries import REQUEST_TIMEOUT
from .._errors import PodspecError, Warn
from .._findings.check import Preflight
from .._layers.layers import is_empty
from .._plan.checks import read_check
from .._plan.drain import plan_drain, plan_uncordon
from .._plan.drain_steps import DrainRequest
from .._report.drain_report import drain_result
from .._run.host import Host
from .._run.runner import run_plan

OPTIONS: dict[str, dict[str, Any]] = {
    "nodes": {"type": "raw"},
    "state": {"type": "str", "choices": ["drained", "schedulable"], "default": "drained"},
    "serial": {"type": "int", "default": 1},
    "surge": {"type": "bool", "default": True},
    "wait_timeout": {"type": "int", "default": 300},
    "uncordon_on_failure": {"type": "bool", "default": True},
    "preflight": {"type": "str", "choices": [mode.value for mode in Preflight], "default": "fail"},
    "accept": {"type": "raw"},
    "node_pools": {"type": "raw"},
    "request_timeout": {"type": "int", "default": REQUEST_TIMEOUT},
    "report": {"type": "path"},
}


def drain(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Plan on the task's host, carry the plan out, and return the task's result."""
    request = _read_request(options, prefix, host.warn)
    is_drain = options["state"] == "drained"
    plan = host.query(plan_drain, request) if is_drain else host.query(plan_uncordon, request)
    return drain_result(run_plan(host, plan))


def _read_request(options: dict[str, Any], prefix: str, warn: Warn) -> DrainRequest:
    nodes = options["nodes"]
    # An unset variable must not turn into a selector that matches every node.
    if is_empty(nodes) or (isinstance(nodes, list) and any(map(is_empty, nodes))):
        raise PodspecError(f"{prefix}nodes is empty, or has an empty entry; give names, or a selector such as pool=old")
    for name, unit in (("serial", "nodes"), ("wait_timeout", "seconds")):
        if options[name] < 1:
            raise PodspecError(f"{prefix}{name} is {options[name]}; give a number of {unit}, 1 or more")
    return DrainRequest(
        nodes,
        options["serial"],
        options["surge"],
        options["wait_timeout"],
        options["uncordon_on_failure"],
        read_check(options, prefix, warn),
        prefix,
    )
