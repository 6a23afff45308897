"""Sizes a pod's containers so that GKE Autopilot has no amount to rewrite, and no limit to lower."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from .._errors import Warn
from .._layers.layers import CONTAINER_LISTS, Layer
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.quantity import format_quantity, parse_quantity
from .._schema.shapes import ANY, POD_SPEC
from .autopilot_rules import CPU, MEMORY, STORAGE, Amounts, Rules, rules_for
from .containers import EVERY_CONTAINER, containers_of, main_container
from .values import merge_value

KEY = "autopilot"
# Says that every container gets resources, so that a sidecar from an earlier run is still known as the layers' own.
AUTOPILOT_STEP = Layer(KEY, {"containers": [{"name": EVERY_CONTAINER, "resources": {}}]})

_PRIMARY_CONTAINER = "autopilot.gke.io/primary-container"
_HERE = Where(KEY)
_MILLICORE, _MEBIBYTE = Fraction(1, 1000), Fraction(2**20)


def stacked_choice(earlier: Any, later: Any) -> Any:
    """Two values of the `autopilot` key as one. `true` keeps earlier options, and `false` drops them."""
    options = earlier if isinstance(earlier, dict) else {}
    if isinstance(later, dict):
        return merge_value(ANY, options, later, _HERE) or True
    return later and (options or True)


def autopilot_options(layers: Sequence[Layer]) -> dict[str, Any] | None:
    """None when Autopilot is off."""
    choice = reduce(stacked_choice, (layer.settings[KEY] for layer in layers if KEY in layer.settings), False)
    return choice if isinstance(choice, dict) else {} if choice else None


def fit_for_autopilot(
    template: dict[str, Any], layers: Sequence[Layer], options: dict[str, Any], kind: str, warn: Warn
) -> dict[str, Any]:
    rules = _HERE.call(rules_for, template, kind, options, lambda problem: warn(_HERE.message(problem)))
    if not containers_of(template, "containers"):
        raise _HERE.error("the target has no containers to size; give the whole pod spec")
    if rules is None:
        return template
    if dig(template, "spec", "resources"):
        warn(_HERE.message("GKE documents no rules for pod-level resources, so only the containers are sized"))
    init = containers_of(template, "initContainers")
    running = [
        *containers_of(template, "containers"),
        *(each for each in init if each.get("restartPolicy") == "Always"),
    ]

    sizes = {each["name"]: _completed(_asked_for(each, rules), rules) for each in running}
    total = _meet_pod_rules(sizes, rules, lambda: _taker_of_extra(template, layers))
    for container in init:
        if container["name"] not in sizes:
            sizes[container["name"]] = {CPU: total[CPU], MEMORY: total[MEMORY], **_asked_for(container, rules)}
            _check_maximum(sizes[container["name"]], rules, f"init container {container['name']}")

    patch = {
        list_name: [_resizing(each, sizes[each["name"]], rules) for each in found]
        for list_name in CONTAINER_LISTS
        if (found := containers_of(template, list_name))
    }
    return {**template, "spec": merge_value(POD_SPEC, template["spec"], patch, _HERE)}


def _amount(container: dict[str, Any], side: str, resource: str) -> Fraction:
    """Zero when it is absent, which GKE takes to mean the same."""
    where = Where("the target", f"containers[{container['name']}].resources.{side}.{resource}")
    return where.call(parse_quantity, str(dig(container, "resources", side, resource) or 0))


def _may_burst(resource: str, rules: Rules) -> bool:
    return rules.bursting and resource != STORAGE


def _asked_for(container: dict[str, Any], rules: Rules) -> Amounts:
    """Where GKE would lower a limit to its request, the request rises instead."""
    amounts = {}
    for resource in (CPU, MEMORY, STORAGE):
        request, limit = (_amount(container, side, resource) for side in ("requests", "limits"))
        given = [amount for amount in (request, limit) if amount]
        if given:
            amounts[resource] = min(given) if _may_burst(resource, rules) else given[-1]
    if STORAGE in amounts:
        amounts[STORAGE] = max(amounts[STORAGE], rules.container_storage)
    return amounts


def _completed(amounts: Amounts, rules: Rules) -> Amounts:
    """With CPU and memory: GKE's defaults, or beside one of them the least that a whole pod could have."""
    if amounts.keys() & {CPU, MEMORY} and rules.bytes_per_cpu:
        least, most = rules.bytes_per_cpu
        cpu = max(rules.minimum[CPU], _round_up(amounts.get(MEMORY, 0) / most, _MILLICORE))
        memory = max(rules.minimum[MEMORY], _round_up(amounts.get(CPU, 0) * least, _MEBIBYTE))
        return {CPU: cpu, MEMORY: memory, **amounts}
    return {CPU: rules.default[CPU], MEMORY: rules.default[MEMORY], **amounts}


