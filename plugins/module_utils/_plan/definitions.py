"""Applies a whole manifest to a live object: what it no longer holds goes, and what others added stays."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .._errors import PodspecError, no_warning
from .._layers.settings import Settings
from .._objects.kinds import KINDS, dig, is_workload
from .._record.record import SPELLING
from .._record.replay import undo, value_at
from .._schema.changes import ORDER, Change, changes_between, path_text, step_to
from .._schema.shapes import TEMPLATE, Shape
from .._sources.source import PodSource

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_CONTAINER_DEFAULTS = ("imagePullPolicy", "resources", "terminationMessagePath", "terminationMessagePolicy")


def outline(manifest: dict[str, Any]) -> dict[str, Any]:
    """Which fields a manifest holds, without their values."""
    return _outline(shape_of_manifest(manifest), manifest)


def apply_definition(live: dict[str, Any], former: dict[str, Any] | None, manifest: dict[str, Any]) -> dict[str, Any]:
    """`former` is the outline of the manifest that was applied last."""
    if former is None:  # An operator that used `apply: true` until now has left its last manifest.
        with suppress(ValueError):
            former = json.loads(dig(live, "metadata", "annotations", LAST_APPLIED) or "{}")
    applied = _three_way(shape_of_manifest(manifest), live, former, manifest)
    for name in ("strategy", "updateStrategy"):
        # The server's default for a rolling update is refused beside any other type.
        if dig(manifest, "spec", name, "type") in ("Recreate", "OnDelete"):
            applied["spec"][name] = manifest["spec"][name]
    return applied


def added_by(source: PodSource, manifest: dict[str, Any], settings: Settings) -> list[Change]:
    """What its settings add to a manifest. A definition owns that too, even if the live object had it first."""
    try:
        merged = source.merge(manifest, settings, no_warning)
    except PodspecError:  # They need something that only the live object has, or the real merge will refuse them.
        return []
    changes = changes_between(source.shape, source.get(manifest), source.get(merged))
    return [each for each in changes if each.before is None and each.path[0] != SPELLING and each.path[-1] != ORDER]


def without_added(source: PodSource, live: dict[str, Any], added: Sequence[Change]) -> dict[str, Any]:
    view = source.get(live)

    def is_someone_elses_container(change: Change) -> bool:
        is_container = change.path[-2:-1] in (("containers",), ("initContainers",))
        found = value_at(source.shape, view, change.path) if is_container else None
        return bool(found and found.keys() - change.after.keys() - set(_CONTAINER_DEFAULTS))

    return source.put(live, undo(source.shape, view, [each for each in added if not is_someone_elses_container(each)]))


def as_stored(manifest: dict[str, Any]) -> dict[str, Any]:
    """A Secret's `stringData` is never stored, so a key that leaves it could not be removed."""
    texts = manifest.get("stringData")
    if (
        manifest["kind"] != "Secret"
        or not isinstance(texts, dict)
        or not all(isinstance(each, str) for each in texts.values())
    ):
        return manifest
    data = {**(manifest.get("data") or {}), **{key: b64encode(text.encode()).decode() for key, text in texts.items()}}
    return {**{key: value for key, value in manifest.items() if key != "stringData"}, "data": data}


def unknown_fields(sent: dict[str, Any], stored: dict[str, Any]) -> list[str]:
    """The API server drops a misspelt field with no more than a warning, which nobody would see."""
    return [
        path_text(each.path)
        for each in changes_between(shape_of_manifest(sent), sent, stored)
        if each.before and each.after is None
    ]


def shape_of_manifest(manifest: dict[str, Any]) -> Shape:
    shape = Shape("struct")
    if is_workload(manifest):
        shape = TEMPLATE
        for key in reversed(KINDS[manifest["kind"]].template_path):
            shape = Shape("struct", fields={key: shape})
    return Shape("struct", fields={**shape.fields, "metadata": TEMPLATE.fields["metadata"], "data": Shape("map")})


def _outline(shape: Shape, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _outline(shape.child(key), item) for key, item in value.items() if item is not None}
    if shape.is_keyed_list(value):
        return [{**_outline(shape.item, entry), **step_to(shape, entry)} for entry in value]
    return 0


def _three_way(shape: Shape, live: Any, former: Any, wanted: Any) -> Any:
    if isinstance(wanted, dict):
        live, former = (each if isinstance(each, dict) else {} for each in (live, former))
        return _mapping(shape, live, former, {key: item for key, item in wanted.items() if item is not None})
    if not shape.is_keyed_list(wanted) or not shape.is_keyed_list(live):
        return wanted
    live_by, former_by = shape.by_identity(live), shape.by_identity(former)
    identities = list(map(shape.identity, wanted))
    # Someone else's entry stays behind its neighbour: the order of init containers and variables has a meaning.
    behind: dict[Any, list[Any]] = {key: [] for key in (None, *identities)}
    neighbour = None
    for key, entry in live_by.items():
        if key in behind:
            neighbour = key
        elif key not in former_by:
            behind[neighbour].append(entry)
    result = behind[None]
    for key, entry in zip(identities, wanted):
        result += [_three_way(shape.item, live_by.get(key), former_by.get(key), entry), *behind.pop(key, ())]
    return result


def _mapping(shape: Shape, live: dict[str, Any], former: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    gone = {*former, *(shape.one_of if shape.one_of & wanted.keys() else ())}
    result = {key: item for key, item in live.items() if key not in gone}
    for key in former.keys() & live.keys() - wanted.keys() - shape.one_of:
        child = shape.child(key)
        is_shared = child.keys or (child.kind in ("map", "struct") and not (child.required or child.one_of))
        if is_shared and (others := _three_way(child, live[key], former[key], type(live[key])())):
            result[key] = others
    for key, item in wanted.items():
        result[key] = _three_way(shape.child(key), live.get(key), former.get(key), item)
    return result
