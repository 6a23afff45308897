"""Says who changed what in a workload whose new revision is in trouble, and how to go back."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from ..._cluster.errors import tolerating
from ..._cluster.ownership import Ownership
from ..._cluster.reader import ClusterReader
from ..._deployers.registry import deployer_of
from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._predict.pod_groups import SCHEDULING_FIELDS
from ..._record.annotation import ANNOTATION, read_record
from ..._report.diffs import field_of, place_text, shown_values
from ..._report.last_change import ChangedField, LastChange
from ..._report.rows import Row
from ..._schema.changes import Change, Path, changes_between, is_contained
from ..._schema.shapes import TEMPLATE
from .revision_history import KINDS_WITH_REVISIONS, Revision, revisions_to_compare

_SHOWN_OF_A_CONTAINER = ("name", "image", "resources", "ports")


def with_last_changes(rows: Sequence[Row], reader: ClusterReader) -> list[Row]:
    """Return the rows of workloads in trouble, each with its last change if its newest revision has not rolled out."""
    ownership = Ownership(reader)
    return [row._replace(last_change=_last_change(row, reader, ownership)) for row in rows]


def _last_change(row: Row, reader: ClusterReader, ownership: Ownership) -> LastChange | None:
    workload = None
    if row.ref.kind in KINDS_WITH_REVISIONS:
        with tolerating(403):
            workload = reader.get_by_listing(row.ref, row.api_version)
    if not (workload and (revisions := revisions_to_compare(workload, ownership))):
        return None
    healthy, newest = revisions
    changes = _changes(_placement_of(healthy.template), _placement_of(newest.template))
    writers = [_writer_of(workload, change) for change in changes]
    fields = []
    for change, writer in zip(changes, writers):
        before, after = shown_values(row.ref.kind, change)
        manager = "podspec.core" if _is_ours(writer) else writer.get("manager")
        values = None if change.before is None else before, None if change.after is None else after
        fields.append(ChangedField(place_text(change.path), *values, manager, writer.get("time")))
    of_spec = _changes({"spec": healthy.template["spec"]}, {"spec": newest.template["spec"]})
    other_fields = sorted(set(map(field_of, of_spec)) - set(map(field_of, changes)))
    known_writers = list(filter(None, writers))
    way_back = _way_back(workload, healthy, bool(known_writers) and all(map(_is_ours, known_writers)), reader)
    return LastChange(newest.number, healthy.number, healthy.is_known_healthy, fields, other_fields, way_back)


def _changes(before: Any, after: Any) -> list[Change]:
    return [change for change in changes_between(TEMPLATE, before, after) if not change.is_bookkeeping]


def _placement_of(template: Any) -> dict[str, Any]:
    """Return the fields of a pod template that can keep a pod from starting, which hold no secret."""
    spec = template["spec"]
    kept = {field: spec[field] for field in SCHEDULING_FIELDS if field in spec}
    for field in spec.keys() & {"containers", "initContainers"}:
        kept[field] = [{key: own[key] for key in _SHOWN_OF_A_CONTAINER if key in own} for own in spec[field]]
    kept["volumes"] = [volume for volume in spec.get("volumes") or () if "persistentVolumeClaim" in volume]
    return {"spec": kept}


def _writer_of(workload: Manifest, change: Change) -> dict[str, Any]:
    """Return the newest entry of managedFields that holds the changed field. A field that is gone has none."""
    path = ("spec", "template", *change.path)
    entries = [
        entry for entry in workload["metadata"].get("managedFields") or () if _holds(entry.get("fieldsV1"), path)
    ]
    return max(entries, key=lambda entry: entry.get("time") or "", default={})


def _holds(fields: Any, path: Path) -> bool:
    """Return whether a set in FieldsV1 holds the path, or a value that is owned as a whole and has the path in it."""
    if not fields:
        return False
    for step in path:
        if not fields:
            return True
        if isinstance(step, str):
            fields = fields.get(f"f:{step}")
        else:
            keyed = (key for key in fields if key.startswith("k:") and is_contained(step, json.loads(key[2:])))
            fields = fields.get(next(keyed, None))
        if fields is None:
            return False
    return True


def _is_ours(writer: dict[str, Any]) -> bool:
    return dig(writer, "fieldsV1", "f:metadata", "f:annotations", f"f:{ANNOTATION}") is not None


def _way_back(workload: Manifest, healthy: Revision, is_our_change: bool, reader: ClusterReader) -> str:
    metadata = workload["metadata"]
    command = (
        f"kubectl rollout undo {workload['kind'].lower()}/{metadata['name']} -n {metadata.get('namespace', 'default')} "
        f"--to-revision={healthy.number}"
    )
    if is_our_change and (owner := _last_owner(workload)):
        return f"run podspec.core.apply on it with `owner: {owner}` and `state: absent`, or else `{command}`"
    if metadata.get("ownerReferences"):
        parent = metadata["ownerReferences"][0]
        return f"take the change back in {parent['kind']} {parent['name']}, whose controller may overrule `{command}`"
    deployer = deployer_of(workload, reader)
    return f"`{command}`" + (f". If the change came from {deployer}, take it back there too" if deployer else "")


def _last_owner(workload: Manifest) -> str | None:
    try:
        owners = read_record(workload).owners
    except PodspecError:
        return None
    return max(owners, key=lambda owner: owner.time or "").name if owners else None
