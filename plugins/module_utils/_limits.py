"""The limits on the size and depth of what users give, and how a message ends when a limit is passed."""

from __future__ import annotations

from typing import Any

MAX_SIZE = 2**20
MAX_DEPTH = 64
TOO_BIG = "is over the limit of 1 MiB, with aliases expanded; keep large data in a ConfigMap"
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep; look for a value that contains itself"


def is_too_deep(value: Any) -> bool:
    """Return whether anything in the value lies more than MAX_DEPTH levels below it."""
    level = [value]
    for _depth in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for parent in level:
            if isinstance(parent, dict):
                below += parent.values()
            elif isinstance(parent, list):
                below += parent
        if not below:
            return False
        level = below
    return True
