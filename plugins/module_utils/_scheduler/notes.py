"""Notes that tell the user what became of each entry of a Policy."""

from __future__ import annotations

from typing import NamedTuple

EXACT, APPROXIMATE, NONE = "exact", "approximate", "none"


class Note(NamedTuple):
    """What became of one entry, for the chosen Kubernetes version."""

    name: str
    fidelity: str
    """How closely the result matches the entry: EXACT, APPROXIMATE, or NONE if the entry is lost."""
    message: str
