"""Finds out what is so after a write that failed, or that got no answer."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.concurrency import at_once
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._plan.patches import as_json_patch, basis_of, locked, without_server_fields
from .._plan.plan import Write
from .._record.annotation import record_text

STORED = "stored"
UNTOUCHED = "untouched"
STATUS_WRITTEN = "status written"  # The version has moved, but nothing that the plan rests on.
OTHER_OWNER = "other owner"  # Another run of this collection got in first.
EDITED = "edited"
UNREADABLE = "unreadable"


class ReadBack(NamedTuple):
    state: str
    write: Write | None = None  # Where the plan still stands: the write, with a fresh lock.
    problem: str = ""


def read_back(access: ClusterAccess, writes: Sequence[Write], contended: Collection[ObjectRef]) -> list[ReadBack]:
    """For the `contended`, whose status changes faster than we can write, the fresh lock is a JSON patch."""

    def look(write: Write) -> ReadBack:
        api_version, ref = write.body["apiVersion"], write.ref
        live = access.reader.get_object(ref, api_version)
        state = _state(write, live)
        if state != STATUS_WRITTEN or not live:
            return ReadBack(state, write if state == UNTOUCHED else None)
        kind = access.reader.find_kind(ref.kind, api_version)
        has_status = bool(kind and kind.has_status_subresource)
        operations = as_json_patch(write.patch, live, write.release, has_status) if ref in contended else []
        return ReadBack(state, write._replace(body=locked(write.patch, live, write.release), json_patch=operations))

    return [
        ReadBack(UNREADABLE, None, str(each)) if isinstance(each, PodspecError) else each
        for each in at_once(look, writes)
    ]


def _state(write: Write, live: Manifest | None) -> str:
    if write.verb == "delete":
        return UNTOUCHED if live and not live["metadata"].get("deletionTimestamp") else STORED
    if live is None:
        return UNTOUCHED if write.verb == "create" else EDITED
    read_record, written_record = record_text(write.before), record_text(write.after)
    # The record travels in the same request as the change. Without a new one, only the content can tell.
    if record_text(live) == written_record and (
        written_record != read_record or without_server_fields(live) == write.after
    ):
        return STORED
    if write.before and basis_of(live) == basis_of(write.before):
        is_same = live["metadata"]["resourceVersion"] == write.body["metadata"]["resourceVersion"]
        return UNTOUCHED if is_same else STATUS_WRITTEN
    return EDITED if record_text(live) == read_record else OTHER_OWNER
