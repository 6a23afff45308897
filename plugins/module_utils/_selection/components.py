"""Reads the option `components`. A component holds settings, and says which objects they are for."""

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
from .._text_enum import TextEnum
from .._wording import suggestion, type_name
from .._yaml import parse_documents, with_yaml_types
from .selector import SELECTOR_KEYS, Selector, read_selector

COMPONENT_KEYS = (*SELECTOR_KEYS, "settings", "parts", "strategy", "definition", "exclude", "optional", "owned")
EXCLUSION_KEYS = (*SELECTOR_KEYS, "optional")
CHOOSING_KEYS = ("name", "label_selector", "definition", "all")
# Without any other key a component may select more, so an unset variable must not pass for leaving that key out.
_MAY_BE_EMPTY = ("settings", "parts", "strategy", "optional", "all")


class Owned(TextEnum):
    """What to do with a workload that a custom resource owns."""

    PATCH = "patch"
    SKIP = "skip"
    FOLLOW = "follow"


class Exclusion(NamedTuple):
    """An entry of a component's `exclude`. Its label is what messages call it."""

    label: str
    selector: Selector
    is_optional: bool = False


class Component(NamedTuple):
    """An entry of `components`. Its label is what messages call it."""

    label: str
    settings: Settings
    selector: Selector
    exclude: Sequence[Exclusion] = ()
    definition: list[Manifest] | None = None
    is_optional: bool = False
    # None means that the user has not chosen.
    owned: Owned | None = None

    @property
    def selectors(self) -> list[Selector]:
        """Its own selector, and those of its exclusions."""
        return [self.selector, *(exclusion.selector for exclusion in self.exclude)]


def read_components(value: Any, variable: str, warn: Warn, ignore: Any = (), settings: bool = True) -> list[Component]:
    """Return the components in the option that users call `variable`.

    With `settings` false their settings are not read, so that a mistake in those cannot block an undo.
    """
    entries = _read_list(value, Where(variable), "components")
    return [
        _read_component(entry, Where(f"{variable}[{position}]"), warn, ignore, settings)
        for position, entry in enumerate(entries)
    ]


def _read_list(value: Any, where: Where, what: str) -> list[Any]:
    if isinstance(value, str):
        documents = where.call(parse_documents, value)
        if len(documents) > 1:
            raise where.error("the text holds several YAML documents; remove the --- between them")
        value = documents[0] if documents else None
    if not is_empty(value) and not isinstance(value, list):
        raise where.error(f"expected a list of {what}, got {type_name(value)}; start each with -")
    return value or []


def _read_component(entry: Any, where: Where, warn: Warn, ignore: Any, has_settings: bool) -> Component:
    typed_fields = _read_fields(entry, COMPONENT_KEYS, where)
    fields = _without_empty(typed_fields)
    selector = read_selector(fields, where, warn)
    _check_choosing_keys(fields, selector, where)
    _refuse_empty(typed_fields, where)
    for key in ("on_nodes", "pinned_to", "namespace_selector"):
        if key in fields and "definition" in fields:
            raise where.key(key).error("it searches live workloads, so it cannot go with a definition; remove it")
    exclude = _read_exclusions(fields["exclude"], where.key("exclude"), warn) if "exclude" in fields else []
    definition = None
    if "definition" in fields:
        definition = _read_definition(fields["definition"], f"{where.layer}.definition", warn)
    return Component(
        label=where.layer,
        settings=_read_settings(fields, where, warn, ignore) if has_settings else Settings([], {}),
        selector=selector,
        exclude=exclude,
        definition=definition,
        is_optional=_read_optional(fields, where),
        owned=_read_owned(fields, selector, where),
    )


def _read_fields(entry: Any, keys: Sequence[str], where: Where) -> dict[str, Any]:
    """Return the entry with its keys spelt as in `keys`."""
    if not isinstance(entry, dict):
        raise where.error(f"expected a mapping such as {{name: web}}, got {type_name(entry)}")
    spellings = {fold_name(key): key for key in keys}
    fields = {}
    for typed_key, value in entry.items():
        key = spellings.get(fold_name(str(typed_key)))
        if key is None:
            hint = " (pod fields go in settings)" if "settings" in keys else ""
            raise where.error(f"unknown key {typed_key!r}; {suggestion(str(typed_key), keys)}{hint}")
        if key in fields:
            raise where.error(f"{key} is given twice, in two spellings; keep one")
        fields[key] = value
    return fields


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if not is_empty(value)}


def _refuse_empty(fields: dict[str, Any], where: Where) -> None:
    for key, value in fields.items():
        if is_empty(value) and key not in _MAY_BE_EMPTY:
            raise _empty_key_error(where.key(key))


def _empty_key_error(where: Where) -> PodspecError:
    return where.error("it is empty, which could select more than you mean; give a value, or remove the key")


def _check_choosing_keys(fields: dict[str, Any], selector: Selector, where: Where) -> None:
    chosen = [key for key in CHOOSING_KEYS if key in fields]
    if "all" in chosen and not selector.is_all:
        chosen.remove("all")
    rule = f"give exactly one of {', '.join(CHOOSING_KEYS)}"
    if not chosen:
        raise where.error(f"{rule}; got none; for every workload there, add all: true")
    if len(chosen) > 1:
        raise where.error(f"{rule}; got {' and '.join(chosen)}")


def _read_settings(fields: dict[str, Any], where: Where, warn: Warn, ignore: Any) -> Settings:
    return Settings(
        read_layers(fields.get("settings"), f"{where.layer}.settings", warn, ignore),
        read_parts(fields.get("parts"), f"{where.layer}.parts", warn, ignore),
        strategy=read_strategy(fields.get("strategy"), where.key("strategy"), warn),
    )


def _read_optional(fields: dict[str, Any], where: Where) -> bool:
    return where.key("optional").call(read_scalar, shape_of("boolean"), fields.get("optional", False))


def _read_owned(fields: dict[str, Any], selector: Selector, where: Where) -> Owned | None:
    if "owned" not in fields:
        return Owned.FOLLOW if selector.is_all else None
    return Owned(where.key("owned").call(read_scalar, shape_of("|".join(Owned)), fields["owned"]))


def _read_exclusions(value: Any, where: Where, warn: Warn) -> list[Exclusion]:
    entries = [value] if isinstance(value, dict) else _read_list(value, where, "selections")
    if not entries:
        raise _empty_key_error(where)
    return [_read_exclusion(entry, where.entry(position), warn) for position, entry in enumerate(entries)]


def _read_exclusion(entry: Any, where: Where, warn: Warn) -> Exclusion:
    typed_fields = _read_fields(entry, EXCLUSION_KEYS, where)
    _refuse_empty(typed_fields, where)
    fields = _without_empty(typed_fields)
    selector = read_selector(fields, where, warn)
    if selector._replace(is_all=False) == Selector():
        raise where.error("it would leave out everything; give a name, label_selector, kind or namespace")
    return Exclusion(f"{where.layer}: {where.path}", selector, _read_optional(fields, where))


def _read_definition(value: Any, label: str, warn: Warn) -> list[Manifest]:
    manifests = read_manifests(with_yaml_types(value), label, warn)
    for number, manifest in enumerate(manifests, start=1):
        for path in (("apiVersion",), ("kind",), ("metadata", "name")):
            text = dig(manifest, *path)
            if not text or not isinstance(text, str):
                raise PodspecError(f"{label}: manifest {number} has no {'.'.join(path)}; add it, as text")
    return manifests
