"""Reads an amount rule: a mapping in place of a request or a limit, which depends on the value beneath its layer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from .._errors import PodspecError
from .._schema.quantity import parse_quantity
from .._schema.shapes import Shape, fold_name, shape_of
from .._wording import suggestion, type_name
from .scalars import read_scalar
from .where import Where

# The keys stand in the order in which they apply.
AMOUNT_RULE = Shape(
    "struct",
    "AmountRule",
    fields={
        "default": shape_of("quantity"),
        "scale": shape_of("number"),
        "at_least": shape_of("quantity"),
        "at_most": shape_of("quantity"),
    },
)
SIDES = ("requests", "limits")

_DECIMAL = re.compile(r"[-+]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2})?")


def read_amount_rule(mapping: dict[Any, Any], where: Where) -> dict[str, str]:
    """Return the checked rule without its empty keys. Its factor is decimal text, which keeps the arithmetic exact."""
    if not mapping:
        raise where.error(f"the mapping is empty; give a quantity, or any of {', '.join(AMOUNT_RULE.fields)}")
    rule: dict[str, str] = {}
    for key, value in mapping.items():
        here = where.key(str(key))
        name = AMOUNT_RULE.spellings.get(fold_name(str(key)))
        if name is None:
            raise here.error(f"unknown key; {suggestion(str(key), AMOUNT_RULE.fields)}")
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        text = here.call(_factor, value) if name == "scale" else here.call(read_scalar, AMOUNT_RULE.fields[name], value)
        if rule.setdefault(name, text) != text:
            raise here.error(f"{name} is given twice, in two spellings; keep one")
    if bounds_cross(rule):
        raise where.error(f"at_least {rule['at_least']} is above at_most {rule['at_most']}; swap them, or remove one")
    return rule


def bounds_cross(rule: dict[str, str]) -> bool:
    """Return whether no amount lies within both of the rule's bounds."""
    has_both = "at_least" in rule and "at_most" in rule
    return has_both and parse_quantity(rule["at_least"]) > parse_quantity(rule["at_most"])


def rules_in(resources: Any) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Yield the side, the resource's name and the rule, for each rule in a `resources` mapping."""
    for side in SIDES if isinstance(resources, dict) else ():
        amounts = resources.get(side)
        for resource, amount in amounts.items() if isinstance(amounts, dict) else ():
            if isinstance(amount, dict):
                yield side, resource, amount


def _factor(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise PodspecError(f"expected a factor such as 0.5, got {type_name(value)}")
    text = str(value).strip()
    if text.endswith("%") and _DECIMAL.fullmatch(percentage := text[:-1].strip()) and Decimal(percentage) > 0:
        raise PodspecError(
            f"expected a factor, not a percentage; for {text} of the value write {Decimal(percentage) / 100:f}"
        )
    if not _DECIMAL.fullmatch(text):
        raise PodspecError(f"expected a factor such as 0.5 or 2, with a point for decimals; got {text[:50]!r}")
    if Decimal(text) <= 0:
        raise PodspecError(f"the factor is {text}; give one above zero, such as 0.5. To remove the amount, give null")
    return f"{Decimal(text).normalize():f}"
