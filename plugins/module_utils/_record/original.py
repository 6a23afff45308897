"""Tells our changes from everyone else's, and works out what the next record must hold to do so again."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from .._layers.layers import CONTAINER_LISTS
from .._schema.changes import ORDER, Change, Path, changes_between, path_key
from .._schema.shapes import Shape
from .._schema.tolerations import is_same_toleration
from .document import Document
from .order import in_live_order
from .record import DIGEST, Record, Revision, digest, digest_of_recorded
from .replay import is_empty_holder, is_required_node_affinity, play, reordered

# By default, Kubernetes keeps this many revisions to roll back to.
_REVISIONS_KEPT = 10
_LONGEST_RECORDED_TEXT = 200

# The key of a path, and the digest of a value at that path.
_ValueAtPath = tuple[str, str]


class Original(NamedTuple):
    """A live value without our changes, and what was learnt in taking them off.

    Attributes:
        value: The original, with other people's edits.
        undone: The recorded changes that still held and were taken off, in their recorded order.
        edited_paths: Where someone has replaced our value with their own. Their value is in `value`.
        edited_additions: What we added whole, such as a sidecar, and someone has edited since. Each change leads
            from our version to theirs, and neither version is in `value`.
        revived_paths: Settings that no owner gives any more and that a rollback brought back. They were taken off.
    """

    value: Any
    undone: list[Change]
    edited_paths: list[Path]
    edited_additions: list[Change]
    revived_paths: list[Path]


def find_original(shape: Shape, live: Any, record: Record, theirs: Collection[str] = ()) -> Original:
    """Take the record's changes off a live value, from last to first, and keep other people's edits.

    `theirs` holds the path keys of edited additions that now belong to their editor, and so stay in the original.
    """
    document = Document(shape, live)
    earlier_changes = [change for revision in record.earlier for change in revision.changes]
    once_ours = {result_key(change) for change in earlier_changes}
    revived_paths = []
    if earlier_changes and _is_rolled_back(document, record, once_ours):
        revived_paths = _take_off_revived(document, earlier_changes, record.changes)

    undone, edited_paths, edited_additions = [], [], []
    for change in reversed(record.changes):
        path = change.path
        if path[-1] == ORDER:
            undone.append(change)
            continue
        current = document.get(path)
        is_ours = _is_our_value(change, current, once_ours)
        if is_empty_holder(change) or (not is_ours and is_required_node_affinity(document, path)):
            # These two may hold other people's content beside ours, and `play` leaves that content in place.
            undone.append(change)
            play(document, change.reversed())
        elif is_ours:
            undone.append(change._replace(after=current))
            document.set(path, change.before)
        elif current and _is_whole_addition(document, change) and path_key(path) not in theirs:
            edited_additions.append(Change(path, change.after, current))
            document.set(path, None)
        elif current not in (None, change.before):
            edited_paths.append(path)
    value = reordered(document, [change.reversed() for change in undone])
    return Original(value, undone[::-1], edited_paths, edited_additions, revived_paths)


def recorded_changes(shape: Shape, original: Any, merged: Any, stored: Any) -> list[Change]:
    """Return the changes to record for a write that turns `original` into `merged`.

    `stored` is what the API server makes of `merged`. Its defaults and admission's rewrites count as our changes in
    the fields that we set, and nowhere else.
    """
    intended = list(changes_between(shape, original, merged))
    our_fields = {_top_field(change.path) for change in intended}
    # The stored order also shows where others have put their entries. Only the order that the merge gave is ours.
    changes = [change for change in intended if change.path[-1] == ORDER]
    # In any other order than the merge's, the next run would take its own merge for a move.
    stored_in_merge_order = in_live_order(shape, merged, stored, stored)
    for change in changes_between(shape, original, stored_in_merge_order):
        if change.path[-1] != ORDER and _top_field(change.path) in our_fields:
            changes.append(_with_long_text_as_digest(change))
    return changes


def earlier_revisions(
    shape: Shape, live: Any, record: Record, original: Original, new_changes: Sequence[Change], writer: str
) -> list[Revision]:
    """Return the revisions to record with a write: the one that it replaces, and then the record's own.

    A value that has since become part of the original is forgotten, because it is no longer ours to undo.
    """
    staying = {result_key(change) for change in new_changes}
    replaced = [
        change._replace(after={DIGEST: digest(change.after)})
        for change in original.undone
        if change.path[-1] != ORDER and (path_key(change.path), digest(change.after)) not in staying
    ]
    live_digest = digest(live)
    document = Document(shape, original.value)
    revisions = []
    for revision in [Revision(live_digest, replaced, writer), *record.earlier]:
        ours = [change for change in revision.changes if not holds(change, document.get(change.path))]
        # A write that only adds settings replaces no value of ours, but a rollback to before it must still be known.
        marks_live_template = revision.digest == live_digest and original.undone and not revision.changes
        if ours or marks_live_template:
            revisions.append(revision._replace(changes=ours))
    return revisions[:_REVISIONS_KEPT]


def edits_inside(view: Document, addition: Change) -> list[Change]:
    """Return what someone has changed in one of `Original.edited_additions`."""
    edits = changes_between(view.shape_at(addition.path), addition.before, addition.after, addition.path)
    return [edit for edit in edits if not edit.is_bookkeeping]


def result_key(change: Change) -> _ValueAtPath:
    """Return where a recorded change leaves which value, in a form that a set can hold."""
    return path_key(change.path), digest_of_recorded(change.after)


def holds(change: Change, current: Any) -> bool:
    """Return whether the current value is the one that the recorded change left."""
    return digest(current) == digest_of_recorded(change.after) or is_same_toleration(current, change.after)


def _is_our_value(change: Change, current: Any, once_ours: set[_ValueAtPath]) -> bool:
    """Return whether the current value comes from this change, or from an earlier write of ours."""
    return current == change.after or holds(change, current) or (path_key(change.path), digest(current)) in once_ours


def _is_rolled_back(document: Document, record: Record, once_ours: set[_ValueAtPath]) -> bool:
    """Return whether a whole earlier revision is back, or a field that we have set since is as it once was."""
    if digest(document.get()) in {revision.digest for revision in record.earlier}:
        return True
    for change in record.changes:
        if change.is_bookkeeping:
            continue
        current = document.get(change.path)
        if holds(change, current):
            continue
        if current == change.before or (path_key(change.path), digest(current)) in once_ours:
            return True
    return False


def _take_off_revived(document: Document, earlier_changes: list[Change], changes: Sequence[Change]) -> list[Path]:
    """Take off the earlier changes that hold again although no owner makes them now, and return their paths.

    This is right only after a rollback. Without one, a value that we once set may now be someone else's choice.
    """
    recorded_paths = {path_key(change.path) for change in changes}
    revived_paths = []
    # The deepest paths come first, so that a mapping or a list is empty again by its own turn.
    for change in sorted(earlier_changes, key=lambda change: -len(change.path)):
        current = document.get(change.path)
        if path_key(change.path) not in recorded_paths and holds(change, current):
            document.set(change.path, change.before)
            if not change._replace(after=current).is_bookkeeping:
                revived_paths.append(change.path)
    return revived_paths


def _is_whole_addition(document: Document, change: Change) -> bool:
    """Return whether the change added a whole structure, such as a sidecar or a volume.

    An environment variable counts as a plain value, because whoever edits it could have set it without us.
    """
    adds_mapping = change.before is None and isinstance(change.after, dict)
    return adds_mapping and document.shape_at(change.path).name != "EnvVar"


def _top_field(path: Path) -> str:
    """Return the key of the pod's field, or the container's field, that the path lies in."""
    is_in_container = len(path) > 1 and path[1] in CONTAINER_LISTS
    return path_key(path[:4] if is_in_container else path[:2])


def _with_long_text_as_digest(change: Change) -> Change:
    """Return the change with a digest in place of a long text. The owner's layers hold the text already."""
    is_structure = isinstance(change.after, dict) and change.after.keys() != {"name", "value"}
    if is_structure or len(json.dumps(change.after)) <= _LONGEST_RECORDED_TEXT:
        return change
    return change._replace(after={DIGEST: digest(change.after)})
