"""Tells our changes from everyone else's: from a live value and its record, the original with the outside edits."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from .._schema.changes import ORDER, Change, Path, changes_between, path_key
from .._schema.shapes import Shape
from .document import Document
from .order import in_live_order
from .record import DIGEST, Record, Revision, digest, digest_of_recorded
from .replay import is_holder, is_terms, play, reordered

# As many as Kubernetes keeps to roll back to, by default.
_REVISIONS_KEPT = 10
_LONGEST_VALUE = 200


class Original(NamedTuple):
    value: Any
    undone: list[Change]  # The recorded changes that were taken off.
    edited_paths: list[Path]  # Where someone has put a value of their own since. It is in `value`.
    # What we added, such as a sidecar, and someone has edited: from our version to theirs. It is not in `value`.
    edited_additions: list[Change]
    revived_paths: list[Path]  # Settings that no owner gives any more, and that a rollback had brought back.


def find_original(shape: Shape, live: Any, record: Record, theirs: Collection[str] = ()) -> Original:
    """`theirs` holds the path keys of amended things that are to stay."""
    document, found = Document(shape, live), Original(None, [], [], [], [])
    earlier = [change for revision in record.earlier for change in revision.changes]
    once_ours = {(path_key(change.path), digest_of_recorded(change.after)) for change in earlier}
    if earlier and _is_rolled_back(document, record, once_ours):
        found.revived_paths.extend(_take_off_dropped(document, earlier, record.changes))
    for change in reversed(record.changes):
        path, current = change.path, None if change.path[-1] == ORDER else document.get(change.path)
        is_ours = current == change.after or (
            path[-1] != ORDER
            and (digest(current) == digest_of_recorded(change.after) or (path_key(path), digest(current)) in once_ours)
        )
        if path[-1] == ORDER or is_holder(change) or (is_terms(document, path) and not is_ours):
            found.undone.append(change)
            play(document, change.reversed())
        elif is_ours:
            found.undone.append(change._replace(after=current))
            document.set(path, change.before)
        elif current and _is_whole_addition(document, change) and path_key(path) not in theirs:
            found.edited_additions.append(Change(path, change.after, current))
            document.set(path, None)
        elif current not in (None, change.before):
            found.edited_paths.append(path)
    value = reordered(document, [change.reversed() for change in found.undone])
    return found._replace(value=value, undone=found.undone[::-1])


def recorded_changes(shape: Shape, original: Any, merged: Any, stored: Any) -> list[Change]:
    """`stored` has the API server's defaults and admission's rewrites. Those in fields that we set count as ours."""
    meant = list(changes_between(shape, original, merged))
    fields = {_field(change.path) for change in meant}
    # In the merge's order, or else the next run would take the merge for a move.
    as_merged = in_live_order(shape, merged, stored, stored)
    made = [each for each in changes_between(shape, original, as_merged) if _field(each.path) in fields]
    # The stored order also shows where others have put their entries. Only the order that the merge made is ours.
    orders = [change for change in meant if change.path[-1] == ORDER]
    return [*orders, *(_shortened(change) for change in made if change.path[-1] != ORDER)]


def earlier_revisions(
    shape: Shape, live: Any, record: Record, found: Original, now: Sequence[Change]
) -> list[Revision]:
    """Adds what a write replaces, and forgets values that have since become the original's own."""
    kept = {(path_key(change.path), digest_of_recorded(change.after)) for change in now}
    replaced = [
        Change(change.path, change.before, {DIGEST: after})
        for change in found.undone
        if change.path[-1] != ORDER and (path_key(change.path), after := digest(change.after)) not in kept
    ]
    original, revisions = Document(shape, found.value), []
    for name, changes in [Revision(digest(live), replaced), *record.earlier]:
        ours = [each for each in changes if digest(original.get(each.path)) != digest_of_recorded(each.after)]
        if ours or (name == digest(live) and found.undone and not changes):
            revisions.append(Revision(name, ours))
    return revisions[:_REVISIONS_KEPT]


def _is_rolled_back(document: Document, record: Record, once_ours: set[tuple[str, str]]) -> bool:
    """Either a whole earlier revision is back, or something that we have set since is as it was before."""
    now = [(each, document.get(each.path)) for each in record.changes if not each.is_bookkeeping]
    return digest(document.get()) in {revision.digest for revision in record.earlier} or any(
        value == change.before or (path_key(change.path), digest(value)) in once_ours
        for change, value in now
        if digest(value) != digest_of_recorded(change.after)
    )


def _take_off_dropped(document: Document, earlier: list[Change], current: Sequence[Change]) -> list[Path]:
    """Only after a rollback. By itself, a value that we once set may be someone's own wish now."""
    recorded, revived = {path_key(change.path) for change in current}, []
    for path, before, after in sorted(earlier, key=lambda change: -len(change.path)):
        value = document.get(path)
        if path_key(path) not in recorded and digest(value) == digest_of_recorded(after):
            document.set(path, before)
            if not Change(path, before, value).is_bookkeeping:
                revived.append(path)
    return revived


def _is_whole_addition(document: Document, change: Change) -> bool:
    """A variable is a value like any other: whoever sets it could have done so without us."""
    return change.before is None and isinstance(change.after, dict) and document.shape_at(change.path).name != "EnvVar"


def _field(path: Path) -> str:
    """A field of the pod, or of one of its containers."""
    return path_key(path[:4] if path[1:2] in (("containers",), ("initContainers",)) else path[:2])


def _shortened(change: Change) -> Change:
    """The owner's layers hold a long text already, and undo only compares it."""
    is_text = not isinstance(change.after, dict) or {"name", "value"} == change.after.keys()
    is_long = is_text and len(json.dumps(change.after)) > _LONGEST_VALUE
    return change._replace(after={DIGEST: digest(change.after)}) if is_long else change
