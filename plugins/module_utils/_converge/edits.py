"""Plans the write to one object, and has the API server try it in a dry run."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from datetime import datetime, timezone
from typing import NamedTuple

from .._errors import PodspecError, abridged
from .._k8s.api import ApiError, at_once
from .._merge.service_account import with_service_account_alias
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .._placement.result import Placement
from .._record.annotation import read_record, with_record
from .._record.order import in_live_order
from .._record.original import earlier_revisions, recorded_changes
from .._record.owners import is_recorded, with_owner
from .._record.record import SPELLING, Owner, Record
from .._record.replay import undo
from .._report.rows import Row
from .._rollouts.stuck import may_be_stuck
from .._schema.changes import Change, changes_between, path_key
from .._schema.shapes import ANY
from .._selection.selection import Target
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .._sources.source import PodSource
from .definitions import added_by, apply_definition, as_stored, outline, unknown_fields, without_added
from .field_managers import Fields, restored_fields, union, written_fields
from .patches import locked, merge_patch, without_server_fields
from .plan import Plan, Run, Write
from .rebuild import Rebuilt, rebuild


class Edit(NamedTuple):
    row: Row
    result: Manifest  # The object as it will be stored.
    write: Write | None = None
    changes: Sequence[Change] = ()  # To its pods.
    source: PodSource = PodSource()

    def placed(self, placements: dict[str, Placement]) -> Edit:
        row = self.row._replace(placements=placements)
        refusals = dict.fromkeys(each.refusal for each in placements.values() if each.refusal)
        return self._replace(row=row.failed(" ".join(refusals)) if refusals else row)


def as_plan(edits: Sequence[Edit]) -> Plan:
    writes = [each.write for each in edits if each.write and not each.row.problem]
    with_pods = [each.row.ref for each in edits if each.source.has_pods]
    return Plan([each.row for each in edits], writes, with_pods)


def plan_each(plan: Callable[[Target], Edit], targets: Sequence[Target]) -> list[Edit]:
    """A problem with one object goes into its row, so that a run names them all."""
    return [
        Edit(Row.of(target.manifest, "failed").failed(each), target.manifest)
        if isinstance(each, PodspecError)
        else each
        for target, each in zip(targets, at_once(plan, targets))
    ]


def plan_edit(run: Run, context: Context, who: Owner, target: Target) -> Edit:
    """Gives this owner the target's settings in place of its earlier ones. Without settings, the owner leaves."""
    live, definition, settings = target.live, target.definition, target.settings
    definition = definition and own_content(as_stored(definition))
    current, record = own_content(live or definition or {}), read_record(live)
    ref, source = ObjectRef.of(current), _source_for(target, record, context)
    former = next((each for each in record.owners if each.key == who.key), who)
    own = settings and who._replace(
        settings=settings._replace(container=former.settings.container),
        manifest=outline(definition) if definition else former.manifest,
        time=datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
    )
    owners = with_owner(record.owners, who, own)
    is_unwell = bool(live and (may_be_stuck(live) if is_workload(live) else source.has_pods))
    if not own and not record.release and len(owners) == len(record.owners):
        return Edit(Row.of(current, "unchanged")._replace(may_be_stuck=is_unwell), current, source=source)

    def warn(message: str) -> None:
        run.warn(f"{ref}: {message}")

    def defined(manifest: Manifest, added: Sequence[Change] = ()) -> Manifest:
        manifest = with_service_account_alias(current, manifest)
        applied = apply_definition(manifest, former.manifest, definition) if definition else manifest
        return with_service_account_alias(manifest, without_added(source, applied, added) if added else applied)

    rebuilt = rebuild(source, current, record, owners, defined, run.warn)
    added = added_by(source, definition, own.settings) if live and definition and own else []
    if added and without_added(source, rebuilt.base, added) != rebuilt.base:
        owning = rebuild(source, current, record, owners, lambda each: defined(each, added), lambda _message: None)
        # Taking an entry over must not move it, which would restart the pods.
        view = source.get(owning.result)
        view = in_live_order(source.shape, source.get(rebuilt.result), view, view)
        rebuilt = owning._replace(result=source.put(owning.result, view))
    for message in rebuilt.warnings:
        warn(message)
    wanted = rebuilt.result
    coverage = source.coverage(rebuilt.base, own.settings, run.warn) if own and not own.settings.is_empty else None
    for message in source.caveats if coverage or wanted != current else ():
        warn(message)
    stored, written = (current, {}) if live and wanted == current else dry_run(run, live, wanted, is_undo=not own)
    if own and stored != wanted:
        source.check_stored(rebuilt.base, wanted, stored, own.settings, run.warn)
    after = _record_after(source, current, record, rebuilt, stored)
    # A definition may change what lies under a setting, which only the record shows.
    is_rebased = definition and _originals(record) != _originals(after)
    if (
        live
        and stored == current
        and not is_rebased
        and is_recorded(record, after, former, lambda: _stands_in(source, rebuilt, former, own))
    ):
        unchanged = Row.of(current, "unchanged")._replace(coverage=coverage, may_be_stuck=is_unwell)
        return plan_release(live, record) if record.release else Edit(unchanged, current, source=source)
    for message in rebuilt.notes:
        warn(message)
    if definition and (dropped := unknown_fields(wanted, stored)):
        warn(f"the cluster does not know {abridged(dropped)} and drops it; mend the manifest")
    if live and not definition and not any(each.manifest for each in (*record.owners, *after.owners)):
        after = after._replace(
            release=restored_fields(union(written, record.release or {}), stored, rebuilt.base) or None
        )

    inside = changes_between(source.shape, source.get(current if live else rebuilt.base), source.get(stored))
    changes = [change for change in inside if change.path[0] != SPELLING]  # Those are whole texts, env values and all.
    view = source.get(stored)
    outside = changes_between(ANY, source.put(current, view), stored) if live and definition else ()
    row = Row.of(stored, ("changed" if own else "restored") if live else "created", [*changes, *outside])
    write = planned_write(live, with_record(wanted, after), with_record(stored, after))
    return Edit(
        row._replace(coverage=coverage, may_be_stuck=is_unwell),
        stored,
        write._replace(has_sequel=bool(after.release)),
        changes,
        source,
    )


