"""Brief spellings, expanded to the Kubernetes form that the reader then checks."""

from __future__ import annotations

import re
from typing import Any

from .._errors import PodspecError
from .._schema.shapes import PATCH, Shape
from .._wording import type_name
from .scalars import as_text


def expand(shape: Shape, value: Any) -> Any:
    """`value` in the structure that `shape` has, when it is a short form; else as it is."""
    entry_type = shape.item.name if shape.kind == "list" else ""
    if shape.item.kind == "label" and shape.kind == "map" and isinstance(value, str):
        return _labels(value)
    if entry_type == "Toleration" and isinstance(value, str):
        return [word for word in re.split(r"[\s,]+", value) if word]
    if entry_type == "Toleration" and isinstance(value, dict):
        return [value] if value else []
    if entry_type == "Container" and isinstance(value, dict):
        return [_named_container(name, settings) for name, settings in value.items()]
    if shape.name == "Toleration" and isinstance(value, str):
        return _toleration(value)
    if shape.name == "LocalObjectReference" and isinstance(value, str):
        return {"name": value}
    return value


def _labels(text: str) -> dict[str, str]:
    labels: dict[str, str] = {}
    for word in filter(None, re.split(r"[\s,]+", re.sub(r" ?==?( (?![^\s,]*=))?", "=", text))):
        key, sign, value = word.partition("=")
        if not sign or key.endswith("!"):
            raise PodspecError(f"{word[:80]!r} is not key=value; write a=b,c=d or, with a space after the colon, a: b")
        if labels.setdefault(key, value) != value:
            raise PodspecError(f"the key {key[:80]!r} is given twice with different values; keep one")
    return labels


def _toleration(text: str) -> dict[str, str]:
    taint, _colon, effect = text.partition(":")
    key, sign, value = taint.partition("=")
    if not key or not effect:
        raise PodspecError(
            f"{text[:80]!r} is not a toleration; write key=value:Effect or key:Effect, "
            "or a mapping such as {key: a, operator: Exists} for every effect"
        )
    match = {"operator": "Equal", "value": value} if sign else {"operator": "Exists"}
    return {"key": key, **match, "effect": effect}


def _named_container(name: Any, settings: Any) -> dict[str, Any]:
    if name == PATCH:
        return {PATCH: settings}
    if settings is None:
        return {"name": as_text(name), PATCH: "delete"}
    if not isinstance(settings, dict):
        raise PodspecError(f"{name} holds {type_name(settings)}; give each container's name a mapping of its fields")
    if settings.get("name", name) != name:
        raise PodspecError(f"{name} holds another name; a container cannot be renamed, so leave `name` out")
    return {"name": as_text(name), **settings}
