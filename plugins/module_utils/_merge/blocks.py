"""Merges settings that have no pod yet: the values of one field, or the blocks of an operator's variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from .._errors import Warn
from .._layers.directives import REPLACE
from .._layers.layers import (
    LAYER,
    Layer,
    is_empty,
    layer_key,
    layer_keys,
    layer_mappings,
    read_settings,
    with_keys_replacing,
)
from .._layers.reader import LayerReader, snake_case
from .._layers.where import Where
from .._schema.shapes import fold_name
from .._wording import nearest
from .._yaml import with_yaml_types
from .amounts import with_plain_amounts, with_rules_applied
from .autopilot import stack_autopilot_keys
from .env_order import in_reference_order
from .limits import check_requests_fit
from .unpin import unpinned
from .values import merge_value

# A function that merges a later mapping over an earlier one, such as Ansible's own `combine`.
MergeOthers = Callable[[dict[Any, Any], dict[Any, Any]], dict[Any, Any]]

_STRATEGY_KEYS = {fold_name(key): key for key in ("rollingUpdate", "maxSurge", "maxUnavailable")}


def merge_field(key: str, values: Iterable[Any], warn: Warn) -> dict[str, Any]:
    """Merge several values of one layer key, and return the settings that result. `env` may also give `envFrom`."""
    layers = []
    for number, value in enumerate(values, 1):
        name = f"layer {number}"
        layers.append(Layer(name, read_settings(LayerReader(warn), {key: value}, Where(name))))
    return _merge_layers(layers)


def combine_blocks(blocks: Iterable[Any], merge_others: MergeOthers, warn: Warn, replace: Any = ()) -> dict[Any, Any]:
    """Combine blocks that mix pod settings with other keys, and return one block.

    Pod settings are merged by what they mean, and all other keys by `merge_others`. Under the keys that `replace`
    names, a later block discards what earlier blocks gave. Each key keeps the spelling in which it first appeared.
    """
    combination = _Combination(merge_others, warn, layer_keys(replace, "replace"))
    for number, value in enumerate(blocks, 1):
        reader = LayerReader(warn)
        for where, block in layer_mappings(reader, value, Where(f"layer {number}")):
            combination.add(reader, block, where, may_be_from_text=not isinstance(value, dict))
    return combination.result()


class _Combination:
    """The blocks that `combine_blocks` has read so far, split into pod settings and other keys."""

    def __init__(self, merge_others: MergeOthers, warn: Warn, replaced_keys: set[str]) -> None:
        self._merge_others = merge_others
        self._warn = warn
        self._replaced_keys = replaced_keys
        self._layers: list[Layer] = []
        self._others: dict[Any, Any] = {}
        self._first_spellings: dict[str, Any] = {}
        self._last_raw_settings: dict[str, Any] = {}

    def add(self, reader: LayerReader, block: dict[Any, Any], where: Where, may_be_from_text: bool) -> None:
        """Add one block over those before it."""
        pod_settings, others = {}, {}
        for key, value in block.items():
            name = layer_key(key)
            self._first_spellings.setdefault(name, key)
            if name in LAYER.fields:
                pod_settings[key] = value
                self._last_raw_settings[name] = value
                continue
            # An empty value means "nothing to add", so it does not replace what an earlier block gave.
            if name in self._replaced_keys and is_empty(value) and key in self._others:
                continue
            typed_value = where.call(with_yaml_types, value) if may_be_from_text else value
            others[key] = self._read_other(name, typed_value, where)
        settings = read_settings(reader, pod_settings, where)
        self._layers.append(Layer(where.layer, with_keys_replacing(settings, self._replaced_keys)))
        discarded_keys = self._replaced_keys & others.keys()
        kept = {key: value for key, value in self._others.items() if key not in discarded_keys}
        self._others = self._merge_others(kept, others)

    def result(self) -> dict[Any, Any]:
        """Return the combined block."""
        settings = _merge_layers(self._layers)
        if "containers" in settings and isinstance(self._last_raw_settings.get("containers"), dict):
            settings["containers"] = _containers_by_name(settings["containers"])
        spellings = dict(self._first_spellings)
        # The merge may give a key that no block has, as when `env` imports a whole Secret through `envFrom`.
        for name in settings:
            spellings.setdefault(name, snake_case(name))
        block = {}
        for name, key in spellings.items():
            if name in settings:
                block[key] = settings[name]
            elif name in LAYER.fields:
                block[key] = self._unfilled_setting(name)
            else:
                block[key] = self._others[key]
        return block

    def _read_other(self, name: str, value: Any, where: Where) -> Any:
        if fold_name(name) in ("strategy", "updatestrategy"):
            return _respelt_strategy(value)
        if guess := _misspelt_layer_key(name):
            self._warn(where.key(name).message(f"not a pod setting, so it is merged as it is; did you mean {guess}?"))
        return value

    def _unfilled_setting(self, name: str) -> Any:
        """Return the value for a pod setting that was left empty. A template can still loop over a list or mapping."""
        kind = LAYER.fields[name].kind
        if kind == "list":
            return []
        return {} if kind in ("struct", "map") else self._last_raw_settings.get(name)


def _merge_layers(layers: list[Layer]) -> dict[str, Any]:
    """Merge layers into each other, and not into a pod, so that the result has a layer's keys."""
    settings: dict[str, Any] = {}
    resources_history = []
    has_rules = any(any(layer.amount_rules()) for layer in layers)
    for layer in layers:
        where = Where(layer.name)
        patch = dict(layer.settings)
        if "autopilot" in patch:
            settings["autopilot"] = stack_autopilot_keys(settings.get("autopilot"), patch.pop("autopilot"))
        if layer.unpinned_keys:
            settings = _with_keys_unpinned(settings, layer)
            del patch["unpin"]
        beneath, settings = settings, merge_value(LAYER, settings, patch, where)
        if has_rules:
            settings = _with_results_of_rules(settings, beneath, where)
        if env := settings.get("env"):
            settings["env"] = where.key("env").call(in_reference_order, env, {variable["name"] for variable in env})
        resources_history.append((layer.name, settings.get("resources")))
    if "resources" in settings:
        check_requests_fit(resources_history, "resources")
    return with_plain_amounts(settings) if has_rules else settings