def plan_replacement(run: Run, live: Manifest | None, manifest: Manifest) -> Edit:
    """For an object that is wholly ours, and so needs no record. Only others' labels and annotations stay."""
    current = without_server_fields(live or manifest)
    wanted = {**manifest, "metadata": apply_definition(current, {}, manifest)["metadata"]}
    stored = dry_run(run, live, wanted)[0]
    if live and stored == current:
        return Edit(Row.of(current, "unchanged"), current)
    row = Row.of(stored, "changed", list(changes_between(ANY, current, stored))) if live else Row.of(stored, "created")
    return Edit(row, stored, planned_write(live, wanted, stored))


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
    if not changes and len(rebuilt.owners) < 2 and not any(owner.manifest for owner in rebuilt.owners):
        return Record()
    earlier = earlier_revisions(shape, source.get(current), before, rebuilt.original, changes)
    return Record(rebuilt.owners, changes, earlier)


def _originals(record: Record) -> dict[str, object]:
    values = (each for each in record.changes if each.path[0] != SPELLING and not each.is_bookkeeping)
    return {path_key(each.path): each.before for each in values if each.before}


def _stands_in(source: PodSource, rebuilt: Rebuilt, former: Owner, own: Owner | None) -> bool:
    """Whether an owner's changes from a version 1 record do all that its settings do."""
    if not own or own.manifest != former.manifest:
        return False
    if len(rebuilt.owners) == 1:
        return True
    try:
        alone = rebuild(source, rebuilt.base, Record(), [former], dict, lambda _message: None).result
        return source.merge(alone, own.settings, lambda _message: None) == alone
    except PodspecError:  # Its settings need another owner's containers.
        return False


def plan_release(live: Manifest, record: Record) -> Edit:
    wanted = with_record(without_server_fields(live), record._replace(release=None))
    return Edit(Row.of(wanted, "restored"), wanted, planned_write(live, wanted, wanted, record.release))


def planned_write(live: Manifest | None, wanted: Manifest, stored: Manifest, release: Fields | None = None) -> Write:
    if not live:
        # The module would patch an object that has come since the read. A made-up UID lets it create, and no more.
        body = {**wanted, "metadata": {**wanted["metadata"], "uid": str(uuid.uuid4())}}
        return Write("create", body, after=stored)
    patch = merge_patch(without_server_fields(live), wanted)
    body = locked(patch, live, release)
    before = without_server_fields(live)
    before["metadata"]["uid"] = live["metadata"]["uid"]
    return Write("patch", body, patch, release=release, before=before, after=stored)


def own_content(manifest: Manifest) -> Manifest:
    return with_record(without_server_fields(manifest), Record())


def dry_run(run: Run, live: Manifest | None, wanted: Manifest, is_undo: bool = False) -> tuple[Manifest, Fields]:
    """The object as it would be stored, and the fields that the write would come to own."""

    def warn(text: str) -> None:
        if not text.startswith("unknown field"):  # What the server drops gets a warning of ours, with the mend.
            run.warn(f"{ObjectRef.of(wanted)}: the API server warns: {text}")

    try:
        stored = run.api.dry_run(merge_patch(own_content(live), wanted) if live else wanted, create=not live, warn=warn)
    except ApiError as error:
        # Deleted or created since the read, or in a namespace that this run creates: the write will tell.
        if error.status in (404, 409):
            return wanted, {}
        if error.status == 403 and run.check_mode and " cannot " in str(error):
            run.warn("These credentials may not write, so the API server could not check the changes")
            return wanted, {}
        if error.is_transient:
            raise ApiError(error.status, f"the API server could not check the change: {error}") from None
        mend = ". If a later edit depends on what would be undone, take that edit back first" if is_undo else ""
        raise PodspecError(f"the cluster would refuse the change: {error}{mend}") from None
    written = written_fields(stored)
    if live and stored["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"]:
        stored["metadata"] = wanted["metadata"]  # A controller's annotations since the read are no change of ours.
    return own_content(stored), written
