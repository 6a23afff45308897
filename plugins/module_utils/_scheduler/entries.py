"""Reads predicates and priorities into the form in which a Policy holds them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .._errors import PodspecError
from .._wording import suggestion
from .catalog import PREDICATES, PRIORITIES, RATIO
from .presets import REGION, ZONE
from .values import MAX_WEIGHT, Reader, boolean, integer_in, label_key, list_of, mapping_of, text

# An entry is one predicate or one priority of a Policy.
Entry = dict[str, Any]

_POINT = mapping_of({"utilization": integer_in(0, 100), "score": integer_in(0, 10)}, ["utilization", "score"])
_RESOURCE = mapping_of({"name": label_key, "weight": integer_in(1, 100)}, ["name"])


def _read_shape(value: Any, path: str) -> list[dict[str, int]]:
    """Read the points of the curve that turns a node's utilization into a score."""
    points = list_of(_POINT)(value, path)
    if any(first["utilization"] >= second["utilization"] for first, second in zip(points, points[1:])):
        raise PodspecError(f"{path}: list the points by rising utilization, each value once")
    return points


def _read_resource(value: Any, path: str) -> dict[str, Any]:
    resource = _RESOURCE({"name": value} if isinstance(value, str) else value, path)
    return {**resource, "weight": resource.get("weight", 1)}


_PREDICATE_ARGUMENTS = {
    "serviceAffinity": mapping_of({"labels": list_of(label_key)}, ["labels"]),
    "labelsPresence": mapping_of({"labels": list_of(label_key), "presence": boolean}, ["labels"]),
}
_PRIORITY_ARGUMENTS = {
    "serviceAntiAffinity": mapping_of({"label": label_key}, ["label"]),
    "labelPreference": mapping_of({"label": label_key, "presence": boolean}, ["label"]),
    RATIO: mapping_of({"shape": _read_shape, "resources": list_of(_read_resource, may_be_empty=True)}, ["shape"]),
}
# These names look built in because many examples use them, but they mean nothing without an argument.
_USUAL_ARGUMENTS = {
    "Region": REGION["argument"],
    "CheckServiceAffinity": REGION["argument"],
    "CheckNodeLabelPresence": {"labelsPresence": {"labels": ["region"], "presence": True}},
    "Zone": ZONE["argument"],
}


def read_predicate(value: Any, path: str) -> Entry:
    """Return a checked predicate, from a name or a mapping."""
    if isinstance(value, dict) and "weight" in value:
        raise PodspecError(f"{path}.weight: a predicate passes or fails, so it has no weight; remove it")
    entry = _read_entry(value, path, _PREDICATE_ARGUMENTS, {})
    _check_name(entry, path, "predicate", PREDICATES)
    return entry


def read_priority(value: Any, path: str) -> Entry:
    """Return a checked priority, from a name or a mapping. Its weight is 1 by default."""
    entry = _read_entry(value, path, _PRIORITY_ARGUMENTS, {"weight": integer_in(1, MAX_WEIGHT)})
    _check_name(entry, path, "priority", PRIORITIES)
    return {"name": entry["name"], "weight": 1, **entry}


def kind_of(entry: Entry) -> str:
    """Return what an entry does: the one key of its argument or, if it has no argument, its built-in name."""
    if "argument" not in entry:
        return entry["name"]
    (argument_kind,) = entry["argument"]
    return argument_kind


def argument_of(entry: Entry) -> Any:
    """Return the settings inside an entry's argument."""
    return entry["argument"][kind_of(entry)]


def of_kind(entries: Iterable[Entry], *kinds: str) -> list[Entry]:
    """Return the entries that are of one of these kinds, in their order."""
    return [entry for entry in entries if kind_of(entry) in kinds]


def _read_entry(value: Any, path: str, arguments: Mapping[str, Reader], more_fields: Mapping[str, Reader]) -> Entry:
    """Read what predicates and priorities have in common. An entry with no name is named after its argument."""
    read = mapping_of({"name": text, **more_fields, "argument": mapping_of(arguments)})
    entry = read({"name": value} if isinstance(value, str) else value, path)
    if "argument" in entry and len(entry["argument"]) != 1:
        raise PodspecError(f"{path}.argument: give exactly one of {', '.join(arguments)}")
    if "name" not in entry and "argument" not in entry:
        raise PodspecError(f"{path}: name is missing; add it")
    if "name" in entry:
        return entry
    (argument_kind,) = entry["argument"]
    return {"name": argument_kind, **entry}


def _check_name(entry: Entry, path: str, noun: str, builtins: Mapping[str, Any]) -> None:
    """Refuse a built-in name that has an argument, and any other name that has none."""
    name = entry["name"]
    if "argument" in entry:
        takes_this_argument = name == "RequestedToCapacityRatioPriority" and kind_of(entry) == RATIO
        if name in builtins and not takes_this_argument:
            raise PodspecError(
                f"{path}: {name} is built in and takes no argument, which some releases would silently ignore; "
                "remove the argument, or give the entry a name of your own"
            )
    elif name in _USUAL_ARGUMENTS:
        example = json.dumps({"name": name, "argument": _USUAL_ARGUMENTS[name]})
        right_list = "priorities" if name == "Zone" else "predicates"
        raise PodspecError(f"{path}: {name} means nothing without an argument; in {right_list}, write {example}")
    elif name not in builtins:
        if name in PREDICATES:
            fix = "move it to predicates"
        elif name in PRIORITIES:
            fix = "move it to priorities"
        else:
            fix = suggestion(name, builtins)
        raise PodspecError(f"{path}: {name[:80]!r} is not a {noun}; {fix}")
