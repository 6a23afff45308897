"""What the planner has worked out for one object."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._deployers.deployer import Deployer
from .._findings.finding import Finding
from .._objects.reference import Manifest
from .._record.annotation import with_record
from .._record.record import Owner, Record
from .._report.rows import Action, Row
from .._schema.changes import Change, changes_between
from .._schema.shapes import ANY
from .._sources.source import PodSource
from .definitions import apply_definition
from .dry_run import dry_run
from .patches import without_server_fields
from .write import Write, planned_write


class Asked(NamedTuple):
    """What an owner has asked of an object, before the API server's defaults and admission had their say."""

    # The owner's entry in the undo record, with its settings. An owner that leaves has none.
    owner: Owner | None
    # The object without any owner's settings, and with those of all the owners.
    original: Manifest
    merged: Manifest


class Edit(NamedTuple):
    """One object's row, its write if it needs one, and what the preflight must know of it."""

    row: Row
    # The object as it will be stored.
    result: Manifest
    write: Write | None = None
    pod_changes: Sequence[Change] = ()
    source: PodSource = PodSource()
    live: Manifest | None = None
    # The edit only takes settings back.
    is_undo: bool = False
    # The wait compares the pods with this.
    asked: Asked | None = None
    # What is wrong with the manifest itself, wherever its pods would run.
    findings: Sequence[Finding] = ()
    # These are the changes that the run's settings make to the source's view, before the API server has its say.
    setting_changes: Sequence[Change] = ()
    deployer: Deployer | None = None


def replacing_edit(access: ClusterAccess, live: Manifest | None, manifest: Manifest) -> Edit:
    """Plan an object that is wholly ours, and so needs no undo record. Only others' labels and annotations stay."""
    current = without_server_fields(live or manifest)
    wanted = {**manifest, "metadata": apply_definition(current, {}, manifest)["metadata"]}
    stored = dry_run(access, live, wanted).stored
    if not live:
        return Edit(Row.of(stored, Action.CREATED), stored, planned_write(None, wanted, stored))
    if stored == current:
        return Edit(Row.of(current, Action.UNCHANGED), current)
    row = Row.of(stored, Action.CHANGED, list(changes_between(ANY, current, stored)))
    return Edit(row, stored, planned_write(live, wanted, stored))


def disowning_edit(live: Manifest, record: Record) -> Edit:
    """Plan the second write of an undo, which gives up the ownership of the restored fields."""
    wanted = with_record(without_server_fields(live), record._replace(fields_to_disown=None))
    return Edit(Row.of(wanted, Action.RESTORED), wanted, planned_write(live, wanted, wanted, record.fields_to_disown))
