"""Has the API server try a write without storing it."""

from __future__ import annotations

from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.errors import ApiError
from .._deployers.declared import Fields
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import with_record
from .._record.record import Record
from .field_managers import written_fields
from .patches import merge_patch, without_server_fields


class DryRun(NamedTuple):
    """The object as it would be stored, and the fields that the write would come to own."""

    stored: Manifest
    owned_fields: Fields


def own_content(manifest: Manifest) -> Manifest:
    """Return an object without its status, the API server's metadata and the undo record."""
    return with_record(without_server_fields(manifest), Record())


def dry_run(access: ClusterAccess, live: Manifest | None, wanted: Manifest, is_undo: bool = False) -> DryRun:
    """Try the write that turns `live` into `wanted`, and raise if the cluster would refuse it."""

    def warn(text: str) -> None:
        # A field that the server drops gets a warning of ours, which has the fix.
        if not text.startswith("unknown field"):
            access.warn(f"{ObjectRef.of(wanted)}: the API server warns: {text}")

    body = merge_patch(own_content(live), wanted) if live else wanted
    try:
        stored = access.reader.api.dry_run(body, create=not live, warn=warn)
    except ApiError as error:
        # The object was deleted or created since the read, or this run creates its namespace. The write will tell.
        if error.status in (404, 409):
            return DryRun(wanted, {})
        if error.status == 403 and access.check_mode and " cannot " in str(error):
            access.warn("These credentials may not write, so the API server could not check the changes")
            return DryRun(wanted, {})
        if error.is_transient:
            raise ApiError(error.status, f"the API server could not check the change: {error}") from None
        fix = ". If a later edit depends on what would be undone, take that edit back first" if is_undo else ""
        raise PodspecError(f"the cluster would refuse the change: {error}{fix}") from None
    owned_fields = written_fields(stored)
    if live and stored["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"]:
        # Annotations that a controller has added since the read are no change of ours.
        stored["metadata"] = wanted["metadata"]
    return DryRun(own_content(stored), owned_fields)
