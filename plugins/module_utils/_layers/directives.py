"""The directives that a layer may hold: `$patch`, as in a strategic merge patch, and `$own`."""

from __future__ import annotations

from typing import Any

from .._schema.shapes import PATCH

# In place of a label selector, this word stands for the workload's own selector.
OWN = "$own"
# As a mapping's key or as a list's entry, this directive discards what was in the mapping or the list before.
REPLACE = {PATCH: "replace"}


def replacing(patch: Any) -> Any:
    """Return the patch with the directive that discards what earlier layers gave. A scalar needs none."""
    if isinstance(patch, dict):
        return {**REPLACE, **patch}
    return [REPLACE, *patch] if isinstance(patch, list) else patch


def is_deletion(entry: Any) -> bool:
    """Return whether this part of a patch has `$patch: delete`."""
    return isinstance(entry, dict) and entry.get(PATCH) == "delete"
