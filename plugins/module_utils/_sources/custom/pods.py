"""Builds the pods that a resource's field values stand for, and finds the field values that yield given pods."""

from __future__ import annotations

from typing import Any

from ..._errors import PodspecError
from ..._layers.layers import is_empty
from ..._record.replay import redo
from ..._schema.changes import Path, changes_between, is_within, path_text
from ..._wording import abridged
from .layout import MAIN_CONTAINER, Field, Layout, Part, Pod, container_path
from .paths import value_in, with_value
from .view import Values


def pod_of(layout: Layout, part: Part, values: Values) -> Pod:
    """Return the part's pod template, as far as the resource's field values decide it."""
    contents: list[tuple[Path, Any]] = [
        *((container_path(name, "name", "initContainers"), name) for name in part.init_containers),
        *((container_path(name, "name"), name) for name in part.containers),
        *((path, values.get(field.name)) for field, path in layout.slots_of(part.name)),
    ]
    pod: Pod = {"spec": {}}
    # Short paths go first, so that a whole list of containers does not overwrite what other fields put into it.
    for path, value in sorted(contents, key=lambda content: len(content[0])):
        if value is not None:
            pod = with_value(pod, path, value)
    return pod


def values_for(layout: Layout, old_values: Values, pods: dict[str, Pod]) -> Values:
    """Return the field values that give these parts these pods, while the other parts keep the pods that they have.

    An inner part that is not in `pods` need not keep its pod, since it is meant to follow its outer part.
    """
    needed: dict[str, list[Any]] = {}
    for part in layout.parts:
        if part.outer and part.name not in pods:
            continue
        slots = layout.slots_of(part.name)
        for field, path in slots:
            value = old_values.get(field.name)
            if part.name in pods:
                value = _value_for_slot(pods[part.name], path, value, [slot_path for _field, slot_path in slots])
            needed.setdefault(field.name, []).append(None if is_empty(value) else value)
    return {
        field.name: _common_value(field, old_values.get(field.name), needed[field.name])
        for field in layout.fields
        if field.name in needed
    }


def place_text(path: Path) -> str:
    """Return a path in a pod template as a user would write it in a layer."""
    is_in_main_container = path[2:3] == ({"name": MAIN_CONTAINER},) and len(path) > 3
    return path_text(path[3:] if is_in_main_container else path[1:])


def _value_for_slot(pod: Pod, path: Path, old_value: Any, slot_paths: list[Path]) -> Any:
    """Return what the field at this slot must hold to yield the pod. `slot_paths` are all the slots of the part."""
    value = value_in(pod, path)
    if path[1:] not in (("containers",), ("initContainers",)):
        return value
    # A list of containers leaves out what other fields hold.
    for slot_path in slot_paths:
        if slot_path != path and is_within(slot_path, path):
            value = with_value(value, slot_path[2:], None)
    # A container that has only a name is one of the operator's own. It is listed only if it was listed before.
    return [container for container in value or () if list(container) != ["name"] or value_in(old_value, (container,))]


def _common_value(field: Field, old_value: Any, needed: list[Any]) -> Any:
    """Return one value that suits all the pods and containers that share a field, or raise."""
    if all(value == needed[0] for value in needed):
        return needed[0]
    if field.adds_up:
        changes = [change for value in needed for change in changes_between(field.shape, old_value or [], value or [])]
        union = redo(field.shape, old_value or [], changes)
        if all(entry in union for value in needed for entry in value or ()):
            return union
    places = abridged((f"{place_text(slot.path)} of {slot.part}" for slot in field.slots), 5)
    raise PodspecError(
        f"the resource has one field, {field.name}, for {places}, and the settings make them differ; "
        "give them all the same value, in the defaults or in each of those parts"
    )
