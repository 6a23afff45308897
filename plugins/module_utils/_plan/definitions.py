"""Applies a whole manifest to a live object: what the manifest no longer holds goes, and what others added stays."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from .._deployers.declared import last_applied
from .._errors import PodspecError, no_warning
from .._layers.settings import Settings
from .._objects.kinds import KINDS, dig, is_workload
from .._objects.reference import Manifest
from .._record.record import SPELLING
from .._record.replay import undo, value_at
from .._schema.changes import ORDER, Change, changes_between, path_text, step_to
from .._schema.shapes import TEMPLATE, Shape
from .._sources.source import PodSource

# The API server adds these fields to every container.
_CONTAINER_DEFAULTS = {"imagePullPolicy", "resources", "terminationMessagePath", "terminationMessagePolicy"}


def outline(manifest: Manifest) -> dict[str, Any]:
    """Return which fields a manifest holds: the manifest with 0 for each value that does not identify an entry."""
    return _outline(shape_of_manifest(manifest), manifest)


def apply_definition(live: Manifest, former_outline: dict[str, Any] | None, manifest: Manifest) -> Manifest:
    """Return the live object with the manifest applied, given the outline of the manifest that was applied last.

    Without an outline, the manifest that `kubectl apply` or the k8s module's `apply: true` has left takes its place.
    """
    former = last_applied(live) if former_outline is None else former_outline
    applied = _three_way(shape_of_manifest(manifest), live, former, manifest)
    for name in ("strategy", "updateStrategy"):
        # The API server refuses its own defaults for a rolling update beside any other type of strategy.
        if dig(manifest, "spec", name, "type") in ("Recreate", "OnDelete"):
            applied["spec"][name] = manifest["spec"][name]
    return applied


def added_by(source: PodSource, manifest: Manifest, settings: Settings) -> list[Change]:
    """Return what the settings add to a manifest. A definition owns that too, even if the live object had it first."""
    try:
        merged = source.merge(manifest, settings, no_warning)
    except PodspecError:
        # Either the settings need something that only the live object has, or the real merge will refuse them.
        return []
    return [
        change
        for change in changes_between(source.shape, source.get(manifest), source.get(merged))
        if change.before is None and change.path[0] != SPELLING and change.path[-1] != ORDER
    ]


def without_added(source: PodSource, live: Manifest, added: Sequence[Change]) -> Manifest:
    """Return the live object without these additions. A container that has more than we would give it stays."""
    view = source.get(live)

    def is_someone_elses_container(change: Change) -> bool:
        is_container = change.path[-2:-1] in (("containers",), ("initContainers",))
        container = value_at(source.shape, view, change.path) if is_container else None
        return bool(container and container.keys() - change.after.keys() - _CONTAINER_DEFAULTS)

    ours = [change for change in added if not is_someone_elses_container(change)]
    return source.put(live, undo(source.shape, view, ours))


def as_stored(manifest: Manifest) -> Manifest:
    """Return the manifest with a Secret's `stringData` moved into `data`.

    The API server never stores `stringData`, so a key that leaves it could not be removed otherwise.
    """
    texts = manifest.get("stringData")
    has_texts = isinstance(texts, dict) and all(isinstance(text, str) for text in texts.values())
    if manifest["kind"] != "Secret" or not has_texts:
        return manifest
    stored = dict(manifest)
    encoded = {key: b64encode(text.encode()).decode() for key, text in stored.pop("stringData").items()}
    return {**stored, "data": {**(manifest.get("data") or {}), **encoded}}


def unknown_fields(sent: Manifest, stored: Manifest) -> list[str]:
    """Return the paths of the fields that the API server dropped, as it does with a misspelt one."""
    return [
        path_text(change.path)
        for change in changes_between(shape_of_manifest(sent), sent, stored)
        if change.before and change.after is None
    ]


def shape_of_manifest(manifest: Manifest) -> Shape:
    """Return the shape of a whole object, as far as it is known: its metadata, its data and its pod template."""
    shape = Shape("struct")
    if is_workload(manifest):
        shape = TEMPLATE
        for key in reversed(KINDS[manifest["kind"]].template_path):
            shape = Shape("struct", fields={key: shape})
    return Shape("struct", fields={**shape.fields, "metadata": TEMPLATE.fields["metadata"], "data": Shape("map")})


def _outline(shape: Shape, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _outline(shape.child(key), child) for key, child in value.items() if child is not None}
    if shape.is_keyed_list(value):
        return [{**_outline(shape.item, entry), **step_to(shape, entry)} for entry in value]
    return 0


def _three_way(shape: Shape, live: Any, former: Any, wanted: Any) -> Any:
    """Return `wanted`, plus whatever `live` holds that the former manifest did not put there."""
    if isinstance(wanted, dict):
        present = {key: child for key, child in wanted.items() if child is not None}
        return _three_way_mapping(shape, _as_mapping(live), _as_mapping(former), present)
    if shape.is_keyed_list(wanted) and shape.is_keyed_list(live):
        return _three_way_list(shape, live, former, wanted)
    return wanted


def _three_way_list(shape: Shape, live: list[Any], former: Any, wanted: list[Any]) -> list[Any]:
    """Keep someone else's entry behind its neighbour, because the order of init containers and variables matters."""
    live_entries, former_entries = shape.by_identity(live), shape.by_identity(former)
    identities = [shape.identity(entry) for entry in wanted]
    # The key None stands for the start of the list.
    others_behind: dict[Any, list[Any]] = {identity: [] for identity in (None, *identities)}
    neighbour = None
    for identity, entry in live_entries.items():
        if identity in others_behind:
            neighbour = identity
        elif identity not in former_entries:
            others_behind[neighbour].append(entry)
    entries = others_behind[None]
    for identity, entry in zip(identities, wanted):
        entries.append(_three_way(shape.item, live_entries.get(identity), former_entries.get(identity), entry))
        entries += others_behind.pop(identity, ())
    return entries


def _three_way_mapping(
    shape: Shape, live: dict[str, Any], former: dict[str, Any], wanted: dict[str, Any]
) -> dict[str, Any]:
    replaced_keys = set(former)
    if shape.one_of & wanted.keys():
        replaced_keys |= shape.one_of
    mapping = {key: child for key, child in live.items() if key not in replaced_keys}
    dropped_keys = (former.keys() & live.keys()) - wanted.keys() - shape.one_of
    for key in dropped_keys:
        if _can_be_shared(shape.child(key)):
            nothing = type(live[key])()
            if added_by_others := _three_way(shape.child(key), live[key], former[key], nothing):
                mapping[key] = added_by_others
    for key, child in wanted.items():
        mapping[key] = _three_way(shape.child(key), live.get(key), former.get(key), child)
    return mapping


def _can_be_shared(shape: Shape) -> bool:
    """Return whether a value is still valid when only the parts that others have added to it are left."""
    return bool(shape.keys) or (shape.kind in ("map", "struct") and not (shape.required or shape.one_of))


def _as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
