"""What a run takes back of its owner's former settings, and what it must leave or cannot find."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._cluster.reader import ClusterReader
from .._deployers.declared import surely_declared_by
from .._deployers.deployer import Deployer
from .._errors import PodspecError
from .._layers.layers import CONTAINER_LISTS
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._predict.comparison import carries, has_new_value
from .._record.document import Document
from .._record.original import holds
from .._record.record import SPELLING, Owner, Record
from .._report.diffs import field_of
from .._schema.changes import Change, path_key, path_text
from .._schema.shapes import Shape
from .._sources.source import PodSource
from .._wording import abridged

# These keys of a layer set no field themselves.
_NOT_FIELDS = ("apiVersion", "kind", "container", "name", "$patch")
_ADDED_WHOLE = ("Container", "Volume", "Probe", "ContainerPort")
_FIELDS_BEHIND_KEYS = {"unpin": ("nodeSelector", "affinity"), "autopilot": ("resources",)}


def changes_taken_back(record: Record, live: Document, result: Document, settings: Sequence[Change]) -> list[Change]:
    """Return the recorded changes that hold on the live object, that the result lacks, and that no setting replaces."""
    still_set = {path_key(change.path) for change in settings}
    return [
        change._replace(after=live.get(change.path))
        for change in record.changes
        if not change.is_bookkeeping and change.path[0] != SPELLING and path_key(change.path) not in still_set
        if holds(change, live.get(change.path)) and _is_lost(change, live, result)
    ]


def _is_lost(change: Change, live: Document, result: Document) -> bool:
    value, remaining = live.get(change.path), result.get(change.path)
    if value is None or remaining is None:
        return value != remaining
    # The result has no defaults yet in what the owners add whole, such as a sidecar.
    is_addition = change.before is None and result.shape_at(change.path).name in _ADDED_WHOLE
    return not is_addition and not has_new_value(result, change._replace(after=value))


def declared_view(source: PodSource, deployer: Deployer, live: Manifest, reader: ClusterReader) -> Document:
    """Return the source's view of what the deployer is seen to declare. It is empty if that holds no pods."""
    try:
        return Document(
            source.shape, source.get({**live, "spec": surely_declared_by(deployer, live, reader).get("spec") or {}})
        )
    except PodspecError:
        return Document(source.shape, {})


def adopted_changes(changes: Sequence[Change], declared: Document) -> list[Change]:
    """Return the changes whose value the object's deployer now declares itself."""

    def is_declared(change: Change) -> bool:
        shape, value = declared.shape_at(change.path), declared.get(change.path)
        if value is None or change.after is None:
            return False
        # A stored container, volume or probe has the API server's defaults, which a manifest may lack.
        has_all = shape.name in _ADDED_WHOLE or carries(shape, change.after, value) or "valueFrom" in str(value)
        return has_all and carries(shape, value, change.after)

    return list(filter(is_declared, changes))


def fields_named_by(owner: Owner) -> set[str]:
    """Return the fields of a pod or a container that an owner's settings speak of, as a row's `fields` names them."""
    settings = owner.settings
    layers = [*settings.layers, *(layer for layers in settings.parts.values() for layer in layers)]
    fields = {field for layer in layers for field in _fields_in(layer.settings)}
    fields.update(field_of(change) for change in owner.replayed_changes if not change.is_bookkeeping)
    return fields | {"strategy"} if settings.strategy else fields


def _fields_in(patch: dict[str, Any]) -> Iterator[str]:
    for key, value in patch.items():
        if key in ("spec", "metadata") and isinstance(value, dict):
            yield from _fields_in(value)
        elif key in CONTAINER_LISTS and isinstance(value, list):
            yield from (field for entry in value for field in list(_fields_in(entry)) or [key])
        elif key not in _NOT_FIELDS:
            yield from _FIELDS_BEHIND_KEYS.get(key, (key,))


def describe_renamed_containers(shape: Shape, record: Record, result: Any) -> list[str]:
    """Name the recorded settings whose container is gone, while another container holds their values."""
    document = Document(shape, result)
    fields_by_names: dict[tuple[str, str], list[str]] = {}
    for change in record.changes:
        position = next((index for index, step in enumerate(change.path[:-2]) if step in CONTAINER_LISTS), None)
        if position is None or change.is_bookkeeping or change.after is None:
            continue
        list_path, step, rest = change.path[: position + 1], change.path[position + 1], change.path[position + 2 :]
        if document.get((*list_path, step)) is None:
            for container in document.get(list_path) or ():
                if holds(change, document.get((*list_path, {"name": container["name"]}, *rest))):
                    fields_by_names.setdefault((dig(step, "name"), container["name"]), []).append(path_text(rest))
    return [
        f"the container {gone} is gone, and the container {present} holds what was set in {abridged(fields)}. That is "
        f"not undone; if {gone} was renamed, take it out of {present} yourself"
        for (gone, present), fields in fields_by_names.items()
    ]
