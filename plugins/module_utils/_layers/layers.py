"""Reads layers. A layer is one mapping of pod settings, and later layers are merged over earlier ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._limits import MAX_DEPTH, TOO_DEEP
from .._schema.shapes import CONTAINER, PATCH, POD_SPEC, TEMPLATE, Shape, fold_name, shape_of
from .._wording import suggestion, type_name
from .amount_rules import rules_in
from .autopilot_key import AUTOPILOT
from .directives import replacing
from .reader import BLANK, LayerReader, snake_case
from .where import Where

# These keys of a layer go to the pod's metadata.
METADATA_KEYS = ("labels", "annotations")
# These keys of a layer go to the pod's main container.
MAIN_CONTAINER_KEYS = ("resources", "env", "envFrom", "volumeMounts")
CONTAINER_LISTS = ("initContainers", "containers")
LISTS_WITH_RESOURCES = (*CONTAINER_LISTS, "ephemeralContainers")

# A layer takes a pod spec's fields and the keys above. It may also be a fragment of a Pod, with `metadata` and `spec`.
LAYER = Shape(
    "struct",
    "Layer",
    fields={
        **POD_SPEC.fields,
        **{key: TEMPLATE.fields["metadata"].fields[key] for key in METADATA_KEYS},
        **{key: CONTAINER.fields[key] for key in MAIN_CONTAINER_KEYS},
        **TEMPLATE.fields,
        "autopilot": AUTOPILOT,
        "unpin": shape_of("[]unpinned-key"),
        **dict.fromkeys(("container", "apiVersion", "kind"), shape_of("string")),
    },
)


class Layer(NamedTuple):
    """One layer that has been read.

    Attributes:
        name: What messages call the layer, such as `layer 2` or `workloads_defaults`.
        settings: A patch in the shape of LAYER, with Kubernetes' names and types.
    """

    name: str
    settings: dict[str, Any]

    @property
    def pod_patches(self) -> list[dict[str, Any]]:
        """Return the layer's patches for the pod template, in their order, without its entries for containers.

        The `metadata` and `spec` of a Pod fragment come first, so that the layer's top-level keys win over them.
        """
        settings = self.settings
        top_level_metadata = {key: settings[key] for key in METADATA_KEYS if key in settings}
        top_level_spec = {
            key: value for key, value in settings.items() if key in POD_SPEC.fields and key not in MAIN_CONTAINER_KEYS
        }
        patches = [
            ("metadata", settings.get("metadata")),
            ("metadata", top_level_metadata),
            ("spec", _without_container_entries(settings.get("spec", {}))),
            ("spec", _without_container_entries(top_level_spec)),
        ]
        return [{key: patch} for key, patch in patches if patch]

    @property
    def main_container_patch(self) -> dict[str, Any]:
        """Return the layer's patch for the main container."""
        return {key: self.settings[key] for key in MAIN_CONTAINER_KEYS if key in self.settings}

    @property
    def unpinned_keys(self) -> list[str]:
        """Return the node label keys that leave the pod before the layer's other settings are merged."""
        return [key for key in self.settings.get("unpin", ()) if isinstance(key, str)]

    def amount_rules(self) -> Iterator[tuple[Where, dict[str, str]]]:
        """Yield the place and the rule of each request and limit that depends on the value beneath the layer."""
        top = Where(self.name)
        for where, spec in ((top, self.settings), (top.key("spec"), self.settings.get("spec") or {})):
            holders = [(where, spec)]
            for list_name in LISTS_WITH_RESOURCES:
                holders += [
                    (where.key(list_name).entry(entry.get("name")), entry) for entry in spec.get(list_name) or ()
                ]
            for place, holder in holders:
                for side, resource, rule in rules_in(holder.get("resources")):
                    yield place.key("resources").key(side).key(resource), rule

    def container_entries(self, list_name: str) -> list[dict[str, Any]]:
        """Return the layer's entries for `containers` or `initContainers`, with those under `spec` first."""
        return [*(self.settings.get("spec", {}).get(list_name) or ()), *self.settings.get(list_name, ())]


