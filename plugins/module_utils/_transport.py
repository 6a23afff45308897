"""Carries typed records as JSON between the controller and the host that reaches the cluster."""

from __future__ import annotations

import json
from importlib import import_module
from typing import Any

_PACKAGE = __name__.rpartition(".")[0]


def pack(value: Any) -> str:
    return json.dumps(_tagged(value))


def unpack(text: str) -> Any:
    return _rebuilt(json.loads(text))


def _tagged(value: Any) -> Any:
    """Every sequence starts with the name of its type, so that no user's data can pass for a record."""
    if isinstance(value, dict):
        return {key: _tagged(item) for key, item in value.items()}
    if not isinstance(value, (list, tuple)):
        return value
    kind = type(value)
    return [f"{kind.__module__.removeprefix(_PACKAGE)}:{kind.__name__}", *map(_tagged, value)]


def _rebuilt(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rebuilt(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    (module, _colon, name), items = value[0].partition(":"), [_rebuilt(item) for item in value[1:]]
    if module == "builtins":
        return tuple(items) if name == "tuple" else items
    return getattr(import_module(_PACKAGE + module), name)._make(items)  # Only a NamedTuple has _make.
