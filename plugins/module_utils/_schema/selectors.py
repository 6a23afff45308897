"""Decides what label selectors and node selector terms match."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._wording import abridged

# A requirement is an entry of `matchExpressions`: a key, an operator and its values.
Requirement = Mapping[str, Any]

_INTEGER = re.compile(r"[-+]?[0-9]{1,19}")
_OPERATOR_SIGNS = {"In": "=", "NotIn": "!=", "Gt": ">", "Lt": "<"}


def selector_matches(selector: Mapping[str, Any], labels: Mapping[str, str]) -> bool:
    """Return whether a LabelSelector selects these labels. An empty selector selects everything."""
    if not all(labels.get(key) == value for key, value in (selector.get("matchLabels") or {}).items()):
        return False
    return all(requirement_matches(requirement, labels) for requirement in selector.get("matchExpressions") or ())


def term_matches(term: Mapping[str, Any], labels: Mapping[str, str], name: str | None) -> bool:
    """Return whether a NodeSelectorTerm matches the node with these labels and this name.

    An empty term matches no node. Without a name, `matchFields` are ignored, as the scheduler does for volumes.
    """
    expressions, fields = term.get("matchExpressions") or (), term.get("matchFields") or ()
    for expression in expressions:
        if not requirement_matches(expression, labels):
            return False
    if fields and name is not None:
        return all(requirement_matches(field, {"metadata.name": name}) for field in fields)
    return bool(expressions or fields)


def requirement_matches(requirement: Requirement, labels: Mapping[str, str]) -> bool:
    """Return whether these labels meet one requirement."""
    value, operator, values = labels.get(requirement["key"]), requirement["operator"], requirement.get("values") or []
    if operator == "In":
        return value in values
    if operator == "Exists":
        return value is not None
    if operator == "DoesNotExist":
        return value is None
    if operator not in ("Gt", "Lt"):
        return value not in values
    if value is None or len(values) != 1 or not (is_number(value) and is_number(values[0])):
        return False
    return int(value) > int(values[0]) if operator == "Gt" else int(value) < int(values[0])


def is_number(text: object) -> bool:
    """Return whether `Gt` and `Lt` can compare this value, which must be a whole number of at most 64 bits."""
    return bool(_INTEGER.fullmatch(str(text))) and abs(int(str(text))) < 2**63


def as_requirements(labels: Mapping[str, str]) -> list[dict[str, Any]]:
    """Return the requirements that ask for these labels."""
    return [{"key": key, "operator": "In", "values": [value]} for key, value in labels.items()]


def requirements_of(selector: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a LabelSelector's `matchLabels` and `matchExpressions` as one list of requirements."""
    return [*as_requirements(selector.get("matchLabels") or {}), *(selector.get("matchExpressions") or ())]


def requirement_text(requirement: Requirement) -> str:
    """Return a requirement in kubectl's syntax, for a message. A long list of values is cut short."""
    key, operator, values = requirement["key"], requirement["operator"], requirement.get("values") or []
    if operator == "Exists":
        return key
    if operator == "DoesNotExist":
        return f"!{key}"
    if len(values) == 1:
        return key + _OPERATOR_SIGNS[operator] + values[0]
    return f"{key} {operator.lower()} ({abridged(values, 5)})"
