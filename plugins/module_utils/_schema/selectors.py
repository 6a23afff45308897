"""What label selectors and node selector terms match."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._wording import abridged

Requirement = Mapping[str, Any]  # A key, an operator and its values.
_INTEGER = re.compile(r"[-+]?[0-9]{1,19}")


def selector_matches(selector: Mapping[str, Any], labels: Mapping[str, str]) -> bool:
    """Whether a LabelSelector selects these labels. An empty one selects everything."""
    return all(labels.get(key) == value for key, value in (selector.get("matchLabels") or {}).items()) and all(
        requirement_matches(requirement, labels) for requirement in selector.get("matchExpressions") or ()
    )


def term_matches(term: Mapping[str, Any], labels: Mapping[str, str], name: str | None) -> bool:
    """An empty term matches no node. Without a node's name, `matchFields` are passed over, as they are for volumes."""
    expressions, fields = term.get("matchExpressions") or (), term.get("matchFields") or ()
    for expression in expressions:
        if not requirement_matches(expression, labels):
            return False
    if fields and name is not None:
        return all(requirement_matches(field, {"metadata.name": name}) for field in fields)
    return bool(expressions or fields)


def requirement_matches(requirement: Requirement, labels: Mapping[str, str]) -> bool:
    value, operator, values = labels.get(requirement["key"]), requirement["operator"], requirement.get("values") or []
    if operator in ("Exists", "DoesNotExist"):
        return (value is not None) == (operator == "Exists")
    if operator not in ("Gt", "Lt"):
        return (value in values) == (operator == "In")
    if value is None or len(values) != 1 or not (is_number(value) and is_number(values[0])):
        return False
    return int(value) > int(values[0]) if operator == "Gt" else int(value) < int(values[0])


def is_number(text: object) -> bool:
    return bool(_INTEGER.fullmatch(str(text))) and abs(int(str(text))) < 2**63


def as_requirements(labels: Mapping[str, str]) -> list[dict[str, Any]]:
    return [{"key": key, "operator": "In", "values": [value]} for key, value in labels.items()]


def requirements_of(selector: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [*as_requirements(selector.get("matchLabels") or {}), *(selector.get("matchExpressions") or ())]


def requirement_text(requirement: Requirement) -> str:
    key, operator, values = requirement["key"], requirement["operator"], requirement.get("values") or []
    if operator in ("Exists", "DoesNotExist"):
        return key if operator == "Exists" else f"!{key}"
    if len(values) == 1:
        return key + {"In": "=", "NotIn": "!=", "Gt": ">", "Lt": "<"}[operator] + values[0]
    return f"{key} {operator.lower()} ({abridged(values, 5)})"
