"""Plans the way back to how objects were before this run, record included. Edits that came meanwhile stay."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._errors import PodspecError, no_warning
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import ANNOTATION, read_record, record_text, with_record
from .._record.order import in_live_order
from .._record.original import find_original
from .._record.owners import with_owner
from .._record.record import Record
from .._record.replay import redo
from .._report.rows import Row
from .._schema.changes import changes_between, path_key
from .._schema.shapes import Shape
from .._selection.selection import Target
from .._sources.context import Context
from .._sources.registry import source_of
from .definitions import shape_of_manifest
from .edits import Edit, as_plan, dry_run, own_content, plan_each, plan_release, planned_write
from .field_managers import restored_fields
from .owner_edit import plan_edit
from .patches import without_server_fields
from .plan import Plan


class Written(NamedTuple):
    before: Manifest
    after: Manifest


def plan_rollback(access: ClusterAccess, written: Sequence[Written], only: Collection[ObjectRef] | None) -> Plan:
    context = Context(access.reader)
    wanted = [each for each in written if only is None or ObjectRef.of(each.after) in only]
    edits = plan_each(partial(_plan, access, context), wanted, lambda each: each.after)
    direct = {edit.row.ref: edit.result for edit in edits if is_workload(edit.result)}
    for made in (each for edit in edits for each in edit.source.outcome(edit.result, False, no_warning, direct)):
        if made.staying:
            access.warn(f"{ObjectRef.of(made.manifest)}: {made.staying}")
    return as_plan(edits)


def _plan(access: ClusterAccess, context: Context, written: Written) -> Edit:
    before, after = written
    live = access.reader.get_object(ObjectRef.of(after), after["apiVersion"])
    if live is None:
        raise PodspecError("it has been deleted")
    former, record = read_record(before), read_record(live)
    if record.fields_to_disown:
        return plan_release(live, record)
    if record_text(live) not in (record_text(after), record_text(before)):
        return _among_other_owners(access, context, written, live)
    source, current = source_of(live, context), own_content(live)
    sides = [own_content(before), own_content(after), current]
    # The pods by what their fields mean, and then whatever else a definition has changed.
    view = _taken_back(source.shape, *map(source.get, sides))
    wanted = _taken_back(shape_of_manifest(current), *(source.put(each, view) for each in sides))
    if wanted == current and record_text(live) == record_text(before):
        return Edit(Row.of(current, "unchanged"), current)
    stored, fields = dry_run(access, live, wanted, is_undo=True)
    original = source.put(stored, find_original(source.shape, source.get(stored), former).value)
    is_defined = any(each.definition_outline for each in (*former.owners, *record.owners))
    release = {} if is_defined else restored_fields(fields, stored, original)
    wanted, stored = (
        with_record(each, former._replace(fields_to_disown=release))
        if release
        else _with_text(each, record_text(before))
        for each in (wanted, stored)
    )
    write = planned_write(live, wanted, stored)._replace(has_sequel=bool(release))
    return Edit(Row.of(stored, "restored"), stored, write, source=source)


def _taken_back(shape: Shape, before: Any, after: Any, live: Any) -> Any:
    record = Record(changes=list(changes_between(shape, before, after)))
    found = find_original(shape, live, record)
    found = find_original(shape, live, record, {path_key(each.path) for each in found.edited_additions})
    return (
        found.value
        if live == after
        else in_live_order(shape, live, redo(shape, found.value, found.undone), found.value)
    )


def _among_other_owners(access: ClusterAccess, context: Context, written: Written, live: Manifest) -> Edit:
    """Another owner has written since, so the record cannot go back as a whole. This run's entry can."""
    before, after = (read_record(each).owners for each in written)
    changed = [each for each in (*before, *after) if each not in before or each not in after]
    if len({each.key for each in changed}) != 1 or any(
        each.definition_outline or each.replayed_changes for each in changed
    ):
        raise PodspecError("another owner has written to it since, and the two changes cannot be told apart")
    who = changed[0]
    former = who if who in before else None
    if with_owner(read_record(live).owners, who, former) == list(read_record(live).owners):
        return Edit(Row.of(live, "unchanged"), without_server_fields(live))
    return plan_edit(access, context, who, Target(live, None, former and former.settings))


def _with_text(manifest: Manifest, record: str | None) -> Manifest:
    annotations = {**manifest["metadata"].get("annotations", {}), ANNOTATION: record}
    return {**manifest, "metadata": {**manifest["metadata"], "annotations": annotations}} if record else manifest
