"""Carries typed records as JSON between the controller and the host that reaches the cluster."""

from __future__ import annotations

import json
from enum import Enum
from importlib import import_module
from typing import Any

_PACKAGE = __name__.rpartition(".")[0]


def pack(value: Any) -> str:
    """Return JSON for plain data, tuples, and this collection's NamedTuples and enums."""
    return json.dumps(_tagged(value))


def unpack(text: str) -> Any:
    """Rebuild the value that `pack` was given."""
    return _rebuilt(json.loads(text))


def _tagged(value: Any) -> Any:
    """Start every sequence with the name of its type, so that no user's data can pass for a record."""
    if isinstance(value, dict):
        return {key: _tagged(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_type_name(value), *map(_tagged, value)]
    if isinstance(value, Enum):
        return [_type_name(value), value.value]
    return value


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
        return tuple(items) if name == "tuple" else items
    # Only an enum or a NamedTuple of this collection can be made here, whatever a host sends.
    record_type = getattr(import_module(_PACKAGE + module), name)
    return record_type(items[0]) if issubclass(record_type, Enum) else record_type._make(items)
