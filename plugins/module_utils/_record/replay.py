"""Plays changes backwards or forwards over a value that others may have edited since."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._merge.node_terms import Term, change_keeping_edits, change_overruling_edits
from .._objects.kinds import dig
from .._schema.changes import ORDER, Change, Path
from .._schema.shapes import Shape
from .document import Document
from .order import sorted_like

# A function that takes the current terms, and the terms before and after a change, and returns the changed terms.
_ChangeTerms = Callable[[list[Term], list[Term], list[Term]], list[Term]]


def undo(shape: Shape, value: Any, changes: Sequence[Change]) -> Any:
    """Return the value with the changes taken off. It does not check that they still hold; `find_original` does."""
    return redo(shape, value, [change.reversed() for change in reversed(changes)])


def redo(shape: Shape, value: Any, changes: Sequence[Change]) -> Any:
    """Return the value with the changes made, in their order."""
    document = Document(shape, value)
    for change in changes:
        play(document, change)
    return reordered(document, changes)


def replay_owner(shape: Shape, value: Any, changes: Sequence[Change]) -> Any:
    """Return the value with an owner's replayed changes made, in place of a merge of its settings.

    Unlike `redo`, and as in a merge, the owner has the last word on the node labels whose requirements it changed.
    """
    document = Document(shape, value)
    for change in changes:
        if is_required_node_affinity(document, change.path) and change.before != change.after:
            _play_on_terms(document, change, change_overruling_edits)
        else:
            play(document, change)
    return reordered(document, changes)


def value_at(shape: Shape, value: Any, path: Path) -> Any:
    """Return what the value holds at this path, or None."""
    return Document(shape, value).get(path)


def play(document: Document, change: Change) -> None:
    """Make one change in the document. A change of order is left for `reordered`, once all entries are there."""
    if change.path[-1] == ORDER:
        return
    if document.get(change.path) == change.before:
        document.set(change.path, change.after)
    elif is_required_node_affinity(document, change.path):
        _play_on_terms(document, change, change_keeping_edits)
    elif not is_empty_holder(change):
        document.set(change.path, change.after)


def reordered(document: Document, changes: Sequence[Change]) -> Any:
    """Put the document's lists into the orders that these changes lead to, and return its value."""
    for change in changes:
        if change.path[-1] == ORDER:
            list_path = change.path[:-1]
            document.set(list_path, sorted_like(document.shape_at(list_path), change.after, document.get(list_path)))
    return document.get()


def is_empty_holder(change: Change) -> bool:
    """Return whether the change adds or removes an empty mapping or list. Undo removes one only while it is empty."""
    return change.is_bookkeeping and change.before != change.after


def is_required_node_affinity(document: Document, path: Path) -> bool:
    """Return whether the path leads to required node affinity, which is played one label key at a time."""
    return document.shape_at(path).name == "NodeSelector"


def _play_on_terms(document: Document, change: Change, change_terms: _ChangeTerms) -> None:
    terms = change_terms(_terms(document.get(change.path)), _terms(change.before), _terms(change.after))
    document.set(change.path, {"nodeSelectorTerms": terms} if terms else None)


def _terms(node_selector: Any) -> list[Term]:
    return dig(node_selector, "nodeSelectorTerms") or []
