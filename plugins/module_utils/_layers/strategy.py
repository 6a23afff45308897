"""Reads a component's `strategy`, which says how a workload replaces its pods."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._schema.shapes import Shape, shape_of
from .layers import is_empty
from .reader import LayerReader
from .where import Where

_ROLLING_UPDATE = Shape(
    "struct",
    fields={
        "maxSurge": shape_of("int-or-string"),
        "maxUnavailable": shape_of("int-or-string"),
        "partition": shape_of("integer"),
    },
)
STRATEGY = Shape(
    "struct",
    "Strategy",
    fields={"type": shape_of("RollingUpdate|Recreate|OnDelete"), "rollingUpdate": _ROLLING_UPDATE},
)


def read_strategy(value: Any, where: Where, warn: Warn) -> dict[str, Any] | None:
    """Return the patch for a strategy, or None if none is given. A type by itself, such as `Recreate`, is enough."""
    if is_empty(value):
        return None
    reader = LayerReader(warn)
    value = reader.parsed(value, where)
    strategy = reader.read(STRATEGY, {"type": value} if isinstance(value, str) else value, where)
    if strategy.get("rollingUpdate"):
        strategy.setdefault("type", "RollingUpdate")
        if strategy["type"] != "RollingUpdate":
            raise where.error(f"rollingUpdate cannot go with type {strategy['type']}; remove one")
    return strategy


def stack_strategies(earlier: dict[str, Any] | None, later: dict[str, Any] | None) -> dict[str, Any] | None:
    """Return two strategy patches as one. The options of a rolling update add up, and any other type replaces them."""
    if not earlier or not later:
        return later or earlier
    if later.get("type") not in (None, "RollingUpdate"):
        return later
    strategy = {**earlier, **later}
    options = {**(earlier.get("rollingUpdate") or {}), **(later.get("rollingUpdate") or {})}
    if options:
        strategy["rollingUpdate"] = options
    return strategy
