"""The message of a task that has failed: what went wrong, and what has been written all the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from .._wording import abridged, first_lines
from .rows import Action, Row
from .table import row_names

_NAMES_FOR_A_PROBLEM = 20
_NAMES_FOR_AN_OUTCOME = 50


def failure_message(rows: Sequence[Row], error: str, check_mode: bool) -> str:
    """Return a line for each problem, then the `error` that stopped the run, then the state that it has left."""
    names_by_problem = defaultdict(list)
    for name, row in zip(row_names(rows), rows):
        if row.problem:
            names_by_problem[row.problem].append(name)
    problems = [f"{abridged(names, _NAMES_FOR_A_PROBLEM)}: {problem}" for problem, names in names_by_problem.items()]
    lines = first_lines(problems, "The rows have {} more problems.")
    if error:
        lines.append(error)
    return "\n".join([*lines, _state_left(rows, check_mode)])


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
    if not all(row.action.is_write or row.action is Action.UNCHANGED for row in rows):
        sentences.append("Run again to finish the rest.")
    return " ".join(sentences)