def read_layers(value: Any, name: str, warn: Warn, ignore: Any = (), replace: Any = ()) -> list[Layer]:
    """Return the layers in a mapping, a text or a list of them, without the empty layers.

    `ignore` names the keys to skip, and `replace` the keys whose values discard what earlier layers gave.
    """
    ignored_keys, replaced_keys = layer_keys(ignore, "ignore"), layer_keys(replace, "replace")
    unknown_key = min(replaced_keys - LAYER.fields.keys(), default=None)
    if unknown_key:
        hint = suggestion(unknown_key, map(snake_case, LAYER.fields))
        raise PodspecError(f"replace: {unknown_key!r} is not a layer key; {hint}")
    reader = LayerReader(warn)
    layers = []
    for where, mapping in layer_mappings(reader, value, Where(name)):
        kept = {key: item for key, item in mapping.items() if layer_key(key) not in ignored_keys}
        settings = with_keys_replacing(read_settings(reader, kept, where), replaced_keys)
        if settings:
            layers.append(Layer(where.layer, settings))
    return layers


def read_numbered_layers(values: Iterable[Any], warn: Warn, ignore: Any = (), replace: Any = ()) -> list[Layer]:
    """Return the layers in a filter's arguments, which messages call `layer 1`, `layer 2` and so on."""
    layers = []
    for number, value in enumerate(values, 1):
        layers += read_layers(value, f"layer {number}", warn, ignore, replace)
    return layers


def layer_mappings(
    reader: LayerReader, value: Any, where: Where, depth: int = 0
) -> Iterator[tuple[Where, dict[Any, Any]]]:
    """Yield the place and the unread mapping of each layer in a mapping, a text or nested lists of them."""
    if depth > MAX_DEPTH:
        outermost_name = where.layer.partition("[")[0]
        raise Where(outermost_name).error(f"the list of layers {TOO_DEEP}")
    reader.count_size(1, where)
    value = reader.parsed(value, where)
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from layer_mappings(reader, item, Where(f"{where.layer}[{index}]"), depth + 1)
    elif isinstance(value, dict):
        yield where, value
    elif value is not None and value is not BLANK:
        raise where.error(f"expected a mapping such as {{node_selector: {{pool: a}}}}, got {type_name(value)}")


def read_settings(reader: LayerReader, mapping: dict[Any, Any], where: Where) -> dict[str, Any]:
    """Return the patch for one layer's mapping. At the top of a layer, any empty value means "nothing to add"."""
    # An unknown key stays even if its value is empty, so that the reader reports the typo.
    filled = {key: value for key, value in mapping.items() if not (is_empty(value) and layer_key(key) in LAYER.fields)}
    settings = {key: value for key, value in reader.read(LAYER, filled, where).items() if not is_empty(value)}
    for place, patch in ((where, settings), (where.key("spec"), settings.get("spec", {}))):
        if PATCH in patch:
            raise place.error("$patch here would discard the whole pod; put it inside the field that it is for")
    return settings


def with_keys_replacing(settings: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """Return the settings with a directive under each of these keys, to discard what earlier layers gave."""
    return {key: replacing(value) if key in keys else value for key, value in settings.items()}


def is_empty(value: Any) -> bool:
    """Return whether the value is null, an empty mapping, an empty list or blank text."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, (dict, list)) and not value)


def layer_key(key: Any) -> str:
    """Return a layer key as Kubernetes spells it, and any other key as it is."""
    return LAYER.spellings.get(fold_name(str(key)), str(key))


def layer_keys(names: Any, option: str) -> set[str]:
    """Return the keys that an option such as `ignore` names, as a list or as text, in Kubernetes' spelling."""
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    if not names:
        return set()
    if not isinstance(names, (list, tuple)) or not all(isinstance(name, str) for name in names):
        raise PodspecError(f"{option}: expected a list of keys, such as [node_selector, tolerations]")
    return {layer_key(name) for name in names}


def _without_container_entries(spec: dict[str, Any]) -> dict[str, Any]:
    """Return a pod spec's patch without its lists of containers. A null, which removes a whole list, stays."""
    return {key: value for key, value in spec.items() if key not in CONTAINER_LISTS or not value}
