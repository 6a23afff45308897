"""Environment variables written as a mapping, in Juju's form."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._schema.shapes import PATCH, fold_name
from .._wording import nearest, suggestion, type_name
from .where import Where


class _Source(NamedTuple):
    name: str
    reference: str
    parts: dict[str, str]  # The first is required.
    whole_reference: str = ""


_KEYED_PARTS = {"name": "name", "key": "key", "optional": "optional", "prefix": "prefix"}
_SOURCES = {
    fold_name(source.name): source
    for source in (
        _Source("field", "fieldRef", {"path": "fieldPath", "api-version": "apiVersion"}),
        _Source(
            "resource",
            "resourceFieldRef",
            {"resource": "resource", "container-name": "containerName", "divisor": "divisor"},
        ),
        _Source("secret", "secretKeyRef", _KEYED_PARTS, "secretRef"),
        _Source("config-map", "configMapKeyRef", _KEYED_PARTS, "configMapRef"),
    )
}


def expand_env(mapping: dict[Any, Any], where: Where) -> tuple[list[Any], list[Any]]:
    """The `env` and `envFrom` lists, in the author's order."""
    if set(mapping) == {"env", "envFrom"} and all(isinstance(each, list) for each in mapping.values()):
        return mapping["env"], mapping["envFrom"]  # The env filter's own result.
    env: list[Any] = []
    env_from: list[Any] = []
    for name, value in mapping.items():
        if isinstance(name, (bool, float)):
            raise where.error(f"YAML read a variable's name as {type_name(name)}; quote it")
        if name == PATCH:
            env.append({PATCH: value})
        elif value is None:
            env.append({"name": name, PATCH: "delete"})
        elif isinstance(value, dict):
            entry = _from_source(name, value, where.key(str(name)))
            (env if "name" in entry else env_from).append(entry)
        else:
            env.append({"name": name, "value": value})
    return env, env_from


def _from_source(name: Any, value: dict[Any, Any], where: Where) -> dict[str, Any]:
    if len(value) == 1 and fold_name(str(next(iter(value)))) in ("value", "valuefrom"):
        return {"name": name, **value}
    source = _only_source(value, where)
    where = where.key(source.name)
    parts = _parts(source, next(iter(value.values())), where)
    prefix = {"prefix": parts.pop("prefix")} if "prefix" in parts else {}
    if source.whole_reference and "key" not in parts:
        return {**prefix, source.whole_reference: parts}
    if prefix:
        raise where.error("prefix applies when every key is imported; leave out either key or prefix")
    return {"name": name, "valueFrom": {PATCH: "replace", source.reference: parts}}


def _only_source(value: dict[Any, Any], where: Where) -> _Source:
    """The keys are never quoted: the mapping may be a JSON value that was meant as text."""
    keys = [fold_name(str(key)) for key in value]
    if len(keys) == 1 and keys[0] in _SOURCES:
        return _SOURCES[keys[0]]
    rule = f"give exactly one source of {', '.join(source.name for source in _SOURCES.values())}"
    if len(given := [_SOURCES[key].name for key in keys if key in _SOURCES]) > 1:
        raise where.error(f"it has both {' and '.join(given)}; {rule}")
    guess = nearest(keys[0], _SOURCES) if len(keys) == 1 else None
    raise where.error(f"{rule}, or quote the value" + (f"; did you mean {_SOURCES[guess].name}?" if guess else ""))


def _parts(source: _Source, given: Any, where: Where) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise where.error(f"expected a mapping with {', '.join(source.parts)}, got {type_name(given)}")
    fields = {fold_name(spelling): field for part, field in source.parts.items() for spelling in (part, field)}
    parts = {}
    for key, value in given.items():
        if fold_name(str(key)) not in fields:
            raise where.error(f"unknown key {key!r}; {suggestion(str(key), source.parts)}")
        if value is not None and value != "":
            parts[fields[fold_name(str(key))]] = value
    required, field = next(iter(source.parts.items()))
    if field not in parts:
        raise where.error(f"{required} is missing; add it")
    return parts
