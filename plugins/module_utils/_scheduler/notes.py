"""What became of an entry on its way to a Kubernetes release."""

from __future__ import annotations

from typing import NamedTuple

EXACT, APPROXIMATE, NONE = "exact", "approximate", "none"


class Note(NamedTuple):
    name: str
    fidelity: str
    message: str
