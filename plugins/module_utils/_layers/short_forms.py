"""Expands short forms, such as `pool=gpu` and `gpu:NoSchedule`, into the Kubernetes form that the reader checks."""

from __future__ import annotations

import re
from typing import Any

from .._errors import PodspecError
from .._schema.shapes import PATCH, Shape
from .._wording import type_name
from .scalars import as_text

# This matches `=` or `==` with a space on either side. In `a= b=c` the space ends an empty value, and is not matched.
_EQUALS_SIGN = re.compile(r" ?==?( (?![^\s,]*=))?")

_TOLERATION_OPERATORS = {"=": "Equal", ">": "Gt", "<": "Lt"}


def expand_short_form(shape: Shape, value: Any) -> Any:
    """Return a short form in the structure that this shape has, and any other value as it is."""
    entry_type = shape.item.name if shape.kind == "list" else ""
    if shape.item.kind == "label" and shape.kind == "map" and isinstance(value, str):
        return _labels(value)
    if isinstance(value, str) and (entry_type == "Toleration" or shape.item.kind == "unpinned-key"):
        return _words(value)
    if entry_type == "Toleration" and isinstance(value, dict):
        return [value] if value else []
    if entry_type == "Container" and isinstance(value, dict):
        return [_named_container(name, settings) for name, settings in value.items()]
    if shape.name == "Toleration" and isinstance(value, str):
        return _toleration(value)
    if shape.name == "LocalObjectReference" and isinstance(value, str):
        return {"name": value}
    return value


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,]+", text) if word]


def _labels(text: str) -> dict[str, str]:
    """Return the labels in text such as `a=b,c=d`."""
    labels: dict[str, str] = {}
    for word in _words(_EQUALS_SIGN.sub("=", text)):
        key, sign, value = word.partition("=")
        if not sign or key.endswith("!"):
            raise PodspecError(f"{word[:80]!r} is not key=value; write a=b,c=d or, with a space after the colon, a: b")
        if labels.setdefault(key, value) != value:
            raise PodspecError(f"the key {key[:80]!r} is given twice with different values; keep one")
    return labels


def _toleration(text: str) -> dict[str, str]:
    """Return the toleration for a taint as kubectl writes it: `key=value:Effect`, or `key:Effect` for any value."""
    taint, _colon, effect = text.partition(":")
    sign = next((sign for sign in _TOLERATION_OPERATORS if sign in taint), "")
    key, _sign, value = taint.partition(sign) if sign else (taint, "", "")
    if not key or not effect:
        raise PodspecError(
            f"{text[:80]!r} is not a toleration; write key=value:Effect or key:Effect, "
            "or a mapping such as {key: a, operator: Exists} for every effect"
        )
    comparison = {"operator": _TOLERATION_OPERATORS[sign], "value": value} if sign else {"operator": "Exists"}
    return {"key": key, **comparison, "effect": effect}


def _named_container(name: Any, settings: Any) -> dict[str, Any]:
    """Return the list entry for one key of a mapping from containers' names to their settings."""
    if name == PATCH:
        return {PATCH: settings}
    if settings is None:
        return {"name": as_text(name), PATCH: "delete"}
    if not isinstance(settings, dict):
        raise PodspecError(f"{name} holds {type_name(settings)}; give each container's name a mapping of its fields")
    if settings.get("name", name) != name:
        raise PodspecError(f"{name} holds another name; a container cannot be renamed, so leave `name` out")
    return {"name": as_text(name), **settings}
