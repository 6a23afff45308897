"""Plans one owner's change to one object: its settings, its definition and the undo record."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timezone
from functools import partial
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._errors import PodspecError, no_warning
from .._layers.settings import Settings
from .._merge.service_account import with_service_account_alias
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record, with_record
from .._record.order import in_live_order
from .._record.original import earlier_revisions, recorded_changes
from .._record.owners import record_can_stay, with_owner
from .._record.record import SPELLING, Owner, Record
from .._record.replay import undo
from .._report.rows import Action, Row
from .._schema.changes import Change, changes_between, path_key
from .._schema.shapes import ANY
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .._sources.source import PodSource
from .._wording import abridged
from .definitions import added_by, apply_definition, as_stored, outline, unknown_fields, without_added
from .dry_run import dry_run, own_content
from .edit import Edit, disowning_edit
from .field_managers import restored_fields, union
from .rebuild import Rebuilt, rebuild
from .write import planned_write


class Target(NamedTuple):
    """An object to plan a write for. Without settings, the write is an undo."""

    live: Manifest | None
    definition: Manifest | None = None
    settings: Settings | None = None
    is_bundled: bool = False

    @property
    def manifest(self) -> Manifest:
        """The live object, or its definition if it does not exist yet."""
        return self.live or self.definition or {}


def owner_edit(access: ClusterAccess, context: Context, who: Owner, target: Target) -> Edit:
    """Gives this owner the target's settings in place of its earlier ones. Without settings, the owner leaves."""
    return _OwnerEdit(access, context, who, target).planned()


class _OwnerEdit:
    def __init__(self, access: ClusterAccess, context: Context, who: Owner, target: Target) -> None:
        self._access, self._live = access, target.live
        self._definition = target.definition and own_content(as_stored(target.definition))
        self._current, self._record = own_content(self._live or self._definition or {}), read_record(self._live)
        self._source = _source_for(target, self._record, context)
        self._former = next((each for each in self._record.owners if each.key == who.key), who)
        # This owner's entry in the record from now on. None if it leaves.
        self._own = target.settings and who._replace(
            settings=target.settings._replace(container=self._former.settings.container),
            definition_outline=outline(self._definition) if self._definition else self._former.definition_outline,
            time=datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        )
        self._owners = with_owner(self._record.owners, who, self._own)

    def planned(self) -> Edit:
        live, current, record, own, source = self._live, self._current, self._record, self._own, self._source
        if not own and not record.fields_to_disown and len(self._owners) == len(record.owners):
            return self._edit(Row.of(current, Action.UNCHANGED), current)
        rebuilt = self._rebuilt()
        self._warn(*rebuilt.warnings)
        wanted, coverage = rebuilt.result, None
        if own and not own.settings.is_empty:
            coverage = source.coverage(rebuilt.base, own.settings, self._access.warn)
        if coverage or wanted != current:
            self._warn(*source.caveats)
        stored, written = (current, {}) if live and wanted == current else dry_run(self._access, live, wanted, not own)
        if own and stored != wanted:
            source.check_stored(rebuilt.base, wanted, stored, own.settings, self._access.warn)
        after = _record_after(source, current, record, rebuilt, stored)
        if live and stored == current and self._record_can_stay(after, rebuilt):
            unchanged = Row.of(current, Action.UNCHANGED)._replace(coverage=coverage)
            return disowning_edit(live, record) if record.fields_to_disown else self._edit(unchanged, current)
        self._warn(*rebuilt.notes)
        if self._definition and (dropped := unknown_fields(wanted, stored)):
            self._warn(f"the cluster does not know {abridged(dropped)} and drops it; mend the manifest")
        if (
            live
            and not self._definition
            and not any(each.definition_outline for each in (*record.owners, *after.owners))
        ):
            release = restored_fields(union(written, record.fields_to_disown or {}), stored, rebuilt.base)
            after = after._replace(fields_to_disown=release or None)
        write = planned_write(live, with_record(wanted, after), with_record(stored, after))
        row, changes = self._described(rebuilt, stored)
        edit = self._edit(row._replace(coverage=coverage), stored)
        return edit._replace(write=write._replace(needs_second_write=bool(after.fields_to_disown)), pod_changes=changes)

    def _rebuilt(self) -> Rebuilt:
        source, definition = self._source, self._definition
        rebuilt = rebuild(source, self._current, self._record, self._owners, self._defined, self._access.warn)
        added = added_by(source, definition, self._own.settings) if self._live and definition and self._own else []
        if not added or without_added(source, rebuilt.base, added) == rebuilt.base:
            return rebuilt
        # The object had some of these settings already, and the definition takes them over.
        define = partial(self._defined, added=added)
        owning = rebuild(source, self._current, self._record, self._owners, define, no_warning)
        # Taking an entry over must not move it, which would restart the pods.
        view = source.get(owning.result)
        view = in_live_order(source.shape, source.get(rebuilt.result), view, view)
        return owning._replace(result=source.put(owning.result, view))

    def _defined(self, manifest: Manifest, added: Sequence[Change] = ()) -> Manifest:
        manifest = applied = with_service_account_alias(self._current, manifest)
        if self._definition:
            applied = apply_definition(manifest, self._former.definition_outline, self._definition)
        return with_service_account_alias(manifest, without_added(self._source, applied, added) if added else applied)

    def _record_can_stay(self, after: Record, rebuilt: Rebuilt) -> bool:
        # A definition may change what lies under a setting, which only the record shows.
        if self._definition and _originals(self._record) != _originals(after):
            return False
        stands_in = partial(_stands_in, self._source, rebuilt, self._former, self._own)
        return record_can_stay(self._record, after, self._former, stands_in)

    def _described(self, rebuilt: Rebuilt, stored: Manifest) -> tuple[Row, list[Change]]:
        """The row, and the changes to the pods."""
        source, live, view = self._source, self._live, self._source.get(stored)
        inside = changes_between(source.shape, source.get(self._current if live else rebuilt.base), view)
        changes = [each for each in inside if each.path[0] != SPELLING]  # Those are whole texts, env values and all.
        outside = changes_between(ANY, source.put(self._current, view), stored) if live and self._definition else ()
        action = (Action.CHANGED if self._own else Action.RESTORED) if live else Action.CREATED
        return Row.of(stored, action, [*changes, *outside]), changes

    def _edit(self, row: Row, result: Manifest) -> Edit:
        return Edit(row, result, source=self._source)

    def _warn(self, *messages: str) -> None:
        for message in messages:
            self._access.warn(f"{ObjectRef.of(self._current)}: {message}")


