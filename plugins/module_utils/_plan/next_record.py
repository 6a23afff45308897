"""Works out the undo record that goes with a write, and what tells whether the stored record can stay."""

from __future__ import annotations

from .._errors import PodspecError, no_warning
from .._objects.reference import Manifest
from .._record.document import Document
from .._record.original import earlier_revisions, recorded_changes
from .._record.record import SPELLING, Owner, Record, Revision, digest
from .._record.replay import is_required_node_affinity, undo
from .._schema.changes import path_key
from .._sources.source import PodSource
from .rebuild import Rebuilt, rebuild


def record_after(
    source: PodSource, current: Manifest, before: Record, rebuilt: Rebuilt, stored: Manifest, running: Owner
) -> Record:
    """Return the record to store with the write."""
    shape = source.shape
    stored_view = undo(shape, source.get(stored), rebuilt.outside_edits)
    # Where someone has overruled another owner, the record stays as that owner's run has left it.
    edited = {path_key(edit.path) for edit in rebuilt.outside_edits}
    base = Document(shape, source.get(rebuilt.base))
    for change in before.changes:
        if path_key(change.path) in edited and not is_required_node_affinity(base, change.path):
            base.set(change.path, change.before)
    changes = recorded_changes(shape, base.get(), rebuilt.merged, stored_view)
    # A lone owner that changes nothing has nothing to undo, and no place among others to keep.
    if not changes and len(rebuilt.owners) < 2 and not any(owner.definition_outline for owner in rebuilt.owners):
        return Record()
    undone = [change for change in rebuilt.original.undone if path_key(change.path) not in edited]
    original = rebuilt.original._replace(undone=undone)
    earlier = earlier_revisions(shape, source.get(current), before, original, changes, running.name)
    if any(path_key(path) in edited for path in original.revived_paths):
        # The object still shows a rollback of another owner's write, which that owner's next run must recognise.
        earlier.insert(0, Revision(digest(source.get(stored)), []))
    return Record(rebuilt.owners, changes, earlier)


def original_values(record: Record) -> dict[str, object]:
    """Return the values that the record's changes replaced, by their paths' keys."""
    return {
        path_key(change.path): change.before
        for change in record.changes
        if change.before and change.path[0] != SPELLING and not change.is_bookkeeping
    }


def stands_in(source: PodSource, rebuilt: Rebuilt, former_entry: Owner, new_entry: Owner | None) -> bool:
    """Return whether an owner's replayed changes do all that its new settings do."""
    if not new_entry or new_entry.definition_outline != former_entry.definition_outline:
        return False
    if len(rebuilt.owners) == 1:
        return True
    try:
        replayed = rebuild(source, rebuilt.base, Record(), [former_entry], former_entry, dict, no_warning).result
        return source.merge(replayed, new_entry.settings, no_warning) == replayed
    except PodspecError:
        # The settings need another owner's containers.
        return False
