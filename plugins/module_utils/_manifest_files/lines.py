"""Finds the line on which something stands in a file."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from .._yaml import compose_documents


class LineFinder:
    """The lines of one file's keys and list entries. The text is parsed once, when the first line is asked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._entries_by_mapping: dict[Any, dict[str, tuple[Any, Any]]] = {}

    def line_of(self, document: int, steps: Sequence[str | int]) -> int | None:
        """Return the line of the key or list entry that the steps lead to, in the document of this index.

        Where a step leads nowhere, the answer is the line of the step before it.
        """
        line = None
        with suppress(IndexError, KeyError, TypeError, ValueError, AttributeError):
            node = self._documents[document]
            line = _line_of(node)
            for step in steps:
                first_node, node = self._entry(node, step)
                line = _line_of(first_node)
        return line

    @cached_property
    def _documents(self) -> list[Any]:
        return compose_documents(self._text)

    def _entry(self, parent: Any, step: str | int) -> tuple[Any, Any]:
        """Return the node with which an entry of a list or a mapping starts, and the node of the entry's value."""
        if isinstance(step, int):
            return parent.value[step], parent.value[step]
        if parent not in self._entries_by_mapping:
            self._entries_by_mapping[parent] = {key.value: (key, value) for key, value in parent.value}
        return self._entries_by_mapping[parent][step]


def _line_of(node: Any) -> int:
    return node.start_mark.line + 1
