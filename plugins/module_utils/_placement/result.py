"""What the preflight says of a workload. It imports nothing heavy, so that reports need not load the predictor."""

from __future__ import annotations

from typing import NamedTuple


class Placement(NamedTuple):
    verdict: str
    nodes: list[str]
    # The nodes in a few words, for a table.
    where: str
    # Why the run must stop for this workload, and the fix. Empty if it may go on.
    refusal: str = ""
    message: str = ""
