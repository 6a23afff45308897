"""Rows of cells as lines of text."""

from __future__ import annotations

from collections.abc import Sequence


def aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    """The first is the heading. A column that holds only `-` is left out."""
    columns = [column for column in zip(*lines) if set(column[1:]) != {"-"}]
    padded = [[cell.ljust(width) for cell in column] for column in columns for width in [max(map(len, column))]]
    return ["  ".join(cells).rstrip() for cells in zip(*padded)]
