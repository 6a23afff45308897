"""The goal of `state: kept`: an owner leaves the undo record and gives up its fields, and the values stay."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._deployers.declared import union
from .._deployers.registry import deployer_of
from .._errors import PodspecError, no_warning
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record, with_record
from .._record.document import Document
from .._record.original import find_original
from .._record.owners import matches_owner, with_owner
from .._record.record import SPELLING, Owner, Record
from .._record.replay import undo
from .._report.rows import Action, Row
from .._schema.changes import ORDER, Change, changes_between, is_within
from .._selection.selector import Selector
from .._sources.context import Context
from .._sources.registry import source_of
from .._sources.source import PodSource
from .dry_run import own_content
from .edit import Edit
from .field_managers import fields_that_differ
from .owner_merge import merge_owners
from .write import planned_write


class KeptGoal(NamedTuple):
    """An object keeps today's values for good, as far as this owner has set them."""

    ref: ObjectRef
    api_version: str
    owner: Owner
    # The goal applies only while these selectors match the object's name and labels.
    selected_by: Sequence[Selector] = ()

    @property
    def definition(self) -> None:
        """Keeping defines no object."""

    def edit(self, access: ClusterAccess, context: Context, live: Manifest | None) -> Edit | None:
        """Return the edit that changes only the record and the fields' ownership, so that no pod restarts."""
        if not live or not all(selector.matches(live) for selector in self.selected_by):
            return None
        current, record = own_content(live), read_record(live)
        row = Row.of(current, Action.UNCHANGED)._replace(deployer=str(deployer_of(live, access.reader) or ""))
        if not any(matches_owner(owner, self.owner) for owner in record.owners):
            return Edit(row, current, live=live)
        source = source_of(live, context) if record.changes else PodSource()
        source.check_record(record.changes)
        remaining = _record_without(self.owner, record, source, current)
        before, after = (
            source.put(current, find_original(source.shape, source.get(current), version).value)
            for version in (record, remaining)
        )
        given_up = union(fields_that_differ(live, after, before), record.fields_to_disown or {})
        wanted = with_record(current, remaining)
        write = planned_write(live, wanted, wanted, given_up or None)
        return Edit(row._replace(action=Action.KEPT), current, write, live=live)


def _record_without(leaving: Owner, record: Record, source: PodSource, current: Manifest) -> Record:
    """Return the record in which the leaving owner's values are part of the original."""
    others = with_owner(record.owners, leaving, None)
    if not others:
        return Record()
    original = find_original(source.shape, source.get(current), record).value
    base = source.put(current, original)
    of_all, of_others = (merge_owners(source, base, owners, no_warning).view for owners in (record.owners, others))
    of_leaving = Document(source.shape, original)
    with suppress(PodspecError):  # Its settings may need a container that another owner adds.
        own_entries = [owner for owner in record.owners if matches_owner(owner, leaving)]
        of_leaving = merge_owners(source, base, own_entries, no_warning).view

    changes: list[Change] = []
    for change in record.changes:
        path = change.path
        if change.is_bookkeeping or path[0] == SPELLING or of_leaving.get(path) != of_all.get(path):
            changes.append(_for_others(change, Document(source.shape, original), of_leaving, of_others, of_all))
    values = [change for change in changes if not change.is_bookkeeping and change.path[0] != SPELLING]

    def is_needed(change: Change) -> bool:
        holder = () if change.path[0] == SPELLING else change.path[:-1] if change.path[-1] == ORDER else change.path
        return any(is_within(value.path, holder) for value in values)

    earlier = [revision for revision in record.earlier if revision.owner != leaving.name]
    return Record(others, list(filter(is_needed, changes)), earlier)


def _for_others(change: Change, base: Document, of_leaving: Document, of_others: Document, of_all: Document) -> Change:
    """Return the part of a recorded change that the other owners' undo must take back."""
    path = change.path
    if change.is_bookkeeping or path[0] == SPELLING:
        return change
    if of_leaving.get(path) != base.get(path):
        return change._replace(before=of_leaving.get(path))
    # What the leaving owner has put into another owner's addition now counts as an outside edit.
    shape = base.shape_at(path)
    inside = [part for part in changes_between(shape, of_others.get(path), of_all.get(path)) if part.path]
    return change._replace(after=undo(shape, change.after, inside)) if inside else change
