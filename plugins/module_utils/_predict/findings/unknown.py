"""The outcome hangs on something that is not modelled, or could not be read."""

from __future__ import annotations

from collections.abc import Iterator

from ..._wording import abridged
from ..prediction import PREEMPTION
from .move import Move


def unknown(move: Move) -> Iterator[str]:
    prediction, outcome = move.prediction, move.outcome
    if prediction.verdict == "unknown":
        yield prediction.message
    elif pools := move.pools:
        yield f"Not every new pod has room today. The outcome depends on whether {abridged(pools, 5)} adds a node."
    if outcome and outcome.preempts and PREEMPTION not in prediction.message:
        yield f"Not every new pod has room today. The outcome depends on {PREEMPTION}."
