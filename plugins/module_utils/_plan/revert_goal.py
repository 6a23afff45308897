"""The goal of a rollback: an object is as it was before this run, undo record included."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import ANNOTATION, read_record, record_text, with_record
from .._record.literals import read_literals, unsealed
from .._record.order import in_live_order
from .._record.original import find_original
from .._record.owners import with_owner
from .._record.record import Record
from .._record.replay import redo
from .._report.rows import Action, Row
from .._schema.changes import changes_between, path_key
from .._schema.shapes import Shape
from .._sources.context import Context
from .._sources.registry import source_of
from .._sources.source import PodSource
from .definitions import shape_of_manifest
from .dry_run import dry_run, own_content
from .edit import Edit, disowning_edit
from .field_managers import restored_fields
from .owner_edit import Target, owner_edit
from .patches import without_server_fields
from .write import planned_write


class RevertGoal(NamedTuple):
    """An object before this run's first write to it, and after the last. Edits that others have made since stay."""

    before: Manifest
    after: Manifest

    @property
    def ref(self) -> ObjectRef:
        """The object that goes back."""
        return ObjectRef.of(self.after)

    @property
    def api_version(self) -> str:
        """The version in which the object was written."""
        return self.after["apiVersion"]

    @property
    def definition(self) -> None:
        """A revert defines no object."""

    def edit(self, access: ClusterAccess, context: Context, live: Manifest | None) -> Edit:
        """Return the edit that takes this run's writes back."""
        if live is None or live["metadata"]["uid"] != self.before["metadata"]["uid"]:
            fate = "deleted" if live is None else "deleted and made anew"
            note = f"it has been {fate} since this run wrote it, so the rollback leaves it"
            return Edit(Row(self.ref, self.api_version, Action.UNCHANGED, note=note), result={})
        record = read_record(live)
        if record.fields_to_disown:
            return disowning_edit(live, record)
        if record_text(live) in (record_text(self.after), record_text(self.before)):
            return self._revert_whole(access, source_of(live, context), live)._replace(live=live)
        # The wait after a rollback asks only that the run's own changes are gone.
        return self._revert_own_entry(access, context, live)._replace(live=live, asked=None)

    def _revert_whole(self, access: ClusterAccess, source: PodSource, live: Manifest) -> Edit:
        """Take back the run's changes, and put the earlier undo record back as it was."""
        current = own_content(live)
        versions = [own_content(self.before), own_content(self.after), current]
        # The pods go back by what their fields mean, and then whatever else a definition has changed.
        pods = _taken_back(source.shape, *map(source.get, versions))
        wanted = _taken_back(shape_of_manifest(current), *(source.put(version, pods) for version in versions))
        if wanted == current and record_text(live) == record_text(self.before):
            return Edit(Row.of(current, Action.UNCHANGED), current)
        stored, owned_fields = dry_run(access, live, wanted, is_undo=True)
        earlier_record = read_record(self.before)
        to_disown = {}
        if not any(owner.definition_outline for owner in (*earlier_record.owners, *read_record(live).owners)):
            original = source.put(stored, find_original(source.shape, source.get(stored), earlier_record).value)
            to_disown = restored_fields(owned_fields, stored, original)

        def with_earlier_record(manifest: Manifest) -> Manifest:
            if to_disown:
                return with_record(manifest, earlier_record._replace(fields_to_disown=to_disown))
            return _with_record_text(manifest, record_text(self.before))

        stored = with_earlier_record(stored)
        write = planned_write(live, with_earlier_record(wanted), stored)._replace(needs_second_write=bool(to_disown))
        return Edit(Row.of(stored, Action.RESTORED), stored, write, source=source)

    def _revert_own_entry(self, access: ClusterAccess, context: Context, live: Manifest) -> Edit:
        """Take back only this run's entry of the undo record, because another owner has written since."""
        before, after = (_open_record(access, version).owners for version in (self.before, self.after))
        changed = [owner for owner in (*before, *after) if owner not in before or owner not in after]
        has_more_than_settings = any(owner.definition_outline or owner.replayed_changes for owner in changed)
        if len({owner.key for owner in changed}) != 1 or has_more_than_settings:
            raise PodspecError("another owner has written to it since, and the two changes cannot be told apart")
        owner = changed[0]
        earlier_entry = owner if owner in before else None
        live_owners = list(_open_record(access, live).owners)
        if with_owner(live_owners, owner, earlier_entry) == live_owners:
            return Edit(Row.of(live, Action.UNCHANGED), without_server_fields(live))
        return owner_edit(access, context, owner, Target(live, None, earlier_entry and earlier_entry.settings))


def _open_record(access: ClusterAccess, stored: Manifest) -> Record:
    literals = read_literals(access.reader, ObjectRef.of(stored).namespace, record_text(stored))
    return unsealed(read_record(stored), literals)


def _taken_back(shape: Shape, before: Any, after: Any, live: Any) -> Any:
    """Return `live` without the changes from `before` to `after`. What others have edited since stays."""
    record = Record(changes=list(changes_between(shape, before, after)))
    edited_additions = {path_key(change.path) for change in find_original(shape, live, record).edited_additions}
    original = find_original(shape, live, record, edited_additions)
    if live == after:
        return original.value
    return in_live_order(shape, live, redo(shape, original.value, original.undone), original.value)


def _with_record_text(manifest: Manifest, text: str | None) -> Manifest:
    if not text:
        return manifest
    annotations = {**manifest["metadata"].get("annotations", {}), ANNOTATION: text}
    return {**manifest, "metadata": {**manifest["metadata"], "annotations": annotations}}
