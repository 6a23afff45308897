"""Expands environment variables that are written as a mapping, in Juju's form, into Kubernetes' lists."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._schema.shapes import PATCH, fold_name
from .._wording import nearest, suggestion, type_name
from .where import Where


class _Source(NamedTuple):
    """A place that a variable's value can come from.

    Attributes:
        name: The source's key in the mapping form.
        value_from_key: Kubernetes' key for the source under `valueFrom`.
        options: Kubernetes' name for each of the source's options. The first option is required.
        env_from_key: Kubernetes' key for the source in `envFrom`, if all of its keys can be imported at once.
    """

    name: str
    value_from_key: str
    options: dict[str, str]
    env_from_key: str = ""


_SECRET_OPTIONS = {"name": "name", "key": "key", "optional": "optional", "prefix": "prefix"}
_RESOURCE_OPTIONS = {"resource": "resource", "container-name": "containerName", "divisor": "divisor"}
SOURCES = {
    fold_name(source.name): source
    for source in (
        _Source("field", "fieldRef", {"path": "fieldPath", "api-version": "apiVersion"}),
        _Source("resource", "resourceFieldRef", _RESOURCE_OPTIONS),
        _Source("secret", "secretKeyRef", _SECRET_OPTIONS, "secretRef"),
        _Source("config-map", "configMapKeyRef", _SECRET_OPTIONS, "configMapRef"),
    )
}


def expand_env(mapping: dict[Any, Any], where: Where) -> tuple[list[Any], list[Any]]:
    """Return the `env` and `envFrom` patches for a mapping of variables, in the mapping's order."""
    if _is_env_filter_result(mapping):
        return mapping["env"], mapping["envFrom"]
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
            entry = _entry_with_source(name, value, where.key(str(name)))
            if "name" in entry:
                env.append(entry)
            else:
                env_from.append(entry)
        else:
            env.append({"name": name, "value": value})
    return env, env_from


def _is_env_filter_result(mapping: dict[Any, Any]) -> bool:
    return set(mapping) == {"env", "envFrom"} and all(isinstance(entries, list) for entries in mapping.values())


def _entry_with_source(name: Any, value: dict[Any, Any], where: Where) -> dict[str, Any]:
    """Return the entry for a variable whose value is a mapping. An entry without a name belongs in `envFrom`."""
    keys = [fold_name(str(key)) for key in value]
    is_kubernetes_form = keys in (["value"], ["valuefrom"])
    if is_kubernetes_form:
        return {"name": name, **value}
    source = _only_source(keys, where)
    where = where.key(source.name)
    (raw_options,) = value.values()
    reference = _read_options(source, raw_options, where)
    prefix = reference.pop("prefix", None)
    imports_every_key = source.env_from_key and "key" not in reference
    if imports_every_key:
        entry = {source.env_from_key: reference}
        return entry if prefix is None else {"prefix": prefix, **entry}
    if prefix is not None:
        raise where.error("prefix applies when every key is imported; leave out either key or prefix")
    return {"name": name, "valueFrom": {PATCH: "replace", source.value_from_key: reference}}


def _only_source(keys: list[str], where: Where) -> _Source:
    """Return the one source that the keys name.

    An error never quotes the keys, because the mapping may be a secret JSON value that was meant as text.
    """
    if len(keys) == 1 and keys[0] in SOURCES:
        return SOURCES[keys[0]]
    rule = f"give exactly one source of {', '.join(source.name for source in SOURCES.values())}"
    source_names = [SOURCES[key].name for key in keys if key in SOURCES]
    if len(source_names) > 1:
        raise where.error(f"it has both {' and '.join(source_names)}; {rule}")
    guess = nearest(keys[0], SOURCES) if len(keys) == 1 else None
    hint = f"; did you mean {SOURCES[guess].name}?" if guess else ""
    raise where.error(f"{rule}, or quote the value{hint}")


def _read_options(source: _Source, options: Any, where: Where) -> dict[str, Any]:
    """Return the source's options under Kubernetes' names, without the empty ones."""
    if not isinstance(options, dict):
        raise where.error(f"expected a mapping with {', '.join(source.options)}, got {type_name(options)}")
    fields_by_spelling = {
        fold_name(spelling): field for option, field in source.options.items() for spelling in (option, field)
    }
    reference = {}
    for key, value in options.items():
        field = fields_by_spelling.get(fold_name(str(key)))
        if field is None:
            raise where.error(f"unknown key {key!r}; {suggestion(str(key), source.options)}")
        if value is not None and value != "":
            reference[field] = value
    required_option = next(iter(source.options))
    if source.options[required_option] not in reference:
        raise where.error(f"{required_option} is missing; add it")
    return reference
