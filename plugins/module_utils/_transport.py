"""Carries typed records as JSON between the controller and the host that reaches the cluster."""

from __future__ import annotations

import json
from enum import Enum
from importlib import import_module
from typing import Any

from ._errors import PodspecError
from ._wording import type_name

_PACKAGE = __name__.rpartition(".")[0]
_BUILT_IN_TYPES = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}


def pack(value: Any) -> str:
    """Return JSON for plain data, tuples, sets, and this collection's NamedTuples and enums. Any may be a key."""
    return json.dumps(_tagged(value), default=_timestamp_text)


def unpack(text: str) -> Any:
    """Rebuild the value that `pack` was given."""
    return _rebuilt(json.loads(text))


def _tagged(value: Any) -> Any:
    """Start every sequence with the name of its type, so that no user's data can pass for a record."""
    if isinstance(value, dict):
        if all(isinstance(key, str) and not isinstance(key, Enum) for key in value):
            return {key: _tagged(item) for key, item in value.items()}
        return ["builtins:dict", *map(_tagged, value.items())]
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_type_name(value), *map(_tagged, value)]
    if isinstance(value, Enum):
        return [_type_name(value), value.value]
    return value


def _timestamp_text(value: Any) -> str:
    """Return a timestamp that YAML has parsed as text again, and refuse anything else that JSON cannot hold."""
    if not hasattr(value, "isoformat"):
        raise PodspecError(f"{type_name(value)} cannot be sent to the task's host; give text in its place")
    return value.isoformat()


def _type_name(value: Any) -> str:
    value_type = type(value)
    return f"{value_type.__module__.removeprefix(_PACKAGE)}:{value_type.__name__}"


def _rebuilt(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rebuilt(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    module, _colon, name = value[0].partition(":")
    items = [_rebuilt(item) for item in value[1:]]
    if module == "builtins":
        return _BUILT_IN_TYPES[name](items)
    # Only an enum or a NamedTuple of this collection can be made here, whatever a host sends.
    record_type = getattr(import_module(_PACKAGE + module), name)
    return record_type(items[0]) if issubclass(record_type, Enum) else record_type._make(items)
