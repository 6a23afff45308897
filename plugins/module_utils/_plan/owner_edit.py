"""Plans one owner's change to one object: its settings, its definition and the undo record."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from functools import partial
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._deployers.declared import Fields, union
from .._deployers.registry import deployer_of
from .._errors import PodspecError, Warn, no_warning
from .._layers.settings import Settings
from .._merge.service_account import with_service_account_alias
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record, record_text, with_record
from .._record.document import Document
from .._record.literals import read_literals, sealed, unsealed
from .._record.order import in_live_order
from .._record.owners import record_can_stay, with_owner
from .._record.record import SPELLING, Owner, Record
from .._record.replay import undo
from .._record.revisions import literals_in_revisions
from .._report.diffs import field_of
from .._report.rows import Action, Row
from .._schema.changes import Change, changes_between
from .._schema.shapes import ANY
from .._sources.context import Context
from .._sources.coverage import Coverage
from .._sources.registry import is_custom, source_of
from .._sources.source import PodSource
from .._wording import abridged
from .definitions import added_by, apply_definition, as_stored, outline, unknown_fields, without_added
from .dry_run import DryRun, dry_run, own_content
from .edit import Asked, Edit, disowning_edit
from .field_managers import fields_that_differ, restored_fields
from .next_record import original_values, record_after, stands_in
from .owner_merge import listed_paths
from .rebuild import Rebuilt, rebuild
from .taken_back import (
    adopted_changes,
    changes_taken_back,
    declared_view,
    describe_renamed_containers,
    unrelated_fields,
)
from .undo_secrets import check_literals_are_known, planned_undo_secret
from .write import planned_write


class Target(NamedTuple):
    """An object to plan a write for. Without settings, the write is an undo."""

    live: Manifest | None
    definition: Manifest | None = None
    settings: Settings | None = None
    is_bundled: bool = False
    # If the task names no owner, this is the option with which it could.
    unset_owner_option: str = ""

    @property
    def manifest(self) -> Manifest:
        """The live object, or its definition if it does not exist yet."""
        return self.live or self.definition or {}


def owner_edit(access: ClusterAccess, context: Context, owner: Owner, target: Target) -> Edit:
    """Plan the edit that gives an owner the target's settings in place of its earlier ones.

    Without settings, the owner leaves the object.
    """
    return _OwnerEdit(access, context, owner, target).planned()


class _OwnerEdit:
    """The steps of `owner_edit`, and what they all need to know."""

    def __init__(self, access: ClusterAccess, context: Context, owner: Owner, target: Target) -> None:
        self._access = access
        self._live = target.live
        self._definition = target.definition and own_content(as_stored(target.definition))
        self._current = own_content(self._live or self._definition or {})
        self._literals = read_literals(access.reader, ObjectRef.of(self._current).namespace, record_text(self._live))
        record = unsealed(read_record(self._live), self._literals)
        self._record = unsealed(record, literals_in_revisions(access.reader, self._live, record))
        self._running, self._unset_owner_option = owner, target.unset_owner_option
        # The definition of a workload is its deployer.
        is_defined = self._definition or any(entry.definition_outline for entry in self._record.owners)
        self._deployer = deployer_of(self._live, access.reader) if self._live and not is_defined else None
        self._source = _source_for(target, self._record, context)
        # The running owner's entry in the record, before and after this run. An owner that leaves has no new entry.
        self._former_entry = next((entry for entry in self._record.owners if entry.key == owner.key), owner)
        self._new_entry = target.settings and self._entry_with(owner, target.settings)
        self._owners = with_owner(self._record.owners, owner, self._new_entry)

    def planned(self) -> Edit:
        """Return the edit, which has no write if both the object and its record can stay as they are."""
        has_nothing_to_undo = not self._new_entry and len(self._owners) == len(self._record.owners)
        if has_nothing_to_undo and not self._record.fields_to_disown:
            return self._unchanged_edit()
        rebuilt = self._rebuilt()
        setting_changes = self._setting_changes(rebuilt)
        taken_back = self._taken_back(rebuilt, setting_changes)
        if adopted := self._adopted(taken_back):
            rebuilt = self._rebuilt_keeping(adopted)
            taken_back = [change for change in taken_back if change not in adopted]
        self._check_is_same_task(taken_back)
        check_literals_are_known(rebuilt.result)
        self._warn(*rebuilt.warnings)
        coverage = self._coverage(rebuilt)
        if coverage or rebuilt.result != self._current:
            self._warn(*self._source.caveats)
        tried = self._tried(rebuilt)
        new_record = record_after(self._source, self._current, self._record, rebuilt, tried.stored, self._running)
        if not (self._live and tried.stored == self._current and self._record_can_stay(new_record, rebuilt)):
            edit = self._writing_edit(rebuilt, tried, new_record, adopted)
        elif self._record.fields_to_disown:
            return disowning_edit(self._live, self._record)
        else:
            edit = self._unchanged_edit()
        asked = Asked(self._new_entry, rebuilt.base, rebuilt.result)
        row = edit.row._replace(coverage=coverage, taken_back=list(dict.fromkeys(map(field_of, taken_back))))
        return edit._replace(row=row, asked=asked, setting_changes=setting_changes)

    def _taken_back(self, rebuilt: Rebuilt, setting_changes: Sequence[Change]) -> list[Change]:
        if not self._record.changes or rebuilt.result == self._current:
            return []
        live, result = (
            Document(self._source.shape, self._source.get(version)) for version in (self._current, rebuilt.result)
        )
        return changes_taken_back(self._record, live, result, setting_changes)

    def _adopted(self, taken_back: Sequence[Change]) -> list[Change]:
        """Return the changes that stay, because taking them back would contradict the deployer's manifest."""
        if not (taken_back and self._live and self._deployer):
            return []
        return adopted_changes(taken_back, declared_view(self._source, self._deployer, self._live, self._access.reader))

    def _rebuilt_keeping(self, adopted: Sequence[Change]) -> Rebuilt:
        """Forget the adopted changes, which makes their values part of the original, and rebuild the object."""
        paths = [change.path for change in adopted]
        self._record = self._record._replace(
            changes=[change for change in self._record.changes if change.path not in paths]
        )
        return self._rebuilt(no_warning)

    def _check_is_same_task(self, taken_back: Sequence[Change]) -> None:
        """Raise if a task that names no owner would take back what looks like another task's settings."""
        entry, option = self._new_entry, self._unset_owner_option
        if not (option and taken_back and entry) or entry.settings.is_empty or self._definition:
            return
        if fields := unrelated_fields(self._former_entry, entry):
            raise PodspecError(
                f"an earlier task has set its {abridged(fields)}, which this one would take back. Tasks "
                "that name no owner share the owner `default`, and an owner's new settings replace its former ones. To "
                f"keep both, give this task a name of its own in `{option}`. To replace them, set `{option}: default`"
            )

    def _setting_changes(self, rebuilt: Rebuilt) -> list[Change]:
        """Return the changes that the running owner's settings make, whether or not the object has them already."""
        if not self._new_entry or self._new_entry.settings.is_empty:
            return []
        source, without_owner = self._source, rebuilt.base
        if others := with_owner(self._owners, self._new_entry, None):
            with suppress(PodspecError):  # The others' settings may need a container that this owner adds.
                without_owner = self._rebuild(others, self._defined, no_warning).result
        changes = changes_between(source.shape, source.get(without_owner), source.get(rebuilt.result))
        return [change for change in changes if change.path[0] != SPELLING]

    def _entry_with(self, owner: Owner, settings: Settings) -> Owner:
        former = self._former_entry
        return owner._replace(
            settings=settings._replace(container=former.settings.container),
            definition_outline=outline(self._definition) if self._definition else former.definition_outline,
            time=datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        )

    def _rebuild(self, owners: Sequence[Owner], define: Callable[[Manifest], Manifest], warn: Warn) -> Rebuilt:
        return rebuild(self._source, self._current, self._record, owners, self._running, define, warn)

    def _rebuilt(self, warn: Warn | None = None) -> Rebuilt:
        source, definition, entry = self._source, self._definition, self._new_entry
        rebuilt = self._rebuild(self._owners, self._defined, warn or self._access.warn)
        added = added_by(source, definition, entry.settings) if self._live and definition and entry else []
        if not added or without_added(source, rebuilt.base, added) == rebuilt.base:
            return rebuilt
        # The object had some of these settings already, and the definition takes them over.
        define = partial(self._defined, added=added)
        taken_over = self._rebuild(self._owners, define, no_warning)
        # Taking an entry over must not move it, which would restart the pods.
        view = source.get(taken_over.result)
        view = in_live_order(source.shape, source.get(rebuilt.result), view, view)
        return taken_over._replace(result=source.put(taken_over.result, view))

    def _defined(self, original: Manifest, added: Sequence[Change] = ()) -> Manifest:
        """Return the original with this run's definition applied, and without the additions that it takes over."""
        original = defined = with_service_account_alias(self._current, original)
        if self._definition:
            defined = apply_definition(original, self._former_entry.definition_outline, self._definition)
        if added:
            defined = without_added(self._source, defined, added)
        return with_service_account_alias(original, defined)

    def _coverage(self, rebuilt: Rebuilt) -> Coverage | None:
        if not self._new_entry or self._new_entry.settings.is_empty:
            return None
        return self._source.coverage(rebuilt.base, self._new_entry.settings, self._access.warn)

    def _tried(self, rebuilt: Rebuilt) -> DryRun:
        """Return what the API server would store, and raise if it would refuse or drop the settings."""
        wanted, entry = rebuilt.result, self._new_entry
        if self._live and wanted == self._current:
            return DryRun(wanted, {})
        tried = dry_run(self._access, self._live, wanted, is_undo=not entry)
        if entry and tried.stored != wanted:
            self._source.check_stored(rebuilt.base, wanted, tried.stored, entry.settings, self._access.warn)
        return tried

    def _record_can_stay(self, new_record: Record, rebuilt: Rebuilt) -> bool:
        # A definition may change what lies under a setting, which only the record shows.
        if self._definition and original_values(self._record) != original_values(new_record):
            return False
        is_replaceable = partial(stands_in, self._source, rebuilt, self._former_entry, self._new_entry)
        return record_can_stay(self._record, new_record, self._former_entry, is_replaceable)

    def _unchanged_edit(self) -> Edit:
        row = Row.of(self._current, Action.UNCHANGED)._replace(deployer=str(self._deployer or ""))
        return Edit(row, self._current, source=self._source, deployer=self._deployer)

    def _writing_edit(self, rebuilt: Rebuilt, tried: DryRun, new_record: Record, adopted: Sequence[Change]) -> Edit:
        wanted, stored = rebuilt.result, tried.stored
        self._warn(*rebuilt.write_warnings)
        if self._definition and (dropped := unknown_fields(wanted, stored)):
            self._warn(f"the cluster does not know {abridged(dropped)} and drops it; fix the manifest")
        new_record = new_record._replace(fields_to_disown=self._fields_to_disown(rebuilt, tried, new_record, adopted))
        safe = sealed(new_record, self._source.shape, self._source.get(stored), self._literals)
        write = planned_write(self._live, with_record(wanted, safe.record), with_record(stored, safe.record))
        write = write._replace(
            needs_second_write=bool(new_record.fields_to_disown),
            undo_secret=planned_undo_secret(self._access, safe, self._live or stored),
        )
        pod_changes = self._pod_changes(rebuilt, stored)
        notes = describe_renamed_containers(self._source.shape, self._record, self._source.get(self._current))
        self._warn(*notes)
        if adopted:
            notes.append(
                f"{self._deployer} now declares {listed_paths([change.path for change in adopted])}, so that stays"
            )
        row = Row.of(stored, self._action(), [*pod_changes, *self._other_changes(stored)])
        row = row._replace(note="; ".join(notes), deployer=str(self._deployer or ""))
        return Edit(row, stored, write, pod_changes, self._source, deployer=self._deployer)

    def _fields_to_disown(
        self, rebuilt: Rebuilt, tried: DryRun, new_record: Record, adopted: Sequence[Change]
    ) -> Fields | None:
        """Return the fields that go back to their original value. An object that we define keeps them as ours."""
        is_defined = any(entry.definition_outline for entry in (*self._record.owners, *new_record.owners))
        if not self._live or self._definition or is_defined:
            return None
        owned_fields = union(tried.owned_fields, self._record.fields_to_disown or {})
        if adopted:
            view = undo(self._source.shape, self._source.get(self._current), adopted)
            without_adopted = self._source.put(self._current, view)
            owned_fields = union(owned_fields, fields_that_differ(self._live, self._current, without_adopted))
        return restored_fields(owned_fields, tried.stored, rebuilt.base) or None

    def _action(self) -> Action:
        if not self._live:
            return Action.CREATED
        return Action.CHANGED if self._new_entry else Action.RESTORED

    def _pod_changes(self, rebuilt: Rebuilt, stored: Manifest) -> list[Change]:
        source = self._source
        before = self._current if self._live else rebuilt.base
        changes = changes_between(source.shape, source.get(before), source.get(stored))
        # A change of spelling holds a whole text field, env values included, so it must not be shown.
        return [change for change in changes if change.path[0] != SPELLING]

    def _other_changes(self, stored: Manifest) -> list[Change]:
        """Return what a definition changes outside the pods."""
        if not (self._live and self._definition):
            return []
        return list(changes_between(ANY, self._source.put(self._current, self._source.get(stored)), stored))

    def _warn(self, *messages: str) -> None:
        for message in messages:
            self._access.warn(f"{ObjectRef.of(self._current)}: {message}")


def _source_for(target: Target, record: Record, context: Context) -> PodSource:
    """Return the object's pod source. A custom resource with no settings needs none, so its schema is not read."""
    has_new_settings = target.settings and not target.settings.is_empty
    has_recorded_settings = record.changes or not all(owner.settings.is_empty for owner in record.owners)
    if is_custom(target.manifest) and not has_new_settings and not has_recorded_settings:
        return PodSource()
    source = source_of(target.manifest, context, target.is_bundled)
    source.check_record(record.changes)
    if has_new_settings and not source.has_pods and not target.definition:
        raise PodspecError("its schema shows no field for a pod's settings; the admission role can place its pods")
    return source