def _with_results_of_rules(settings: dict[str, Any], beneath: dict[str, Any], where: Where) -> dict[str, Any]:
    settings = with_rules_applied(settings, beneath, where, keeps_rules=True)
    if "spec" not in settings:
        return settings
    spec = with_rules_applied(settings["spec"], beneath.get("spec"), where.key("spec"), keeps_rules=True)
    return {**settings, "spec": spec}


def _with_keys_unpinned(settings: dict[str, Any], layer: Layer) -> dict[str, Any]:
    """Return the earlier layers' settings without the keys that this layer unpins.

    The result lists the keys in its own `unpin`, so that as a layer it does to a pod what the layers would have done.
    """
    keys, where = layer.unpinned_keys, Where(layer.name)
    earlier_keys = [] if REPLACE in layer.settings["unpin"] else settings.get("unpin", [])
    settings = {**unpinned(settings, keys, where), "unpin": list(dict.fromkeys([*earlier_keys, *keys]))}
    if "spec" in settings:
        settings["spec"] = unpinned(settings["spec"], keys, where)
    return settings


def _containers_by_name(containers: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the containers in the short form that maps each name to the container's other fields."""
    return {
        container["name"]: {key: value for key, value in container.items() if key != "name"} for container in containers
    }


def _respelt_strategy(value: Any) -> Any:
    """Return a strategy with its keys in camelCase again.

    operator-sdk turns them into snake_case, templates print a strategy as it is, and Kubernetes would ignore them.
    """
    if not isinstance(value, dict):
        return value
    return {_STRATEGY_KEYS.get(fold_name(str(key)), key): _respelt_strategy(item) for key, item in value.items()}


@lru_cache(maxsize=256)
def _misspelt_layer_key(key: str) -> str | None:
    """Return the layer key that this key is almost certainly a typo for, or None."""
    guess = nearest(fold_name(key), LAYER.spellings, cutoff=0.9)
    return snake_case(LAYER.spellings[guess]) if guess else None
