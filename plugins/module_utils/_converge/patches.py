"""From an object as it is and as it should be, to a patch that fails if someone else writes first."""

from __future__ import annotations

from typing import Any

from .._objects.reference import Manifest

_SERVER_METADATA = ("resourceVersion", "generation", "managedFields", "uid", "creationTimestamp", "selfLink")


def without_server_fields(manifest: Manifest) -> Manifest:
    metadata = {key: value for key, value in manifest["metadata"].items() if key not in _SERVER_METADATA}
    return {**{key: value for key, value in manifest.items() if key != "status"}, "metadata": metadata}


def locked_patch(live: Manifest, wanted: Manifest) -> Manifest:
    return merge_patch(without_server_fields(live), wanted, resourceVersion=live["metadata"]["resourceVersion"])


def merge_patch(current: Manifest, wanted: Manifest, **lock: str) -> Manifest:
    """A JSON merge patch that names its object. Lists are complete, which is safe only under a lock."""
    patch = _difference(current, wanted)
    names = {key: wanted["metadata"][key] for key in ("name", "namespace") if key in wanted["metadata"]}
    metadata = {**patch.get("metadata", {}), **names, **lock}
    return {**patch, "apiVersion": wanted["apiVersion"], "kind": wanted["kind"], "metadata": metadata}


def _difference(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    patch = {}
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if before != after:
            patch[key] = _difference(before, after) if isinstance(before, dict) and isinstance(after, dict) else after
    return patch
