"""From the values of a resource's fields to the pods that they stand for, and back."""

from __future__ import annotations

from typing import Any

from ..._errors import PodspecError
from ..._layers.layers import CONTAINER_LISTS, is_empty
from ..._record.replay import redo
from ..._schema.changes import Path, changes_between, is_within, path_text
from ..._wording import abridged
from .layout import MAIN, Field, Layout, Part, Pod
from .paths import value_in, with_value
from .view import Values


def pod_of(layout: Layout, part: Part, values: Values) -> Pod:
    """The part's pod template, as far as the resource decides it."""
    pod: Pod = {"spec": {}}
    slots = [(path, values.get(field.name)) for field, path in layout.slots_of(part.name)]
    containers = [
        (("spec", list_name, {"name": name}, "name"), name)
        for list_name, names in zip(CONTAINER_LISTS, (part.init_containers, part.containers))
        for name in names
    ]
    # The lists of containers first, then the operator's own containers, then what lies inside those.
    for path, value in sorted([*containers, *slots], key=lambda pair: len(pair[0])):
        pod = pod if value is None else with_value(pod, path, value)
    return pod


def values_for(layout: Layout, before: Values, pods: dict[str, Pod]) -> Values:
    """What the fields must hold to give these parts these pods. The other parts keep the pods that they have.

    An inner part is left out of that, since following the outer one is what it is for.
    """
    wishes: dict[str, list[Any]] = {}
    for part in (each for each in layout.parts if each.name in pods or not each.outer):
        slots = layout.slots_of(part.name)
        for field, path in slots:
            value = value_in(pods[part.name], path) if part.name in pods else before.get(field.name)
            if part.name in pods and path[1:] in (("containers",), ("initContainers",)):
                inner = [each[2:] for _field, each in slots if each != path and is_within(each, path)]
                value = _listed_containers(value, before.get(field.name), inner)
            wishes.setdefault(field.name, []).append(None if is_empty(value) else value)
    wished = (field for field in layout.fields if field.name in wishes)
    return {field.name: _agreed(field, before.get(field.name), wishes[field.name]) for field in wished}


def place_text(path: Path) -> str:
    """A path in a pod template, as a layer would have it."""
    return path_text(path[3:] if path[2:3] == ({"name": MAIN},) and path[3:] else path[1:])


def _listed_containers(containers: Any, before: Any, elsewhere: list[Path]) -> list[Any]:
    """Without what other fields hold, and without the operator's containers unless there is something to add."""
    for path in elsewhere:
        containers = with_value(containers, path, None)
    return [each for each in containers or () if list(each) != ["name"] or value_in(before, (each,))]


def _agreed(field: Field, before: Any, wishes: list[Any]) -> Any:
    """One value for a field that several pods or containers share."""
    if all(wish == wishes[0] for wish in wishes):
        return wishes[0]
    if field.adds_up:
        changes = [change for wish in wishes for change in changes_between(field.shape, before or [], wish or [])]
        union = redo(field.shape, before or [], changes)
        if all(entry in union for wish in wishes for entry in wish or ()):
            return union
    places = abridged((f"{place_text(slot.path)} of {slot.part}" for slot in field.slots), 5)
    raise PodspecError(
        f"the resource has one field, {field.name}, for {places}, and the settings make them differ; "
        "give them all the same value, in the defaults or in each of those parts"
    )
