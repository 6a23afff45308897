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
_MAPPINGS_OF_ENTRIES = ("nodeSelector", "labels", "annotations", "requests", "limits")
_FIELDS_BEHIND_KEYS = {
    "unpin": ("nodeSelector", "affinity"),
    **dict.fromkeys(("autopilot", "resources"), ("requests", "limits")),
}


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
    """Return the changes that the object's deployer now declares itself.

    A manifest does not show that a field has left it. So a removal counts only beside a value that it has adopted.
    """

    def is_declared(change: Change) -> bool:
        shape, value = declared.shape_at(change.path), declared.get(change.path)
        if value is None or change.after is None:
            return False
        # A stored container, volume or probe has the API server's defaults, which a manifest may lack.
        has_all = shape.name in _ADDED_WHOLE or carries(shape, change.after, value) or "valueFrom" in str(value)
        return has_all and carries(shape, value, change.after)

    def is_dropped(change: Change) -> bool:
        return change.after is None and declared.get(change.path) is None

    adopted = list(filter(is_declared, changes))
    return [*adopted, *filter(is_dropped, changes)] if adopted else []


def unrelated_fields(former: Owner, new: Owner) -> list[str]:
    """Return the fields that an owner's new settings would drop, if those look like the work of another task.

    So they do if they leave out a whole field, and speak of no label, variable or other entry that the former ones do.
    """
    former_entries, new_entries = set(_entries_named_by(former)), set(_entries_named_by(new))
    shared_fields = {field for field, _name in former_entries} & {field for field, _name in new_entries}
    names = former_entries | new_entries
    is_related = not former_entries.isdisjoint(new_entries) or any((field, "") in names for field in shared_fields)
    return [] if is_related else sorted({field for field, _name in former_entries} - shared_fields)


def _entries_named_by(owner: Owner) -> Iterator[tuple[str, str]]:
    """Yield each field that an owner's settings speak of, with the name of an entry in it or else empty text."""
    settings = owner.settings
    for layer in settings.all_layers:
        yield from _entries_in(layer.settings)
    for change in owner.replayed_changes:
        if not change.is_bookkeeping:
            yield from ((field, "") for field in _FIELDS_BEHIND_KEYS.get(field_of(change), (field_of(change),)))
    if settings.strategy:
        yield "strategy", ""


def _entries_in(patch: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in patch.items():
        if key in ("spec", "metadata", "resources") and isinstance(value, dict) and value.keys() - {"$patch"}:
            yield from _entries_in(value)
        elif key in CONTAINER_LISTS and isinstance(value, list):
            yield from (entry for container in value for entry in list(_entries_in(container)) or [(key, "")])
        elif key in _MAPPINGS_OF_ENTRIES and isinstance(value, dict):
            yield from ((key, "" if name == "$patch" else name) for name in value)
        elif key in ("env", "tolerations") and isinstance(value, list):
            yield from ((key, str(dig(entry, "name") or dig(entry, "key") or "")) for entry in value)
        elif key not in _NOT_FIELDS:
            yield from ((field, "") for field in _FIELDS_BEHIND_KEYS.get(key, (key,)))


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
