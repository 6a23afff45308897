"""Finds where someone has overruled another owner's setting, so that a run changes only its own owner's fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._errors import PodspecError, no_warning
from .._merge.node_terms import change_overruling_edits
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._record.document import Document
from .._record.order import sorted_like
from .._record.original import Original, edits_inside, holds, result_key
from .._record.owners import matches_owner
from .._record.record import SPELLING, Owner, Record, digest
from .._record.replay import is_required_node_affinity
from .._schema.changes import Change, Path, changes_between, path_key
from .._sources.source import PodSource
from .owner_merge import Merged, merge_owners


class Situation(NamedTuple):
    """An object between two writes.

    Attributes:
        live: The object as it is stored.
        record: Its undo record.
        original: Its view without the recorded changes.
        base: The object into which this run merges the owners' settings.
        running: The owner of this run.
    """

    source: PodSource
    live: Manifest
    record: Record
    original: Original
    base: Manifest
    running: Owner


def overruling_edits(situation: Situation, merged: Merged) -> list[Change]:
    """Return the changes that lead from the merge of all owners to the live values that this run must not touch."""
    source = situation.source
    others = [owner for owner in merged.owners if not matches_owner(owner, situation.running)]
    if not others:
        return []
    live = Document(source.shape, source.get(situation.live))
    former = _former_merge(situation, merged)
    edits = []
    for path in _overruled_paths(situation, live, former, others):
        value = live.get(path)
        if is_required_node_affinity(live, path):
            value = _with_edited_terms(merged.view.get(path), former.get(path), value)
        edits.append(Change(path, merged.view.get(path), value))
    edits = [edit for edit in edits if edit.before != edit.after]
    return [edit for edit in _without_own_fields(edits, situation, merged) if edit.before != edit.after]


def with_edits(document: Document, edits: Sequence[Change], former_view: Any) -> Any:
    """Make the edits in the document, and return its value. An entry that comes back takes its former place."""
    former = Document(document.shape, former_view)
    for edit in edits:
        document.set(edit.path, edit.after)
        list_path = edit.path[:-1]
        if edit.before is None and isinstance(edit.path[-1], dict) and former.get(list_path):
            entries = sorted_like(document.shape_at(list_path), former.get(list_path), document.get(list_path))
            document.set(list_path, entries)
    return document.get()


def _former_merge(situation: Situation, merged: Merged) -> Document:
    """Return what the recorded owners would make of today's original."""
    source = situation.source
    original = source.put(situation.live, situation.original.value)
    try:
        return merge_owners(source, original, situation.record.owners, no_warning).view
    except PodspecError:
        # The running owner's former settings no longer apply, which is often the reason for its new ones.
        return merged.view


def _overruled_paths(situation: Situation, live: Document, former: Document, others: Sequence[Owner]) -> list[Path]:
    """Return where the live object is not as the recorded owners would have it."""
    record, original = situation.record, situation.original
    in_force = {path_key(change.path) for change in record.changes if holds(change, live.get(change.path))}
    edited_additions = {path_key(addition.path): addition for addition in original.edited_additions}
    paths: list[Path] = list(original.revived_paths)
    for change in changes_between(live.shape, original.value, former.get()):
        key = path_key(change.path)
        if change.is_bookkeeping or change.path[0] == SPELLING or key in in_force:
            continue
        if key in edited_additions:
            paths += [edit.path for edit in edits_inside(live, edited_additions[key]) if edit.before is not None]
        elif live.get(change.path) != change.after:
            paths.append(change.path)
    # A rollback takes back one owner's write, and that owner's next run settles the matter.
    writers = {
        result_key(change): revision.owner for revision in reversed(record.earlier) for change in revision.changes
    }
    other_names = {owner.name for owner in others}

    def is_left_to_others(path: Path) -> bool:
        value = path_key(path), digest(live.get(path))
        return value not in writers or writers[value] in other_names

    return list(filter(is_left_to_others, paths))


def _without_own_fields(edits: Sequence[Change], situation: Situation, merged: Merged) -> Iterator[Change]:
    """Leave out the edits to fields on which the running owner has the last word, since it sets those again."""
    source = situation.source
    position = next((index for index, owner in enumerate(merged.owners) if not owner.settings.is_recorded), None)
    if position is None or not edits:
        yield from edits
        return
    entry = merged.owners[position]
    beneath = merge_owners(source, situation.base, merged.owners[:position], no_warning).view.get()
    over_beneath = merge_owners(source, source.put(situation.base, beneath), [entry], no_warning).view
    edited = with_edits(Document(source.shape, beneath), edits, beneath)
    over_edits = merge_owners(source, source.put(situation.base, edited), [entry], no_warning).view
    for edit in edits:
        is_set_again = over_edits.get(edit.path) != edit.after
        if is_required_node_affinity(over_edits, edit.path):
            yield edit._replace(after=over_edits.get(edit.path))
        elif not is_set_again or over_beneath.get(edit.path) != edit.before:
            yield edit


def _with_edited_terms(merged: Any, former: Any, live: Any) -> Any:
    """Return the merged node affinity, with the live requirements on those labels where the former merge differs."""
    terms = change_overruling_edits(*(dig(value, "nodeSelectorTerms") or [] for value in (merged, former, live)))
    return {"nodeSelectorTerms": terms} if terms else None
