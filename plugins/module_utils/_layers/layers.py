"""A layer: its keys, and where each one goes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._limits import MAX_DEPTH, TOO_DEEP
from .._schema.shapes import CONTAINER, PATCH, POD_SPEC, TEMPLATE, Shape, fold_name, shape_of
from .._wording import suggestion, type_name
from .autopilot_key import AUTOPILOT
from .directives import replacing
from .reader import BLANK, LayerReader, snake_case
from .where import Where

METADATA_KEYS = ("labels", "annotations")
MAIN_CONTAINER_KEYS = ("resources", "env", "envFrom", "volumeMounts")
CONTAINER_LISTS = ("initContainers", "containers")

LAYER = Shape(
    "struct",
    "Layer",
    fields={
        **POD_SPEC.fields,
        **{key: TEMPLATE.fields["metadata"].fields[key] for key in METADATA_KEYS},
        **{key: CONTAINER.fields[key] for key in MAIN_CONTAINER_KEYS},
        **TEMPLATE.fields,
        "autopilot": AUTOPILOT,
        **dict.fromkeys(("container", "apiVersion", "kind"), shape_of("string")),
    },
)


class Layer(NamedTuple):
    """`settings` is a patch in the shape of LAYER: read, typed and spelt as Kubernetes does."""

    name: str
    settings: dict[str, Any]

    @property
    def pod_patches(self) -> list[dict[str, Any]]:
        """Patches for the pod template, apart from its containers: the fragment, then the layer's own keys."""
        own = {key: value for key, value in self.settings.items() if key not in MAIN_CONTAINER_KEYS}
        own_metadata = {key: own[key] for key in METADATA_KEYS if key in own}
        own_spec = {key: value for key, value in own.items() if key in POD_SPEC.fields}
        parts = [("metadata", own.get("metadata")), ("metadata", own_metadata)]
        for spec in (own.get("spec", {}), own_spec):
            parts.append(
                ("spec", {key: value for key, value in spec.items() if not (key in CONTAINER_LISTS and value)})
            )
        return [{part: patch} for part, patch in parts if patch]

    @property
    def main_container_patch(self) -> dict[str, Any]:
        return {key: self.settings[key] for key in MAIN_CONTAINER_KEYS if key in self.settings}

    def container_entries(self, list_name: str) -> list[dict[str, Any]]:
        return [*(self.settings.get("spec", {}).get(list_name) or ()), *self.settings.get(list_name, ())]


def read_layers(value: Any, name: str, warn: Warn, ignore: Any = (), replace: Any = ()) -> list[Layer]:
    """The layers in a mapping, a text or a list of them. `ignore` and `replace` name layer keys."""
    reader, ignored, replaced = LayerReader(warn), layer_keys(ignore, "ignore"), layer_keys(replace, "replace")
    if key := min(replaced - LAYER.fields.keys(), default=None):
        raise PodspecError(f"replace: {key!r} is not a layer key; {suggestion(key, map(snake_case, LAYER.fields))}")
    layers = []
    for where, mapping in layer_mappings(reader, value, Where(name)):
        wanted = {key: item for key, item in mapping.items() if layer_key(key) not in ignored}
        settings = read_settings(reader, wanted, where)
        layers.append(
            Layer(where.layer, {key: replacing(item) if key in replaced else item for key, item in settings.items()})
        )
    return [layer for layer in layers if layer.settings]


def read_numbered_layers(values: Iterable[Any], warn: Warn, ignore: Any = (), replace: Any = ()) -> list[Layer]:
    """A filter's arguments."""
    return [
        layer
        for number, value in enumerate(values, 1)
        for layer in read_layers(value, f"layer {number}", warn, ignore, replace)
    ]


def layer_mappings(
    reader: LayerReader, value: Any, where: Where, depth: int = 0
) -> Iterator[tuple[Where, dict[Any, Any]]]:
    if depth > MAX_DEPTH:
        raise Where(where.layer.partition("[")[0]).error(f"the list of layers {TOO_DEEP}")
    reader.spend(1, where)
    value = reader.parsed(value, where)
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from layer_mappings(reader, item, Where(f"{where.layer}[{index}]"), depth + 1)
    elif isinstance(value, dict):
        yield where, value
    elif value is not None and value is not BLANK:
        raise where.error(f"expected a mapping such as {{node_selector: {{pool: a}}}}, got {type_name(value)}")


def read_settings(reader: LayerReader, mapping: dict[Any, Any], where: Where) -> dict[str, Any]:
    """At the top of a layer, every kind of emptiness means "nothing to add"."""
    given = {key: value for key, value in mapping.items() if not (is_empty(value) and layer_key(key) in LAYER.fields)}
    settings = {key: value for key, value in reader.read(LAYER, given, where).items() if not is_empty(value)}
    for place, patch in ((where, settings), (where.key("spec"), settings.get("spec", {}))):
        if PATCH in patch:
            raise place.error("$patch here would discard the whole pod; put it inside the field that it is for")
    return settings


def is_empty(value: Any) -> bool:
    return (
        value is None
        or (isinstance(value, (dict, list)) and not value)
        or (isinstance(value, str) and not value.strip())
    )


def layer_key(key: Any) -> str:
    """A layer key as Kubernetes spells it; any other key as it is."""
    return LAYER.spellings.get(fold_name(str(key)), str(key))


def layer_keys(names: Any, option: str) -> set[str]:
    names = names.replace(",", " ").split() if isinstance(names, str) else names or ()
    if not isinstance(names, (list, tuple)) or not all(isinstance(name, str) for name in names):
        raise PodspecError(f"{option}: expected a list of keys, such as [node_selector, tolerations]")
    return {layer_key(name) for name in names}
