"""`$patch: replace` and `$patch: delete`, as in a strategic merge patch, and `$own`."""

from __future__ import annotations

from typing import Any

from .._schema.shapes import PATCH

OWN = "$own"  # In place of a label selector: that of the workload itself.
REPLACE = {PATCH: "replace"}


def replacing(patch: Any) -> Any:
    """The same patch, discarding what earlier layers gave."""
    if isinstance(patch, dict):
        return {**REPLACE, **patch}
    return [REPLACE, *patch] if isinstance(patch, list) else patch


def is_deletion(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get(PATCH) == "delete"
