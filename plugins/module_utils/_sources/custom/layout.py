"""Where one custom resource keeps its pods' settings. A schema and an operator's table both come down to this."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from types import MappingProxyType
from typing import Any, NamedTuple

from ..._errors import Warn
from ..._layers.layers import Layer
from ..._merge.stack import History, apply_layers
from ..._schema.changes import Change, Path, path_text
from ..._schema.shapes import ANY, TEMPLATE, Shape
from ..coverage import Unreached
from .forms import Form

Pod = dict[str, Any]  # A pod template.

TOP = "spec"  # The name of the part that lies in no block.
MAIN = "(main)"  # Stands for a container whose name only the operator knows.
_NONE: Mapping[Any, Any] = MappingProxyType({})


class Slot(NamedTuple):
    part: str
    path: Path  # Within the part's pod template.


class Fallback(NamedTuple):
    """The field that the operator uses while another is empty."""

    path: Path
    under: tuple[str, ...] = ()  # Where its value lies within the other field's.
    hidden_by: Path = ()  # A block that hides it by being there, even without the field.


class Field(NamedTuple):
    path: Path  # Below spec.
    form: Form
    slots: tuple[Slot, ...]  # Where the operator puts the value.
    fallback: Fallback | None = None
    default: Any = None  # What the operator uses while the field is absent.
    merges_default: bool = False  # A value lies over the default, rather than in its place.
    adds_up: bool = False  # One pod's entries do no harm in the others that share the field.
    schema: Shape = ANY  # What the API server keeps of a value.
    is_overruled: bool = False  # Another field has the last word on its slot, so settings go there.

    @property
    def name(self) -> str:
        return path_text(self.path)

    @property
    def shape(self) -> Shape:
        steps = self.slots[0].path
        return reduce(lambda shape, step: shape.child(step) if isinstance(step, str) else shape.item, steps, TEMPLATE)


class Part(NamedTuple):
    name: str
    containers: Sequence[str] = ()  # Those that the operator always makes.
    init_containers: Sequence[str] = ()
    main: str = ""  # The container that a layer's own resources and env go to. Empty: as in any workload.
    switch: str = ""  # The absent block that would switch a component on. Only naming it in `parts` sets the part.
    obstacle: str = ""  # Why it cannot be set at all.
    outer: str = ""  # A part around this one, whose values it may inherit for all that we know.
    selector: Mapping[str, Any] = _NONE  # The resource's own, as a Rollout has one.
    merge: Callable[[Pod, Sequence[Layer], Warn], History] = apply_layers
    # Why the operator could not take this change, if so. It raises where going without would mislead.
    objection: Callable[[Change, Warn], str | None] | None = None
    # What the operator makes of it, as far as that is known.
    kind: str = "Deployment"
    labels: Mapping[str, str] = _NONE
    replicas: Any = 1
    runs: bool = True
    # The pod fields that the operator patches and so never clears: a value that the resource drops stays there.
    patched_fields: Sequence[str] = ()
    claims: Sequence[str] = ()  # Those that its pods mount, which may tie them to a node.


class Database(NamedTuple):
    """An operator that runs PostgreSQL itself, unless a Secret points it to another."""

    part: str
    secret: str | None  # The one that the resource names.
    required_by: Mapping[str, str] = _NONE  # Parts that cannot be set with an external database, and why.


class Layout(NamedTuple):
    parts: Sequence[Part]
    fields: Sequence[Field]  # Each after its fallback.
    seeds: Mapping[str, dict[str, Any]] = _NONE  # By block: what it must hold from the moment that it is made.
    database: Database | None = None
    unreached: Sequence[Unreached] = ()
    caveats: Sequence[str] = ()  # What whoever changes the resource should know.

    def slots_of(self, part: str) -> list[tuple[Field, Path]]:
        """Outer ones first."""
        own = [(field, slot.path) for field in self.fields for slot in field.slots if slot.part == part]
        return sorted((pair for pair in own if not pair[0].is_overruled), key=lambda pair: len(pair[1]))


def container_path(name: str, key: str, list_name: str = "containers") -> Path:
    return ("spec", list_name, {"name": name}, key)
