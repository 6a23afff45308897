"""Plays changes backwards or forwards over a value that others may have edited since."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._merge.node_terms import Term, carry_over
from .._objects.kinds import dig
from .._schema.changes import ORDER, Change, Path
from .._schema.shapes import Shape
from .document import Document
from .order import sorted_like


def undo(shape: Shape, value: Any, changes: Sequence[Change]) -> Any:
    """For changes that still hold."""
    return redo(shape, value, [change.reversed() for change in reversed(changes)])


def redo(shape: Shape, value: Any, changes: Sequence[Change]) -> Any:
    document = Document(shape, value)
    for change in changes:
        play(document, change)
    return reordered(document, changes)


def value_at(shape: Shape, value: Any, path: Path) -> Any:
    return Document(shape, value).get(path)


def play(document: Document, change: Change) -> None:
    if change.path[-1] == ORDER:
        return
    current = document.get(change.path)
    if current != change.before and is_terms(document, change.path):
        play_terms(document, change, carry_over)
    elif current == change.before or not is_holder(change):
        document.set(change.path, change.after)


def play_terms(
    document: Document, change: Change, how: Callable[[list[Term], list[Term], list[Term]], list[Term]]
) -> None:
    current, old, new = (dig(each, "nodeSelectorTerms") or [] for each in (document.get(change.path), *change[1:]))
    terms = how(current, old, new)
    document.set(change.path, {"nodeSelectorTerms": terms} if terms else None)


def reordered(document: Document, changes: Sequence[Change]) -> Any:
    """The document's value, with its lists in the orders that these changes lead to."""
    for path, _before, steps in changes:
        if path[-1] == ORDER:
            document.set(path[:-1], sorted_like(document.shape_at(path[:-1]), steps, document.get(path[:-1])))
    return document.get()


def is_holder(change: Change) -> bool:
    """An empty mapping or list that came or went with its content. It is removed only while it is empty."""
    return change.is_bookkeeping and change.before != change.after


def is_terms(document: Document, path: Path) -> bool:
    """Required node affinity is played label key by label key, so that others' requirements stay."""
    return document.shape_at(path).name == "NodeSelector"
