"""Gives up the ownership of restored fields, on which the next server-side apply would fail.

A write makes its sender the manager of every field that it changes, and an undo is a write too. So giving the fields
up takes a second write, which changes only `managedFields`.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any

from .._cluster.api import FIELD_MANAGER
from .._deployers.declared import Fields, union
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._record.annotation import ANNOTATION
from .._schema.shapes import fold_name


def written_fields(dry_run: Manifest) -> Fields:
    """Return the fields that a write would come to own, from its dry run, which is sent under a manager of its own."""
    for entry in dry_run["metadata"].get("managedFields") or ():
        if entry.get("manager") == FIELD_MANAGER:
            return entry.get("fieldsV1") or {}
    return {}


def restored_fields(fields: Fields, result: Any, original: Any) -> Fields:
    """Return those of the fields that hold the same value in the result as in the original."""
    result_children, original_children = _children(fields, result), _children(fields, original)
    restored = {}
    for key, subfields in fields.items():
        value, original_value = result_children.get(key), original_children.get(key)
        if value is not None and value == original_value:
            restored[key] = subfields
        elif restored_subfields := restored_fields(subfields, value, original_value):
            restored[key] = restored_subfields
    return restored


def fields_that_differ(live: Manifest, first: Manifest, second: Manifest) -> Fields:
    """Return those of the fields that we own on the live object whose values differ between two versions of it."""
    content = _our_content(live)
    return _without(content, restored_fields(content, first, second))


def fields_given_by(manifest: Manifest, field_names: Collection[str], live: Manifest) -> Fields:
    """Return those of our fields on the live object that a manifest has too, in or below a field of these names."""
    names = {f"f:{fold_name(name)}" for name in field_names}

    def given(fields: Fields, value: Any, is_named: bool) -> Fields:
        children, found = _children(fields, value), {}
        for key, subfields in fields.items():
            is_below_name = is_named or fold_name(key) in names
            if key == "." or (key in children and children[key] is not None):
                inside = given(subfields, children.get(key), is_below_name)
                if inside or (is_below_name and not subfields):
                    found[key] = inside
        return found

    return given(_our_content(live), manifest, False)


def fields_kept(live: Manifest, disowned: Fields) -> dict[int, Fields]:
    """Return what our entries in `managedFields` still own without the disowned fields, by each entry's index."""
    return {
        index: _without(entry["fieldsV1"], disowned)
        for index, entry in enumerate(live["metadata"].get("managedFields") or ())
        if _is_our_entry(entry)
    }


def _our_content(live: Manifest) -> Fields:
    """Return the fields that we own, without the object's own metadata."""
    ours: Fields = {}
    for entry in filter(_is_our_entry, live["metadata"].get("managedFields") or ()):
        ours = union(ours, entry["fieldsV1"])
    return {key: subfields for key, subfields in ours.items() if key != "f:metadata"}


def _is_our_entry(entry: dict[str, Any]) -> bool:
    """Our manager's name depends on the client library, so we know our entry by its owning the undo record."""
    owns_record = dig(entry, "fieldsV1", "f:metadata", "f:annotations", f"f:{ANNOTATION}") is not None
    return owns_record and entry.get("operation") == "Update"


def _without(fields: Fields, removed: Fields) -> Fields:
    remaining = {}
    for key, subfields in fields.items():
        if key not in removed:
            remaining[key] = subfields
        elif remaining_subfields := _without(subfields, removed[key]):
            remaining[key] = remaining_subfields
    return remaining


def _children(fields: Fields, value: Any) -> dict[str, Any]:
    """Return a mapping's values or a list's entries, under the keys that FieldsV1 has for them."""
    if isinstance(value, dict):
        return {f"f:{name}": child for name, child in value.items()}
    if not isinstance(value, list):
        return {}
    identities = {key: json.loads(key.removeprefix("k:")) for key in fields if key.startswith("k:")}
    # All the entries of one list are identified by the same fields.
    identifying_fields = list(next(iter(identities.values()), {}))

    def identity_of(entry: Any) -> tuple[str, ...]:
        return tuple(str(dig(entry, name)) for name in identifying_fields)

    entries = {identity_of(entry): entry for entry in value}
    return {key: entries.get(identity_of(identity)) for key, identity in identities.items()}
