"""Works out the requests and limits that a layer gives as rules, such as `{scale: 0.5}`.

The merge leaves a rule where the amount was. Once the whole layer is merged, the rule gives way to its result.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from .._layers.amount_rules import SIDES, bounds_cross, rules_in
from .._layers.layers import LISTS_WITH_RESOURCES
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.quantity import canonical_quantity, format_quantity, parse_quantity

Rule = dict[str, str]
# A holder is a pod spec, a container or a layer's settings: whatever has `resources`.
Holder = dict[str, Any]

_MILLICORE = Fraction(1, 1000)
_MEBIBYTE = Fraction(2**20)


class Computed(str):
    """A quantity that a rule gave. It exists only within the merge, and a later layer's own value replaces it.

    Attributes:
        steps: The arithmetic, over all the layers so far.
        default_rule: The rule, if the quantity began as its default.
    """

    steps: tuple[str, ...] = ()
    default_rule: Rule | None = None


def arithmetic_of(value: Any) -> str:
    """Return how rules arrived at a value in a history of the merge, or empty text if no rule gave it."""
    return ", then ".join(value.steps) if isinstance(value, Computed) else ""


def stack_rules(earlier: Any, later: Rule) -> Rule:
    """Return two rules for one amount as one. The later keys win, also over an earlier bound that they cross."""
    if not isinstance(earlier, dict):
        return later
    rule = {**earlier, **later}
    if bounds_cross(rule):
        del rule["at_most" if "at_least" in later else "at_least"]
    return rule


def with_rules_applied(spec: Any, beneath: Any, where: Where, keeps_rules: bool = False) -> Any:
    """Return a pod spec, or a layer's settings, with results in place of the rules that one layer has left in it.

    `beneath` is the same before that layer. With `keeps_rules`, there is no pod yet, so an entry for one of the pod's
    containers keeps each rule that has no value beneath it.
    """
    if not isinstance(spec, dict):
        return spec
    spec = _holder_with_results(spec, beneath, where)
    for list_name in LISTS_WITH_RESOURCES:
        former = {container.get("name"): container for container in _containers(beneath, list_name)}
        containers = [
            _holder_with_results(
                container,
                former.get(container.get("name")),
                where.key(list_name).entry(container.get("name")),
                keeps_rules and "image" not in container,
            )
            for container in _containers(spec, list_name)
        ]
        if containers:
            spec = {**spec, list_name: containers}
    return spec


def with_plain_amounts(value: Any) -> Any:
    """Return a merged value with plain text in place of each `Computed`, so that it can leave the merge."""
    if isinstance(value, dict):
        return {key: with_plain_amounts(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_plain_amounts(item) for item in value]
    return str(value) if isinstance(value, Computed) else value


def _containers(spec: Any, list_name: str) -> list[Holder]:
    containers = dig(spec, list_name)
    return containers if isinstance(containers, list) and all(isinstance(entry, dict) for entry in containers) else []


def _holder_with_results(holder: Holder, beneath: Any, where: Where, keeps_rules: bool = False) -> Holder:
    resources, former = holder.get("resources"), dig(beneath, "resources")
    if not isinstance(resources, dict):
        return holder
    amounts = {side: dict(resources[side]) for side in SIDES if isinstance(resources.get(side), dict)}
    defaults = dict(_standing_defaults(amounts))
    for side, resource, rule in rules_in(resources):
        value = dig(former, side, resource)
        if keeps_rules and (value is None or isinstance(value, dict)):
            continue
        if value is not None:
            here = where.key("resources").key(side).key(resource)
            amounts[side][resource] = here.call(_adjusted, resource, value, rule)
        elif "default" in rule:
            defaults[side, resource] = rule
        else:
            del amounts[side][resource]
    _set_defaults(amounts, defaults, where.key("resources"))

    # A rule that has no effect must not leave the mappings that the merge made to hold it.
    result = {**resources, **amounts}
    for side, _resource, _rule in rules_in(resources):
        if not amounts[side] and dig(former, side) != {}:
            result.pop(side, None)
    if result or not resources or former is not None:
        return {**holder, "resources": result}
    return {key: value for key, value in holder.items() if key != "resources"}


def _standing_defaults(amounts: dict[str, dict[str, Any]]) -> Iterable[tuple[tuple[str, str], Rule]]:
    """Yield the defaults of earlier layers, which still yield to a request or a limit that a later layer gives."""
    for side, by_resource in amounts.items():
        for resource, amount in by_resource.items():
            if isinstance(amount, Computed) and amount.default_rule:
                yield (side, resource), amount.default_rule


def _set_defaults(amounts: dict[str, dict[str, Any]], defaults: dict[tuple[str, str], Rule], where: Where) -> None:
    """Put the defaults into the amounts. Where a request and its limit are both defaults, the limit yields."""
    for side, resource in defaults:
        amounts[side][resource] = None
    for side, other_side in (SIDES, SIDES[::-1]):
        for (own_side, resource), rule in defaults.items():
            if own_side == side:
                counterpart = dig(amounts, other_side, resource)
                here = where.key(side).key(resource)
                amounts[side][resource] = here.call(_defaulted, resource, side, rule, counterpart)


def _defaulted(resource: str, side: str, rule: Rule, counterpart: Any) -> Computed:
    """Return the amount for a rule with no value beneath it. `counterpart` is the amount on the other side."""
    value, steps = rule["default"], [f"default {rule['default']}"]
    if counterpart is not None and not isinstance(counterpart, dict):
        excess = parse_quantity(str(counterpart)) - parse_quantity(value)
        if excess > 0 if side == "limits" else excess < 0:
            value = canonical_quantity(counterpart)
            steps.append(f"raised to the request {value}" if side == "limits" else f"lowered to the limit {value}")
    result: Computed = _adjusted(resource, _computed(value, steps), rule)
    result.default_rule = rule
    return result


def _adjusted(resource: str, value: Any, rule: Rule) -> Any:
    """Return the value after the rule's factor and bounds. One that they leave as it is keeps its spelling."""
    quantity, amount = str(value), parse_quantity(str(value))
    steps = []
    if "scale" in rule:
        exact, unit = amount * Fraction(rule["scale"]), _unit_of(resource)
        rounded = math.ceil(exact / unit) * unit
        if rounded != amount:
            scaled = canonical_quantity(format_quantity(rounded, binary=unit > 1))
            steps.append(f"{quantity} * {rule['scale']} = {scaled}{'' if rounded == exact else ' (rounded up)'}")
            quantity, amount = scaled, rounded
    if "at_least" in rule and amount < parse_quantity(rule["at_least"]):
        steps.append(f"{quantity} raised to at_least {rule['at_least']}")
        quantity = rule["at_least"]
    elif "at_most" in rule and amount > parse_quantity(rule["at_most"]):
        steps.append(f"{quantity} lowered to at_most {rule['at_most']}")
        quantity = rule["at_most"]
    if parse_quantity(quantity) == parse_quantity(str(value)):
        return value
    return _computed(quantity, [*getattr(value, "steps", ()), *steps])


def _computed(quantity: str, steps: list[str]) -> Computed:
    result = Computed(quantity)
    result.steps = tuple(steps)
    return result


def _unit_of(resource: str) -> Fraction:
    """Return the amount of which a scaled request or limit is a multiple."""
    if resource == "cpu":
        return _MILLICORE
    if resource.startswith("hugepages-"):
        return parse_quantity(resource.removeprefix("hugepages-")) or _MEBIBYTE
    # Kubernetes hands out an extended resource, such as a GPU, only in whole pieces.
    return Fraction(1) if "/" in resource else _MEBIBYTE
