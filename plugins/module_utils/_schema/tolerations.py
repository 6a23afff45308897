"""Decides which taints a toleration matches."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .selectors import requirement_matches


def toleration_matches(toleration: Mapping[str, Any], key: str, value: str, effect: str) -> bool:
    """Return whether the toleration matches the taint with this key, value and effect."""
    if toleration.get("key") not in (None, "", key) or toleration.get("effect") not in (None, "", effect):
        return False
    operator, own_value = toleration.get("operator"), toleration.get("value") or ""
    if operator in ("Gt", "Lt"):
        return requirement_matches({"key": key, "operator": operator, "values": [own_value]}, {key: value})
    return operator == "Exists" or own_value == value


def is_same_toleration(first: Any, second: Any) -> bool:
    """Return whether two tolerations differ at most in that one of them spells out the default operator."""
    are_mappings = isinstance(first, dict) and isinstance(second, dict)
    return are_mappings and {"operator": "Equal", **first} == {"operator": "Equal", **second}
