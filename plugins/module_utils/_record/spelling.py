"""Keeps a toleration as the object spells it, since writing the other spelling would restart the pods for nothing."""

from __future__ import annotations

from typing import Any

from .._schema.shapes import Shape
from .._schema.tolerations import is_same_toleration


def in_live_spelling(shape: Shape, live: Any, now: Any) -> Any:
    """Return `now` with those of the live tolerations that mean the same as its own."""
    if now == live:
        return now
    if isinstance(live, dict) and isinstance(now, dict):
        return {key: in_live_spelling(shape.child(key), live.get(key), value) for key, value in now.items()}
    if not (shape.is_keyed_list(live) and shape.is_keyed_list(now) and shape.item.name == "Toleration"):
        return now
    live_entries = shape.by_identity(live)
    pairs = ((live_entries.get(shape.identity(entry)), entry) for entry in now)
    return [live_entry if is_same_toleration(live_entry, entry) else entry for live_entry, entry in pairs]
