"""Where one custom resource keeps its pods' settings. A schema and an operator's table both come down to a layout."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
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

TOP_PART = "spec"  # The name of the part that lies in no block.
MAIN_CONTAINER = "(main)"  # Stands for a container whose name only the operator knows.
_EMPTY: Mapping[Any, Any] = MappingProxyType({})

# Returns why the operator could not take a change to a pod, or None. It raises where going without would mislead.
Objection = Callable[[Change, Warn], "str | None"]


class Slot(NamedTuple):
    """A place in one part's pod template."""

    part: str
    path: Path


class Fallback(NamedTuple):
    """The field that the operator uses while another field is empty."""

    path: Path
    # The keys under which the fallback's value lies within the other field's value.
    under: tuple[str, ...] = ()
    # A block that hides the fallback by being there, even while the other field is empty.
    hidden_by: Path = ()
    # If another resource holds the fallback, `path` starts in this part of that resource.
    other_spec: Mapping[str, Any] | None = None


class Field(NamedTuple):
    """A field of the resource whose value the operator puts into one or more pods."""

    path: Path  # The path starts below `spec`.
    form: Form
    slots: tuple[Slot, ...]
    fallback: Fallback | None = None
    # The operator uses this value while the field is absent.
    default: Any = None
    # The operator lays the field's value over the default, instead of replacing the default.
    merges_default: bool = False
    # The field is a list in which one pod's entries do no harm to the other pods that share the field.
    adds_up: bool = False
    # The API server prunes whatever this schema has no place for.
    schema: Shape = ANY
    # Settings skip a field that the operator ignores. The layout still lists the field, so that undo can restore it.
    is_ignored: bool = False

    @property
    def name(self) -> str:
        """The field's path as text."""
        return path_text(self.path)

    @property
    def shape(self) -> Shape:
        """The shape of the pod field that this field stands for."""
        shape = TEMPLATE
        for step in self.slots[0].path:
            shape = shape.child(step) if isinstance(step, str) else shape.item
        return shape


class Part(NamedTuple):
    """One pod that the resource has settings for."""

    name: str
    # The names of the containers that the operator always makes.
    containers: Sequence[str] = ()
    init_containers: Sequence[str] = ()
    # A layer's own `resources` and `env` go to this container. If it is empty, they go where they do in any workload.
    main_container: str = ""
    # Making this absent block may start new pods, so the part is set only if `parts` names it.
    missing_block: str = ""
    # Why the part cannot be set at all.
    obstacle: str = ""
    # The name of the part around this one. This part may inherit its values, but a schema does not tell.
    outer: str = ""
    # The resource's own label selector for these pods, such as a Rollout has.
    selector: Mapping[str, Any] = _EMPTY
    merge: Callable[[Pod, Sequence[Layer], Warn], History] = apply_layers
    objection: Objection | None = None

    # The remaining fields describe the workload that the operator makes, as far as a table knows it.
    kind: str = "Deployment"
    # The word that the workload has in its name, where that is not the part's name.
    workload_name: str = ""
    labels: Mapping[str, str] = _EMPTY
    replicas: Any = 1
    runs: bool = True
    # The operator only patches these pod fields, so a value that the resource drops stays on the workload.
    patched_fields: Sequence[str] = ()
    # The pods mount these claims, which may tie them to a node.
    claims: Sequence[str] = ()

    @property
    def is_set_by_default(self) -> bool:
        """Whether shared settings reach the part even if `parts` does not name it."""
        return not (self.missing_block or self.obstacle)


class Database(NamedTuple):
    """The PostgreSQL that an operator runs itself, unless a Secret points the operator to another."""

    part: str
    secret: str | None  # The name of the Secret, if the resource gives one.
    # These parts cannot be set while the database is external. The values say why.
    obstacles_if_external: Mapping[str, str] = _EMPTY


class Crash(NamedTuple):
    """A crash of the installed operator that some settings will cause, or may cause."""

    message: str
    is_certain: bool


class Layout(NamedTuple):
    """The parts of one custom resource, and the fields that hold their settings."""

    parts: Sequence[Part]
    fields: Sequence[Field]  # A field comes after its fallback.
    # By block name: what the block must hold from the moment that it is made.
    seeds: Mapping[str, dict[str, Any]] = _EMPTY
    database: Database | None = None
    unreached: Sequence[Unreached] = ()
    # Warnings for whoever changes the resource.
    caveats: Sequence[str] = ()
    # Other versions of the operator have these parts. The values say why the installed version does not.
    absent_parts: Mapping[str, str] = _EMPTY
    # Returns the crash that the operator would have if the resource asked for these pods.
    crash_on: Callable[[Sequence[Pod]], Crash | None] | None = None

    def slots_of(self, part: str) -> list[tuple[Field, Path]]:
        """Return the fields that take the part's settings, each with its path in the pod, the outer paths first."""
        pairs = [
            (field, slot.path)
            for field in self.fields
            for slot in field.slots
            if slot.part == part and not field.is_ignored
        ]
        return sorted(pairs, key=lambda pair: len(pair[1]))


def container_path(name: str, key: str, list_name: str = "containers") -> Path:
    """Return the path of a container's field within a pod template."""
    return ("spec", list_name, {"name": name}, key)
