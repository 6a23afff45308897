"""The message of a task that has failed: what went wrong, and what has been written all the same."""

from __future__ import annotations

from collections.abc import Sequence

from .._wording import abridged, first_lines
from .causes import Saying, by_cause
from .rows import Action, Row
from .table import row_names

# A failure must fit on two screens. The rows and the report hold the rest.
MOST_ROWS_OF_A_FAILURE = 15
MOST_CAUSES = 10
_NAMES_FOR_AN_OUTCOME = 20


def failure_message(rows: Sequence[Row], error: str, check_mode: bool) -> str:
    """Return a line for each problem, then the `error` that stopped the run, then the state that it has left."""
    return "\n".join([*problem_lines(rows, error), _state_left(rows, check_mode)])


def problem_lines(rows: Sequence[Row], error: str) -> list[str]:
    """Return a line for each cause among the rows' problems, and then the error."""
    causes = by_cause(
        Saying(name, row.ref.name, row.problem) for name, row in zip(row_names(rows), rows) if row.problem
    )
    lines = first_lines(list(map(str, causes)), "The rows have {} more problems.", MOST_CAUSES)
    return [*lines, error] if error else lines


def _state_left(rows: Sequence[Row], check_mode: bool) -> str:
    named = list(zip(row_names(rows), rows))
    names_by_outcome = {
        "were written": [name for name, row in named if row.action.is_write and not check_mode],
        "may have been written": [name for name, row in named if row.action is Action.UNCONFIRMED],
        "were rolled back": [name for name, row in named if row.action is Action.ROLLED_BACK],
    }
    sentences = [
        f"These {outcome}: {abridged(names, _NAMES_FOR_AN_OUTCOME)}."
        for outcome, names in names_by_outcome.items()
        if names
    ]
    if not sentences:
        return "Nothing was written."
    if any(row.action is Action.ROLLED_BACK for row in rows):
        sentences.append("Fix the cause, and run again.")
    elif not all(row.action.is_write or row.action is Action.UNCHANGED for row in rows):
        sentences.append("Run again to finish the rest.")
    return " ".join(sentences)
