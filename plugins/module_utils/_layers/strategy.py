"""A component's `strategy`: how a workload replaces its pods."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._schema.shapes import Shape, shape_of
from .layers import is_empty
from .reader import LayerReader
from .where import Where

_PACE = {name: shape_of("int-or-string") for name in ("maxSurge", "maxUnavailable")}
STRATEGY = Shape(
    "struct",
    "Strategy",
    fields={
        "type": shape_of("RollingUpdate|Recreate|OnDelete"),
        "rollingUpdate": Shape("struct", fields={**_PACE, "partition": shape_of("integer")}),
    },
)


def read_strategy(value: Any, where: Where, warn: Warn) -> dict[str, Any] | None:
    """A patch. The type alone is a short form."""
    if is_empty(value):
        return None
    reader = LayerReader(warn)
    value = reader.parsed(value, where)
    strategy = reader.read(STRATEGY, {"type": value} if isinstance(value, str) else value, where)
    if strategy.get("rollingUpdate") and strategy.setdefault("type", "RollingUpdate") != "RollingUpdate":
        raise where.error(f"rollingUpdate cannot go with type {strategy['type']}; remove one")
    return strategy


def stacked_strategy(earlier: dict[str, Any] | None, later: dict[str, Any] | None) -> dict[str, Any] | None:
    if not later or not earlier or later.get("type") not in (None, "RollingUpdate"):
        return later or earlier
    pace = {**(earlier.get("rollingUpdate") or {}), **(later.get("rollingUpdate") or {})}
    return {**earlier, **later, **({"rollingUpdate": pace} if pace else {})}
