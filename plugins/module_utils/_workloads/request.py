"""The options of podspec.core.apply, read and checked before the cluster is asked anything."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._converge.checks import Check, read_check
from .._errors import PodspecError, Warn
from .._k8s.retries import REQUEST_TIMEOUT
from .._layers.layers import Layer, read_layers
from .._record.owners import EVERY_OWNER
from .._selection.components import Component, read_components

OPTIONS: dict[str, dict[str, Any]] = {
    "namespace": {"type": "str"},
    "defaults": {"type": "raw"},
    "components": {"type": "raw"},
    "ignore": {"type": "list", "elements": "str"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "owner": {"type": "str", "default": "default"},
    "prune": {"type": "bool", "default": False},
    "preflight": {"type": "str", "choices": ["strict", "fail", "warn", "skip"], "default": "fail"},
    "node_pools": {"type": "raw"},
    "retries": {"type": "int", "default": 5},
    "request_timeout": {"type": "int", "default": REQUEST_TIMEOUT},
    "wait": {"type": "bool", "default": False},
    "wait_timeout": {"type": "int", "default": 300},
}


class Request(NamedTuple):
    prefix: str  # What the user writes before an option's name: `workloads_` in the role.
    namespace: str | None
    defaults: list[Layer]
    components: list[Component]
    is_present: bool
    owner: str
    prune: bool
    check: Check


def read_request(options: dict[str, Any], prefix: str, warn: Warn) -> Request:
    """For an undo the layers are not read, so that a mistake in them cannot block it."""
    is_present, ignore = options["state"] == "present", options["ignore"]
    if not (options["owner"] or "").strip():
        raise PodspecError(f"{prefix}owner is empty; give a name, or leave it unset")
    if is_present and options["owner"] == EVERY_OWNER:
        raise PodspecError(f"{prefix}owner: '*' means every owner, and goes only with state absent; give a name")
    return Request(
        prefix,
        options["namespace"] or None,
        read_layers(options["defaults"], f"{prefix}defaults", warn, ignore) if is_present else [],
        read_components(options["components"], f"{prefix}components", warn, ignore, is_present),
        is_present,
        options["owner"],
        options["prune"],
        read_check(options, prefix, warn, is_undo=not is_present),
    )
