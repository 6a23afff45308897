"""Keeps the rows of a drain up to date."""

from __future__ import annotations

from typing import Any

from ..._objects.reference import ObjectRef
from ..._report.rows import joined_sentences
from ..state import RunState


def update_row(run: RunState, ref: ObjectRef, **fields: Any) -> None:
    """Change some fields of a row."""
    run.rows[ref] = run.rows[ref]._replace(**fields)


def add_problem(run: RunState, ref: ObjectRef, problem: object) -> None:
    """Give a row a problem, which fails the run. The row's action still says what has been done."""
    update_row(run, ref, problem=joined_sentences(run.rows[ref].problem, " ".join(str(problem).split())))
