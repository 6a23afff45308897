"""Gives up the ownership of restored fields, on which the next server-side apply would fail.

A write makes its sender the manager of every field that it changes, an undo too. So it takes a second write,
which changes no field.
"""

from __future__ import annotations

import json
from typing import Any

from .._cluster.api import FIELD_MANAGER
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._record.annotation import ANNOTATION

Fields = dict[str, Any]  # Kubernetes' FieldsV1.


def written_fields(dry_run: Manifest) -> Fields:
    """What a write would come to own: a dry run is sent under a manager of its own."""
    entries = dry_run["metadata"].get("managedFields") or ()
    return next((each.get("fieldsV1") or {} for each in entries if each.get("manager") == FIELD_MANAGER), {})


def restored_fields(fields: Fields, result: Any, original: Any) -> Fields:
    """Those of the fields that hold the original's value in the result."""
    found, sides = {}, [_children(fields, each) for each in (result, original)]
    for key, below in fields.items():
        ours, theirs = (side.get(key) for side in sides)
        if ours is not None and ours == theirs:
            found[key] = below
        elif inner := restored_fields(below, ours, theirs):
            found[key] = inner
    return found


def union(first: Fields, second: Fields) -> Fields:
    return {key: union(first.get(key, {}), second.get(key, {})) for key in {**first, **second}}


def released(live: Manifest, fields: Fields) -> dict[int, Fields]:
    """By place in managedFields, what our manager keeps. Ours is the one that wrote the record."""
    return {
        place: _without(entry["fieldsV1"], fields)
        for place, entry in enumerate(live["metadata"].get("managedFields") or ())
        if entry.get("operation") == "Update"
        and dig(entry, "fieldsV1", "f:metadata", "f:annotations", f"f:{ANNOTATION}") is not None
    }


def _without(fields: Fields, gone: Fields) -> Fields:
    rest = {key: _without(below, gone[key]) if key in gone else below for key, below in fields.items()}
    return {key: below for key, below in rest.items() if below or key not in gone}


def _children(fields: Fields, value: Any) -> dict[str, Any]:
    """A value's parts, under the keys that FieldsV1 has for them."""
    if not isinstance(value, list):
        return {f"f:{key}": item for key, item in value.items()} if isinstance(value, dict) else {}
    keys = {key: json.loads(key[2:]) for key in fields if key.startswith("k:")}
    names: dict[str, Any] = next(iter(keys.values()), {})
    entries = {tuple(str(dig(entry, name)) for name in names): entry for entry in value}
    return {key: entries.get(tuple(str(parts.get(name)) for name in names)) for key, parts in keys.items()}
