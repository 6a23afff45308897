"""Finds out what an object holds after a write that failed, or that got no answer."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.concurrency import at_once
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_terminating
from .._plan.patches import as_json_patch, basis_of, locked, without_server_fields
from .._plan.write import Verb, Write
from .._record.annotation import record_text
from .retry_rules import ObjectState


class ReadBack(NamedTuple):
    """The state of a write's object."""

    state: ObjectState
    # Where only the status has changed, this is the same write with a lock that holds now.
    relocked: Write | None = None
    # Why the object could not be read.
    problem: str = ""


def read_back(access: ClusterAccess, writes: Sequence[Write], contended: Collection[ObjectRef]) -> list[ReadBack]:
    """Read the objects of the writes. This is a query.

    The status of a `contended` object changes faster than we can write, so its new lock is a JSON patch that ignores
    the status.
    """

    def read(write: Write) -> ReadBack:
        api_version = write.body["apiVersion"]
        live = access.reader.get_object(write.ref, api_version)
        state = _state_of(write, live)
        if state is not ObjectState.STATUS_WRITTEN or not live:
            return ReadBack(state)
        relocked = write._replace(body=locked(write.patch, live, write.fields_to_disown), json_patch=())
        if write.ref in contended and (kind := access.reader.find_kind(write.ref.kind, api_version)):
            operations = as_json_patch(write.patch, live, write.fields_to_disown, kind.has_status_subresource)
            relocked = relocked._replace(json_patch=operations)
        return ReadBack(state, relocked)

    return [
        ReadBack(ObjectState.UNREADABLE, problem=str(answer)) if isinstance(answer, PodspecError) else answer
        for answer in at_once(read, writes)
    ]


def _state_of(write: Write, live: Manifest | None) -> ObjectState:
    if write.verb is Verb.DELETE:
        return ObjectState.UNTOUCHED if live and not is_terminating(live) else ObjectState.STORED
    if live is None:
        return ObjectState.UNTOUCHED if write.verb is Verb.CREATE else ObjectState.EDITED
    if _holds(write, live):
        return ObjectState.STORED
    if write.before and basis_of(live) == basis_of(write.before):
        is_same_version = live["metadata"]["resourceVersion"] == write.body["metadata"]["resourceVersion"]
        return ObjectState.UNTOUCHED if is_same_version else ObjectState.STATUS_WRITTEN
    return ObjectState.EDITED if record_text(live) == record_text(write.before) else ObjectState.OTHER_OWNER


def _holds(write: Write, live: Manifest) -> bool:
    """The undo record travels in the same request as the change. Where it stays the same, only the content can tell."""
    if record_text(live) != record_text(write.after):
        return False
    return record_text(write.after) != record_text(write.before) or without_server_fields(live) == write.after
