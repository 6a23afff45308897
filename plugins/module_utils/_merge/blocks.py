"""Merges settings that have no pod yet: an operator's component blocks, or the values of one field."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from .._errors import Warn
from .._layers.directives import replacing
from .._layers.layers import LAYER, is_empty, layer_key, layer_keys, layer_mappings, read_settings
from .._layers.reader import LayerReader, snake_case
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.shapes import fold_name
from .._wording import nearest
from .._yaml import with_yaml_types
from .autopilot import stacked_choice
from .env_order import in_reference_order
from .limits import check_requests_fit
from .values import merge_value

MergeOthers = Callable[[dict[Any, Any], dict[Any, Any]], dict[Any, Any]]
_EMPTY: dict[str, Any] = {"struct": dict, "map": dict, "list": list}
_STRATEGY_KEYS = {fold_name(key): key for key in ("rollingUpdate", "maxSurge", "maxUnavailable")}


def merge_field(key: str, values: Iterable[Any], warn: Warn) -> dict[str, Any]:
    """The settings that result from values of one layer key. `env` may give `envFrom` too."""
    steps = []
    for number, value in enumerate(values, 1):
        where = Where(f"layer {number}")
        steps.append((where, read_settings(LayerReader(warn), {key: value}, where)))
    return _merged(steps, set())


def combine_blocks(blocks: Iterable[Any], merge_others: MergeOthers, warn: Warn, replace: Any = ()) -> dict[Any, Any]:
    """Layer keys go through the merge, and the rest through `merge_others`."""
    replaced = layer_keys(replace, "replace")
    steps = []
    others: dict[Any, Any] = {}
    first_keys: dict[str, Any] = {}
    given: dict[str, Any] = {}
    for number, value in enumerate(blocks, 1):
        reader = LayerReader(warn)
        for where, block in layer_mappings(reader, value, Where(f"layer {number}")):
            own, rest = {}, {}
            for key, item in block.items():
                name = layer_key(key)
                first_keys.setdefault(name, key)
                if name in LAYER.fields:
                    own[key] = given[name] = item
                elif not (name in replaced and is_empty(item) and key in others):
                    # A block given as text has untyped scalars.
                    rest[key] = item if isinstance(value, dict) else where.call(with_yaml_types, item)
                    if fold_name(name) in ("strategy", "updatestrategy"):
                        rest[key] = _respelt_strategy(rest[key])
                    elif guess := _misspelt_layer_key(name):
                        warn(
                            where.key(name).message(
                                f"not a pod setting, so it is merged as it is; did you mean {guess}?"
                            )
                        )
            steps.append((where, read_settings(reader, own, where)))
            others = merge_others(
                {key: item for key, item in others.items() if key not in replaced or key not in rest}, rest
            )
    settings = _merged(steps, replaced)
    if isinstance(given.get("containers"), dict) and "containers" in settings:
        named = settings["containers"]
        settings["containers"] = {each["name"]: {k: v for k, v in each.items() if k != "name"} for each in named}
    for name in settings:
        first_keys.setdefault(name, snake_case(name))
    return {
        key: settings.get(name, _empty(name, given.get(name))) if name in LAYER.fields else others[key]
        for name, key in first_keys.items()
    }


def _merged(steps: list[tuple[Where, dict[str, Any]]], replaced: set[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    resources = []
    for where, patch in steps:
        patch = {key: replacing(value) if key in replaced else value for key, value in patch.items()}
        if "autopilot" in patch:
            settings["autopilot"] = stacked_choice(settings.get("autopilot"), patch.pop("autopilot"))
        settings = merge_value(LAYER, settings, patch, where)
        if env := settings.get("env"):
            settings["env"] = where.key("env").call(in_reference_order, env, {each["name"] for each in env})
        resources.append((where.layer, dig(settings, "resources")))
    if "resources" in settings:
        check_requests_fit(resources, "resources")
    return settings


def _respelt_strategy(value: Any) -> Any:
    """Templates print a strategy as it is, and Kubernetes ignores the keys that operator-sdk has snake-cased."""
    if not isinstance(value, dict):
        return value
    return {_STRATEGY_KEYS.get(fold_name(str(key)), key): _respelt_strategy(item) for key, item in value.items()}


def _empty(name: str, given: Any) -> Any:
    """What a template gets for a key that no block filled."""
    make = _EMPTY.get(LAYER.fields[name].kind)
    return make() if make else given


@lru_cache(maxsize=256)
def _misspelt_layer_key(key: str) -> str | None:
    guess = nearest(fold_name(key), LAYER.spellings, cutoff=0.9)
    return guess and snake_case(LAYER.spellings[guess])
