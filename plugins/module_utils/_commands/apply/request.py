"""The options of podspec.core.apply, read and checked before the cluster is asked anything."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..._errors import PodspecError, Warn
from ..._findings.check import Check, Preflight
from ..._layers.layers import Layer, read_layers
from ..._layers.where import Where
from ..._plan.checks import read_check
from ..._plan.pace import PACE_OPTIONS, Pace, read_pace
from ..._record.owners import DEFAULT_OWNER, EVERY_OWNER
from ..._selection.components import read_components
from ..._selection.selection import SelectionRequest
from ..._selection.selector import read_namespaces
from ..._text_enum import TextEnum


class State(TextEnum):
    """The values of the option `state`."""

    PRESENT = "present"
    ABSENT = "absent"
    KEPT = "kept"


OPTIONS: dict[str, dict[str, Any]] = {
    "namespace": {"type": "raw"},
    "defaults": {"type": "raw"},
    "components": {"type": "raw"},
    "ignore": {"type": "list", "elements": "str"},
    "state": {"type": "str", "choices": [state.value for state in State], "default": "present"},
    "owner": {"type": "str"},
    "prune": {"type": "bool", "default": False},
    "preflight": {"type": "str", "choices": [mode.value for mode in Preflight], "default": "fail"},
    "accept": {"type": "raw"},
    "node_pools": {"type": "raw"},
    "report": {"type": "path"},
    **PACE_OPTIONS,
}


class Request(NamedTuple):
    """The checked options."""

    selection: SelectionRequest
    defaults: list[Layer]
    state: State
    names_owner: bool
    check: Check
    pace: Pace


def read_request(options: dict[str, Any], prefix: str, warn: Warn) -> Request:
    """Check the options. For an undo the layers are not read, so that a mistake in them cannot block it."""
    pace = read_pace(options, prefix)
    state, ignore = State(options["state"]), options["ignore"]
    is_present, owner = state is State.PRESENT, DEFAULT_OWNER if options["owner"] is None else options["owner"]
    if not owner.strip():
        raise PodspecError(f"{prefix}owner is empty; give a name, or leave it unset")
    if is_present and owner == EVERY_OWNER:
        raise PodspecError(
            f"{prefix}owner: '*' means every owner, and goes only with state absent or kept; give a name"
        )
    defaults = read_layers(options["defaults"], f"{prefix}defaults", warn, ignore) if is_present else []
    components = read_components(options["components"], f"{prefix}components", warn, ignore, is_present)
    if state is State.KEPT and options["prune"] and components:
        raise PodspecError(
            f"with {prefix}state kept, {prefix}prune would also give up the undo of every object that no component "
            f"selects; turn {prefix}prune off, or give no components to mean all of this owner's objects"
        )
    namespaces = read_namespaces(options["namespace"], Where(f"{prefix}namespace"), warn)
    selection = SelectionRequest(
        components,
        namespaces,
        owner,
        prefix,
        has_defaults=bool(defaults),
        is_undo=not is_present,
        prunes=options["prune"],
    )
    check = read_check(options, prefix, warn, is_undo=not is_present)
    return Request(selection, defaults, state, options["owner"] is not None, check, pace)
