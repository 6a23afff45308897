"""A component: settings, and the objects that they are for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._layers.layers import is_empty, read_layers
from .._layers.scalars import read_scalar
from .._layers.settings import Settings, read_parts
from .._layers.strategy import read_strategy
from .._layers.where import Where
from .._objects.kinds import dig
from .._objects.manifests import read_manifests
from .._objects.reference import Manifest
from .._schema.shapes import fold_name, shape_of
from .._wording import suggestion, type_name
from .._yaml import parse_documents, with_yaml_types
from .selector import SELECTOR_KEYS, Selector, read_selector

_OWN_KEYS = ("settings", "parts", "strategy", "definition", "exclude", "optional", "owned")
_CHOOSING_KEYS = ("name", "label_selector", "definition", "all")


class Component(NamedTuple):
    label: str
    settings: Settings
    selector: Selector
    exclude: Sequence[Selector] = ()
    definition: list[Manifest] | None = None
    is_optional: bool = False
    owned: str = "patch"  # For a workload that a custom resource owns: patch, skip or follow.


def read_components(value: Any, variable: str, warn: Warn, ignore: Any = (), settings: bool = True) -> list[Component]:
    """With `settings` false those are not read, so that a mistake in them cannot block an undo."""
    listed = _list_of(value, Where(variable), "components")
    return [
        _component(each, Where(f"{variable}[{index}]"), warn, ignore, settings) for index, each in enumerate(listed)
    ]


def _list_of(value: Any, where: Where, what: str) -> list[Any]:
    if isinstance(value, str):
        value = next(iter(where.call(parse_documents, value)), None)
    if not is_empty(value) and not isinstance(value, list):
        raise where.error(f"expected a list of {what}, got {type_name(value)}; start each with -")
    return value or []


def _component(given: Any, where: Where, warn: Warn, ignore: Any, has_settings: bool) -> Component:
    fields = _fields(given, (*SELECTOR_KEYS, *_OWN_KEYS), where)
    selector = read_selector(fields, where, warn)
    chosen = [key for key in _CHOOSING_KEYS if key in fields and (key != "all" or selector.is_all)]
    if len(chosen) != 1:
        hint = "; for every workload there, add all: true" if not chosen else ""
        raise where.error(
            f"give exactly one of {', '.join(_CHOOSING_KEYS)}; got {' and '.join(chosen) or 'none'}{hint}"
        )
    for key in ("on_nodes", "namespace_selector"):
        if key in fields and "definition" in fields:
            raise where.key(key).error("it searches live workloads, so it cannot go with a definition; remove it")
    settings = Settings([], {})
    if has_settings:
        settings = Settings(
            read_layers(fields.get("settings"), f"{where.layer}.settings", warn, ignore),
            read_parts(fields.get("parts"), f"{where.layer}.parts", warn, ignore),
            strategy=read_strategy(fields.get("strategy"), where.key("strategy"), warn),
        )
    owned = fields.get("owned", "follow" if selector.is_all else "patch")
    return Component(
        where.layer,
        settings,
        selector,
        _exclusions(fields.get("exclude"), where.key("exclude"), warn),
        _definition(fields["definition"], f"{where.layer}.definition", warn) if "definition" in fields else None,
        where.key("optional").call(read_scalar, shape_of("boolean"), fields.get("optional", False)),
        where.key("owned").call(read_scalar, shape_of("patch|skip|follow"), owned),
    )


def _fields(given: Any, keys: Sequence[str], where: Where) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise where.error(f"expected a mapping such as {{name: web}}, got {type_name(given)}")
    spellings = {fold_name(key): key for key in keys}
    for key in given:
        if fold_name(str(key)) not in spellings:
            hint = " (pod fields go in settings)" if "settings" in keys else ""
            raise where.error(f"unknown key {key!r}; {suggestion(str(key), keys)}{hint}")
        # An unset variable must not turn a move off one pool into a move of everything.
        if spellings[fold_name(key)] in ("on_nodes", "namespace_selector") and is_empty(given[key]):
            raise where.key(key).error("it is empty; give a label selector, or remove the key")
    return {spellings[fold_name(key)]: value for key, value in given.items() if not is_empty(value)}


def _exclusions(value: Any, where: Where, warn: Warn) -> list[Selector]:
    selectors = []
    for index, each in enumerate(
        _list_of([value] if value and isinstance(value, dict) else value, where, "selections")
    ):
        here = where.entry(index)
        selectors.append(read_selector(_fields(each, SELECTOR_KEYS, here), here, warn))
        if selectors[-1]._replace(is_all=False) == Selector():
            raise here.error("it would leave out everything; give a name, label_selector, kind or namespace")
    return selectors


def _definition(value: Any, label: str, warn: Warn) -> list[Manifest]:
    manifests = read_manifests(with_yaml_types(value), label, warn)
    for index, manifest in enumerate(manifests):
        for path in (("apiVersion",), ("kind",), ("metadata", "name")):
            if not dig(manifest, *path) or not isinstance(dig(manifest, *path), str):
                raise PodspecError(f"{label}: manifest {index + 1} has no {'.'.join(path)}; add it, as text")
    return manifests
