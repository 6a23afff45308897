"""Owners from a version 1 record, which has their changes and not their settings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._merge.node_terms import overruled
from .._schema.changes import Change, path_key
from .._schema.shapes import Shape
from .document import Document
from .original import Original
from .record import Owner, digest
from .replay import is_terms, play, play_terms, reordered


def still_held(owners: Sequence[Owner], original: Original) -> list[Owner]:
    """Version 1 leaves a field to whoever has edited it, until its owner runs again."""
    held = {(path_key(change.path), digest(change.after)) for change in original.undone}
    return [
        owner._replace(
            replayed_changes=[
                each for each in owner.replayed_changes if (path_key(each.path), digest(each.after)) in held
            ]
        )
        for owner in owners
    ]


def replayed(shape: Shape, value: Any, changes: Sequence[Change]) -> Any:
    """As a merge would, the owner has the last word on the node labels whose requirements it changed."""
    document = Document(shape, value)
    for change in changes:
        if is_terms(document, change.path) and change.before != change.after:
            play_terms(document, change, overruled)
        else:
            play(document, change)
    return reordered(document, changes)