def _source_for(target: Target, record: Record, context: Context) -> PodSource:
    """A custom resource that has no settings is just a manifest, and its schema need not be read."""
    given = [target.settings, *(owner.settings for owner in record.owners)]
    if is_custom(target.manifest) and not record.changes and all(not each or each.is_empty for each in given):
        return PodSource()
    source = source_of(target.manifest, context, target.is_bundled)
    source.check_record(record.changes)
    if not (source.has_pods or target.definition or not target.settings or target.settings.is_empty):
        raise PodspecError("its schema shows no field for a pod's settings; the admission role can place its pods")
    return source


def _record_after(source: PodSource, current: Manifest, before: Record, rebuilt: Rebuilt, stored: Manifest) -> Record:
    shape = source.shape
    kept = undo(shape, source.get(stored), rebuilt.carried)
    changes = recorded_changes(shape, source.get(rebuilt.base), rebuilt.merged, kept)
    # A lone owner that changes nothing has nothing to undo, and no place among others to keep.
    if not changes and len(rebuilt.owners) < 2 and not any(owner.definition_outline for owner in rebuilt.owners):
        return Record()
    earlier = earlier_revisions(shape, source.get(current), before, rebuilt.original, changes)
    return Record(rebuilt.owners, changes, earlier)


def _originals(record: Record) -> dict[str, object]:
    values = (each for each in record.changes if each.path[0] != SPELLING and not each.is_bookkeeping)
    return {path_key(each.path): each.before for each in values if each.before}


def _stands_in(source: PodSource, rebuilt: Rebuilt, former: Owner, own: Owner | None) -> bool:
    """Whether an owner's replayed changes do all that its settings do."""
    if not own or own.definition_outline != former.definition_outline:
        return False
    if len(rebuilt.owners) == 1:
        return True
    try:
        alone = rebuild(source, rebuilt.base, Record(), [former], dict, no_warning).result
        return source.merge(alone, own.settings, no_warning) == alone
    except PodspecError:  # Its settings need another owner's containers.
        return False
