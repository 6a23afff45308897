"""Turns a version 1 record into version 2 as it is read. No other file knows what version 1 looks like."""

from __future__ import annotations

from typing import Any

from .._objects.reference import Manifest
from .record import SPELLING

# Each pair is a controller's kind and the kind to which that controller copies its annotations.
_ANNOTATION_COPIERS = {("Deployment", "ReplicaSet"), ("DeploymentConfig", "ReplicationController")}


def as_version_2(data: dict[str, Any], stored: Manifest) -> dict[str, Any]:
    """Return the version 2 data for a version 1 record that was read from the object `stored`.

    Version 1 has no settings, only each owner's changes over those of the owner before. So every owner keeps its
    changes to be replayed, and the record's own changes are all of them in a row.
    """
    owners = data["owners"]
    if not isinstance(owners, list):
        raise TypeError
    changes = [change for owner in owners for change in owner.get("changes", [])]
    if _is_copy(stored, changes):
        return {"kind": stored["kind"]}
    if stored["kind"] == "AWX":
        # Version 1 names no roles, but only the awx role could change the pods of an AWX.
        owners = [{**owner, "role": "awx"} if owner.get("changes") else owner for owner in owners]
    return {"kind": stored["kind"], "owners": owners, "changes": changes}


def _is_copy(stored: Manifest, changes: list[dict[str, Any]]) -> bool:
    """Return whether a controller has copied the record here. Version 1 does not name the kind that it belongs to."""
    references = stored["metadata"].get("ownerReferences") or ()
    if any((reference["kind"], stored["kind"]) in _ANNOTATION_COPIERS for reference in references):
        return True
    was_written_to_awx = any(change["path"][:1] == [SPELLING] for change in changes)
    return was_written_to_awx and stored["kind"] != "AWX"
