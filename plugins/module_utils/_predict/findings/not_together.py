"""The workloads of a run fit singly, but not all at once."""

from __future__ import annotations

from collections.abc import Iterator

from .move import Move


def not_together(move: Move) -> Iterator[str]:
    if move.fit < move.fit_alone:
        yield (
            f"The workloads fit singly but not together: beside the others, {move.fit} of {move.prediction.replicas} "
            "replicas fit. To fix: add nodes or raise the quota, or move fewer workloads."
        )
