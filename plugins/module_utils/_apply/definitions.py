"""Applies a whole manifest to a live object: what it no longer holds goes, and what others added stays."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from .._pod.changes import is_keyed_list, step_to
from .._pod.kinds import KINDS, dig, is_workload
from .._pod.schema import TEMPLATE, Shape

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def outline(manifest: dict[str, Any]) -> dict[str, Any]:
    """Which fields a manifest holds, without their values."""
    return _outline(_shape(manifest), manifest)


def apply_definition(live: dict[str, Any], former: dict[str, Any] | None, manifest: dict[str, Any]) -> dict[str, Any]:
    """`former` is the outline of the manifest that was applied last."""
    if former is None:  # An operator that used `apply: true` until now has left its last manifest.
        with suppress(ValueError):
            former = json.loads(dig(live, "metadata", "annotations", LAST_APPLIED) or "{}")
    applied = _three_way(_shape(manifest), live, former, manifest)
    for name in ("strategy", "updateStrategy"):
        # The server's default for a rolling update is refused beside any other type.
        if dig(manifest, "spec", name, "type") in ("Recreate", "OnDelete"):
            applied["spec"][name] = manifest["spec"][name]
    return applied


def _shape(manifest: dict[str, Any]) -> Shape:
    shape = Shape("struct")
    if is_workload(manifest):
        shape = TEMPLATE
        for key in reversed(KINDS[manifest["kind"]].template_path):
            shape = Shape("struct", fields={key: shape})
    return Shape("struct", fields={**shape.fields, "metadata": TEMPLATE.fields["metadata"]})


def _outline(shape: Shape, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _outline(shape.child(key), item) for key, item in value.items() if item is not None}
    if is_keyed_list(shape, value):
        return [{**_outline(shape.item, entry), **step_to(shape, entry)} for entry in value]
    return 0


def _three_way(shape: Shape, live: Any, former: Any, wanted: Any) -> Any:
    if isinstance(wanted, dict):
        live, former = (each if isinstance(each, dict) else {} for each in (live, former))
        return _mapping(shape, live, former, {key: item for key, item in wanted.items() if item is not None})
    if not is_keyed_list(shape, wanted) or not is_keyed_list(shape, live):
        return wanted
    live_by, former_by, wanted_by = (
        {shape.identity(entry): entry for entry in each} if is_keyed_list(shape, each) else {}
        for each in (live, former, wanted)
    )
    own = [
        _three_way(shape.item, live_by.get(identity), former_by.get(identity), entry)
        for entry, identity in zip(wanted, map(shape.identity, wanted))
    ]
    return own + [
        entry for identity, entry in live_by.items() if identity not in former_by and identity not in wanted_by
    ]


def _mapping(shape: Shape, live: dict[str, Any], former: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    rivals = shape.one_of if shape.one_of & wanted.keys() else ()
    result = {key: item for key, item in live.items() if key not in former and key not in rivals}
    for key in former.keys() & live.keys() - wanted.keys():
        child = shape.child(key)
        is_shared = child.kind == "map" or child.keys or child.name == "ObjectMeta"
        if is_shared and (others := _three_way(child, live[key], former[key], type(live[key])())):
            result[key] = others
    for key, item in wanted.items():
        result[key] = _three_way(shape.child(key), live.get(key), former.get(key), item)
    return result
