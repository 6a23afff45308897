"""A planned write to one object, which the API server has tried in a dry run."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from .._cluster.access import ClusterAccess
from .._cluster.concurrency import at_once
from .._cluster.errors import ApiError
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._predict.result import Placement
from .._record.annotation import with_record
from .._record.record import Record
from .._report.rows import Row
from .._schema.changes import Change, changes_between
from .._schema.shapes import ANY
from .._sources.source import PodSource
from .definitions import apply_definition
from .field_managers import Fields, written_fields
from .patches import locked, merge_patch, without_server_fields
from .plan import Plan, Write

T = TypeVar("T")


class Edit(NamedTuple):
    row: Row
    result: Manifest  # The object as it will be stored.
    write: Write | None = None
    changes: Sequence[Change] = ()  # To its pods.
    source: PodSource = PodSource()

    def placed(self, placements: dict[str, Placement]) -> Edit:
        return self._replace(row=self.row.placed(placements))


def as_plan(edits: Sequence[Edit]) -> Plan:
    writes = [each.write for each in edits if each.write and not each.row.problem]
    with_pods = [each.row.ref for each in edits if each.source.has_pods]
    return Plan([each.row for each in edits], writes, with_pods)


def plan_each(plan: Callable[[T], Edit], subjects: Sequence[T], manifest_of: Callable[[T], Manifest]) -> list[Edit]:
    """A problem with one object goes into its row, so that a run names them all."""
    return [
        Edit(Row.of(manifest, "failed").failed(edit), manifest) if isinstance(edit, PodspecError) else edit
        for manifest, edit in zip(map(manifest_of, subjects), at_once(plan, subjects))
    ]


def plan_replacement(access: ClusterAccess, live: Manifest | None, manifest: Manifest) -> Edit:
    """For an object that is wholly ours, and so needs no record. Only others' labels and annotations stay."""
    current = without_server_fields(live or manifest)
    wanted = {**manifest, "metadata": apply_definition(current, {}, manifest)["metadata"]}
    stored = dry_run(access, live, wanted)[0]
    if live and stored == current:
        return Edit(Row.of(current, "unchanged"), current)
    row = Row.of(stored, "changed", list(changes_between(ANY, current, stored))) if live else Row.of(stored, "created")
    return Edit(row, stored, planned_write(live, wanted, stored))


def plan_release(live: Manifest, record: Record) -> Edit:
    wanted = with_record(without_server_fields(live), record._replace(fields_to_disown=None))
    return Edit(Row.of(wanted, "restored"), wanted, planned_write(live, wanted, wanted, record.fields_to_disown))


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


def dry_run(
    access: ClusterAccess, live: Manifest | None, wanted: Manifest, is_undo: bool = False
) -> tuple[Manifest, Fields]:
    """The object as it would be stored, and the fields that the write would come to own."""

    def warn(text: str) -> None:
        if not text.startswith("unknown field"):  # What the server drops gets a warning of ours, with the mend.
            access.warn(f"{ObjectRef.of(wanted)}: the API server warns: {text}")

    try:
        stored = access.reader.api.dry_run(
            merge_patch(own_content(live), wanted) if live else wanted, create=not live, warn=warn
        )
    except ApiError as error:
        # Deleted or created since the read, or in a namespace that this run creates: the write will tell.
        if error.status in (404, 409):
            return wanted, {}
        if error.status == 403 and access.check_mode and " cannot " in str(error):
            access.warn("These credentials may not write, so the API server could not check the changes")
            return wanted, {}
        if error.is_transient:
            raise ApiError(error.status, f"the API server could not check the change: {error}") from None
        mend = ". If a later edit depends on what would be undone, take that edit back first" if is_undo else ""
        raise PodspecError(f"the cluster would refuse the change: {error}{mend}") from None
    written = written_fields(stored)
    if live and stored["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"]:
        stored["metadata"] = wanted["metadata"]  # A controller's annotations since the read are no change of ours.
    return own_content(stored), written
