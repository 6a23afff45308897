"""Lays rows of cells out as lines of text."""

from __future__ import annotations

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the rows as lines with aligned columns. The first row is the heading.

    A column that holds only `-` below its heading is left out.
    """
    padded_columns = []
    for column in zip(*rows):
        if set(column[1:]) != {"-"}:
            width = max(map(len, column))
            padded_columns.append([cell.ljust(width) for cell in column])
    return ["  ".join(cells).rstrip() for cells in zip(*padded_columns)]
