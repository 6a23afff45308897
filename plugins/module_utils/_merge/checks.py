"""What the API server would refuse in a merged value, said in terms of the layer."""

from __future__ import annotations

import re
from typing import Any

from .._layers.where import Where
from .._schema.shapes import Shape


def check_struct(shape: Shape, value: dict[str, Any], where: Where) -> None:
    # A target may be part of a pod spec, and a rule with no terms left is dropped.
    if shape.name not in ("PodSpec", "NodeSelector"):
        for name in shape.required:
            if value.get(name) is None:
                raise where.error(f"{name} is missing; add it")
    rule = _RULES.get(shape.name)
    if problem := rule and rule(value):
        raise where.error(problem)


def _toleration(toleration: dict[str, Any]) -> str | None:
    exists = toleration.get("operator") == "Exists"
    if exists and toleration.get("value"):
        return "operator Exists takes no value; remove the value, or use operator Equal"
    if not exists and not toleration.get("key"):
        return "key is missing; add it, or use operator Exists to tolerate every taint"
    if "tolerationSeconds" in toleration and toleration.get("effect") != "NoExecute":
        return "tolerationSeconds needs effect NoExecute; set that effect, or remove the seconds"
    return None


def _requirement(requirement: dict[str, Any]) -> str | None:
    operator, values = requirement["operator"], requirement.get("values") or []
    if operator in ("In", "NotIn") and not values:
        return f"operator {operator} needs values; list at least one"
    if operator in ("Exists", "DoesNotExist") and values:
        return f"operator {operator} takes no values; remove them, or use In or NotIn"
    if operator in ("Gt", "Lt") and not (len(values) == 1 and re.fullmatch(r"-?[0-9]+", values[0])):
        return f"operator {operator} needs exactly one whole number in values"
    return None


def _weighted(term: dict[str, Any]) -> str | None:
    return None if 1 <= term["weight"] <= 100 else f"weight is {term['weight']}; give 1 to 100"


def _spread(constraint: dict[str, Any]) -> str | None:
    return None if int(constraint["maxSkew"]) >= 1 else f"maxSkew is {constraint['maxSkew']}; give 1 or more"


def _variable(variable: dict[str, Any]) -> str | None:
    name = variable["name"]
    return None if re.fullmatch(r"[ -<>-~]+", name) else "a variable's name needs printable ASCII with no '='"


_RULES = {
    "Toleration": _toleration,
    "NodeSelectorRequirement": _requirement,
    "LabelSelectorRequirement": _requirement,
    "PreferredSchedulingTerm": _weighted,
    "WeightedPodAffinityTerm": _weighted,
    "TopologySpreadConstraint": _spread,
    "EnvVar": _variable,
}
