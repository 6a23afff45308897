"""From an object as it is and as it should be, to a patch that fails if someone else writes first."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from .._objects.reference import Manifest
from .._record.annotation import ANNOTATION, record_text
from .field_managers import Fields, released

Operation = dict[str, Any]

_SERVER_METADATA = ("resourceVersion", "generation", "managedFields", "uid", "creationTimestamp", "selfLink")
# The API server compares a JSON patch's text byte by byte, and spells these differently from Python.
_UNTESTABLE = re.compile(r"[^ -~\t\n\r]|[<>&]")


def without_server_fields(manifest: Manifest) -> Manifest:
    metadata = {key: value for key, value in manifest["metadata"].items() if key not in _SERVER_METADATA}
    return {**_content(manifest), "metadata": metadata}


def merge_patch(current: Manifest, wanted: Manifest) -> Manifest:
    """A JSON merge patch that names its object. Lists are complete, which is safe only under a lock."""
    # Annotations go key by key, never all at once: others' may have come since the read, which is no conflict.
    current, wanted = ({**each, "metadata": {"annotations": {}, **each["metadata"]}} for each in (current, wanted))
    patch = _difference(current, wanted)
    names = {key: wanted["metadata"][key] for key in ("name", "namespace") if key in wanted["metadata"]}
    metadata = {**patch.get("metadata", {}), **names}
    return {**patch, "apiVersion": wanted["apiVersion"], "kind": wanted["kind"], "metadata": metadata}


def basis_of(live: Manifest) -> list[Any]:
    """All that a plan rests on. The status and other people's annotations are no part of it."""
    return [_content(live), live["metadata"].get("labels"), live["metadata"]["uid"], record_text(live)]


def locked(patch: Manifest, live: Manifest, release: Fields | None = None) -> Manifest:
    """Any write to the object, one to its status too, makes this patch fail."""
    metadata = {**patch["metadata"], "resourceVersion": live["metadata"]["resourceVersion"]}
    if release and (kept := released(live, release)):
        entries = enumerate(live["metadata"]["managedFields"])
        metadata["managedFields"] = [{**each, "fieldsV1": kept[at]} if at in kept else each for at, each in entries]
    return {**patch, "metadata": metadata}


def as_json_patch(patch: Manifest, live: Manifest, release: Fields | None, has_status: bool) -> list[Operation]:
    """The same write, locked only against a change to its basis. Empty if there is no such lock.

    `has_status` says that the kind has a status subresource, whose writes leave the generation alone.
    """
    metadata = {key: value for key, value in patch["metadata"].items() if key not in _SERVER_METADATA}
    edits = list(_edits((), live, {**patch, "metadata": metadata}))
    if release:
        edits += [(("metadata", "managedFields", at, "fieldsV1"), kept) for at, kept in released(live, release).items()]
    basis: list[tuple[Any, ...]] = [("metadata", "uid"), ("metadata", "labels"), *((key,) for key in _content(live))]
    if record_text(live) is not None:
        basis.append(("metadata", "annotations", ANNOTATION))
    tests = [test for path in [*basis, *(path for path, _new in edits)] for test in _tests(path, _at(live, path))]
    if any(not _is_testable(_at(live, path)) for path, _new in edits):
        if not has_status:
            return []
        tests += _tests(("metadata", "generation"), live["metadata"].get("generation"))
    return tests + [
        {"op": "remove", "path": _pointer(path)} if new is None else {"op": "add", "path": _pointer(path), "value": new}
        for path, new in edits
    ]


def _content(manifest: Manifest) -> Manifest:
    return {key: value for key, value in manifest.items() if key not in ("metadata", "status")}


def _difference(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    patch = {}
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if before != after:
            patch[key] = _difference(before, after) if isinstance(before, dict) and isinstance(after, dict) else after
    return patch


def _edits(path: tuple[Any, ...], live: Any, patch: Any) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(live, dict) and isinstance(patch, dict):
        for key, value in patch.items():
            yield from _edits((*path, key), live.get(key), value)
    elif live != patch:
        yield path, patch


def _tests(path: tuple[Any, ...], value: Any) -> list[Operation]:
    """A test for null passes where the field is absent."""
    if _is_testable(value):
        return [{"op": "test", "path": _pointer(path), "value": value}]
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [test for key, item in parts for test in _tests((*path, key), item)]


def _is_testable(value: Any) -> bool:
    return not _UNTESTABLE.search(json.dumps(value, ensure_ascii=False))


def _at(value: Any, path: tuple[Any, ...]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else value[key]
    return value


def _pointer(path: tuple[Any, ...]) -> str:
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in path)
