"""Turns an object as it is and as it should be into a patch that fails if someone else writes first."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, Union

from .._deployers.declared import Fields
from .._objects.reference import Manifest
from .._record.annotation import ANNOTATION, record_text
from .field_managers import fields_kept

# One operation of a JSON patch.
Operation = dict[str, Any]
# The keys and list indexes that lead to a value.
_Location = tuple[Union[str, int], ...]

_SERVER_METADATA = ("resourceVersion", "generation", "managedFields", "uid", "creationTimestamp", "selfLink")
# The API server compares a JSON patch's text byte by byte, and spells these characters differently from Python.
_UNTESTABLE = re.compile(r"[^ -~\t\n\r]|[<>&]")


def without_server_fields(manifest: Manifest) -> Manifest:
    """Return an object without its status and without the metadata that the API server maintains."""
    return {**_content(manifest), "metadata": _client_metadata(manifest)}


def merge_patch(current: Manifest, wanted: Manifest) -> Manifest:
    """Return the JSON merge patch from `current` to `wanted`, with the object's kind and name.

    Such a patch replaces lists whole, so it is safe only under a lock.
    """
    # Annotations are removed key by key and never all at once, because others may have added some since the read.
    patch = _difference(_with_annotations_field(current), _with_annotations_field(wanted))
    names = {key: wanted["metadata"][key] for key in ("name", "namespace") if key in wanted["metadata"]}
    metadata = {**patch.get("metadata", {}), **names}
    return {**patch, "apiVersion": wanted["apiVersion"], "kind": wanted["kind"], "metadata": metadata}


def basis_of(live: Manifest) -> list[Any]:
    """Return all that a plan for this object rests on. The status and other people's annotations are no part of it."""
    return [_content(live), live["metadata"].get("labels"), live["metadata"]["uid"], record_text(live)]


def locked(patch: Manifest, live: Manifest, fields_to_disown: Fields | None = None) -> Manifest:
    """Return the merge patch with a lock that fails after any write to the object, even one to its status."""
    metadata = {**patch["metadata"], "resourceVersion": live["metadata"]["resourceVersion"]}
    kept = fields_kept(live, fields_to_disown) if fields_to_disown else {}
    if kept:
        metadata["managedFields"] = [
            {**entry, "fieldsV1": kept[index]} if index in kept else entry
            for index, entry in enumerate(live["metadata"]["managedFields"])
        ]
    return {**patch, "metadata": metadata}


def as_json_patch(
    patch: Manifest, live: Manifest, fields_to_disown: Fields | None, has_status: bool
) -> list[Operation]:
    """Return the merge patch as a JSON patch that fails only if the plan's basis has changed.

    The result is empty if no such lock is possible. `has_status` says that the kind has a status subresource. Status
    writes then leave the generation alone, so the generation can lock a value that cannot be tested directly.
    """
    new_values = list(_new_values((), live, {**patch, "metadata": _client_metadata(patch)}))
    if fields_to_disown:
        for index, fields in fields_kept(live, fields_to_disown).items():
            new_values.append((("metadata", "managedFields", index, "fieldsV1"), fields))
    written = [location for location, _value in new_values]

    tests = []
    for location in [*_basis_locations(live), *written]:
        tests += _tests(location, _value_at(live, location))
    if not all(_is_testable(_value_at(live, location)) for location in written):
        if not has_status:
            return []
        tests += _tests(("metadata", "generation"), live["metadata"].get("generation"))
    return tests + [_write_operation(location, value) for location, value in new_values]


def _content(manifest: Manifest) -> Manifest:
    return {key: value for key, value in manifest.items() if key not in ("metadata", "status")}


def _client_metadata(manifest: Manifest) -> dict[str, Any]:
    return {key: value for key, value in manifest["metadata"].items() if key not in _SERVER_METADATA}


def _with_annotations_field(manifest: Manifest) -> Manifest:
    return {**manifest, "metadata": {"annotations": {}, **manifest["metadata"]}}


def _difference(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    patch = {}
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if before != after:
            patch[key] = _difference(before, after) if isinstance(before, dict) and isinstance(after, dict) else after
    return patch


def _basis_locations(live: Manifest) -> list[_Location]:
    """Return where the object holds the values of `basis_of`."""
    locations: list[_Location] = [("metadata", "uid"), ("metadata", "labels"), *((key,) for key in _content(live))]
    if record_text(live) is not None:
        locations.append(("metadata", "annotations", ANNOTATION))
    return locations


def _new_values(location: _Location, live: Any, patch: Any) -> Iterator[tuple[_Location, Any]]:
    """Yield each place that a merge patch changes, with its new value. None removes the value."""
    if isinstance(live, dict) and isinstance(patch, dict):
        for key, value in patch.items():
            yield from _new_values((*location, key), live.get(key), value)
    elif live != patch:
        yield location, patch


def _write_operation(location: _Location, value: Any) -> Operation:
    if value is None:
        return {"op": "remove", "path": _pointer(location)}
    return {"op": "add", "path": _pointer(location), "value": value}


def _tests(location: _Location, value: Any) -> list[Operation]:
    """Return the operations that test a value, or as many of its parts as can be tested.

    A test for null passes where the field is absent.
    """
    if _is_testable(value):
        return [{"op": "test", "path": _pointer(location), "value": value}]
    if not isinstance(value, (dict, list)):
        return []
    tests = []
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        tests += _tests((*location, key), child)
    return tests


def _is_testable(value: Any) -> bool:
    return not _UNTESTABLE.search(json.dumps(value, ensure_ascii=False))


def _value_at(value: Any, location: _Location) -> Any:
    for key in location:
        value = value.get(key) if isinstance(value, dict) else value[key]
    return value


def _pointer(location: _Location) -> str:
    """Return the location as a JSON pointer."""
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in location)
