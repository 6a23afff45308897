"""Refuses a merged value that the API server would refuse, with a message that names the layer."""

from __future__ import annotations

import re
from typing import Any

from .._layers.where import Where
from .._schema.shapes import Shape

_PRINTABLE_ASCII_WITHOUT_EQUALS = re.compile(r"[ -<>-~]+")


def check_struct(shape: Shape, value: dict[str, Any], where: Where) -> None:
    """Refuse a merged struct that lacks a required field or breaks a rule of its type."""
    # A target may be only a part of a pod spec, and the merge removes a NodeSelector that has no terms left.
    if shape.name not in ("PodSpec", "NodeSelector"):
        for name in shape.required:
            if value.get(name) is None:
                raise where.error(f"{name} is missing; add it")
    find_problem = _PROBLEM_FINDERS.get(shape.name)
    problem = find_problem(value) if find_problem else None
    if problem:
        raise where.error(problem)


def _toleration_problem(toleration: dict[str, Any]) -> str | None:
    exists = toleration.get("operator") == "Exists"
    if exists and toleration.get("value"):
        return "operator Exists takes no value; remove the value, or use operator Equal"
    if not exists and not toleration.get("key"):
        return "key is missing; add it, or use operator Exists to tolerate every taint"
    operator = toleration.get("operator")
    if operator in ("Gt", "Lt") and not re.fullmatch(r"0|[1-9][0-9]{0,17}", str(toleration.get("value"))):
        return f"operator {operator} needs a whole number as its value, with no leading zero"
    if "tolerationSeconds" in toleration and toleration.get("effect") != "NoExecute":
        return "tolerationSeconds needs effect NoExecute; set that effect, or remove the seconds"
    return None


def _requirement_problem(requirement: dict[str, Any]) -> str | None:
    operator, values = requirement["operator"], requirement.get("values") or []
    if operator in ("In", "NotIn") and not values:
        return f"operator {operator} needs values; list at least one"
    if operator in ("Exists", "DoesNotExist") and values:
        return f"operator {operator} takes no values; remove them, or use In or NotIn"
    if operator in ("Gt", "Lt") and not (len(values) == 1 and re.fullmatch(r"-?[0-9]+", values[0])):
        return f"operator {operator} needs exactly one whole number in values"
    return None


def _weight_problem(term: dict[str, Any]) -> str | None:
    return None if 1 <= term["weight"] <= 100 else f"weight is {term['weight']}; give 1 to 100"


def _spread_problem(constraint: dict[str, Any]) -> str | None:
    return None if int(constraint["maxSkew"]) >= 1 else f"maxSkew is {constraint['maxSkew']}; give 1 or more"


def _variable_problem(variable: dict[str, Any]) -> str | None:
    if _PRINTABLE_ASCII_WITHOUT_EQUALS.fullmatch(variable["name"]):
        return None
    return "a variable's name needs printable ASCII with no '='"


_PROBLEM_FINDERS = {
    "Toleration": _toleration_problem,
    "NodeSelectorRequirement": _requirement_problem,
    "LabelSelectorRequirement": _requirement_problem,
    "PreferredSchedulingTerm": _weight_problem,
    "WeightedPodAffinityTerm": _weight_problem,
    "TopologySpreadConstraint": _spread_problem,
    "EnvVar": _variable_problem,
}