def _meet_pod_rules(sizes: dict[str, Amounts], rules: Rules, taker: Callable[[], str]) -> Amounts:
    """Adds to one container what the pod lacks, and gives the pod's total."""
    asked = {
        resource: sum((size.get(resource, default) for size in sizes.values()), Fraction(0))
        for resource, default in rules.default.items()
    }
    total = {resource: max(amount, rules.minimum.get(resource, amount)) for resource, amount in asked.items()}
    if rules.bytes_per_cpu:
        least, most = rules.bytes_per_cpu
        total[CPU] = _round_up(max(total[CPU], total[MEMORY] / most), rules.cpu_step)
        if total[MEMORY] < total[CPU] * least:
            total[MEMORY] = _round_up(total[CPU] * least, _MEBIBYTE)
    _check_maximum(total, rules, "the pod")
    for resource in total:
        if extra := total[resource] - asked[resource]:
            sizes[taker()][resource] += extra
    return total


def _taker_of_extra(template: dict[str, Any], layers: Sequence[Layer]) -> str:
    names = [each["name"] for each in containers_of(template, "containers")]
    # A `container` key may also name an init container, or all of them.
    named = [dig(template, "metadata", "annotations", _PRIMARY_CONTAINER)]
    named += [layer.settings.get("container") for layer in layers]
    if chosen := [name for name in named if name in names]:
        return chosen[-1]
    unnamed = [Layer(layer.name, {**layer.settings, "container": None}) for layer in layers]
    return main_container(template, [*unnamed, AUTOPILOT_STEP], len(unnamed))


def _check_maximum(amounts: Amounts, rules: Rules, subject: str) -> None:
    for resource, maximum in rules.maximum.items():
        if amounts.get(resource, 0) > maximum:
            raise _HERE.error(
                f"{subject} needs {_spelt(resource, amounts[resource])} of {resource} under Autopilot's rules, and the "
                f"{rules.name} maximum is {_spelt(resource, maximum)}; lower its "
                f"{'requests' if _may_burst(resource, rules) else 'limits and requests'}"
                f"{'' if resource == STORAGE else ', or choose a larger compute class'}"
            )


def _resizing(container: dict[str, Any], size: Amounts, rules: Rules) -> dict[str, Any]:
    """A patch for the container. An amount that is right already keeps its spelling."""
    resources: dict[str, dict[str, str]] = {}
    for resource, amount in size.items():
        request, limit = (_amount(container, side, resource) for side in ("requests", "limits"))
        is_unlimited = _may_burst(resource, rules) and dig(container, "resources", "limits", resource) is None
        if request != amount:
            resources.setdefault("requests", {})[resource] = _spelt(resource, amount)
        if limit < amount and not is_unlimited:
            resources.setdefault("limits", {})[resource] = _spelt(resource, amount)
    return {"name": container["name"], "resources": resources}


def _spelt(resource: str, amount: Fraction) -> str:
    return format_quantity(amount, binary=resource != CPU and amount % _MEBIBYTE == 0)


def _round_up(amount: Fraction, step: Fraction) -> Fraction:
    return math.ceil(amount / step) * step
