"""Sizes a pod's containers so that GKE Autopilot has no request to rewrite and no limit to lower."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from .._errors import Warn
from .._layers.layers import CONTAINER_LISTS, Layer
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.quantity import format_quantity, parse_quantity
from .._schema.shapes import ANY, POD_SPEC
from .autopilot_rules import CPU, MEMORY, STORAGE, Amounts, Rules, rules_for
from .containers import EVERY_CONTAINER, container_names, containers_of, main_container
from .values import merge_value

_KEY = "autopilot"
# This layer stands for the sizing when the main container is looked for. It says that every container gets
# `resources`, so that a sidecar which an earlier run added and sized is still known to come from the layers.
AUTOPILOT_LAYER = Layer(_KEY, {"containers": [{"name": EVERY_CONTAINER, "resources": {}}]})

_PRIMARY_CONTAINER_ANNOTATION = "autopilot.gke.io/primary-container"
_WHERE = Where(_KEY)
_MILLICORE = Fraction(1, 1000)
_MEBIBYTE = Fraction(2**20)


def stack_autopilot_keys(earlier: Any, later: Any) -> Any:
    """Return two values of the `autopilot` key as one. `true` keeps the earlier options, and `false` drops them."""
    earlier_options = earlier if isinstance(earlier, dict) else {}
    if isinstance(later, dict):
        return merge_value(ANY, earlier_options, later, _WHERE) or True
    if not later:
        return later
    return earlier_options or True


def autopilot_options(layers: Sequence[Layer]) -> dict[str, Any] | None:
    """Return the Autopilot options that the layers give together, or None if they leave Autopilot off."""
    switch_or_options: Any = False
    for layer in layers:
        if _KEY in layer.settings:
            switch_or_options = stack_autopilot_keys(switch_or_options, layer.settings[_KEY])
    if isinstance(switch_or_options, dict):
        return switch_or_options
    return {} if switch_or_options else None


def fit_for_autopilot(
    template: dict[str, Any], layers: Sequence[Layer], options: dict[str, Any], kind: str, warn: Warn
) -> dict[str, Any]:
    """Return the template with requests and limits that Autopilot accepts as they are."""
    rules = _WHERE.call(rules_for, template, kind, options, lambda problem: warn(_WHERE.message(problem)))
    if not containers_of(template, "containers"):
        raise _WHERE.error("the target has no containers to size; give the whole pod spec")
    if rules is None:
        return template
    if dig(template, "spec", "resources"):
        warn(_WHERE.message("GKE documents no rules for pod-level resources, so only the containers are sized"))
    sizes = _container_sizes(template, layers, rules)
    patch = {}
    for list_name in CONTAINER_LISTS:
        if containers := containers_of(template, list_name):
            patch[list_name] = [_resize_patch(container, sizes[container["name"]], rules) for container in containers]
    return {**template, "spec": merge_value(POD_SPEC, template["spec"], patch, _WHERE)}


def _container_sizes(template: dict[str, Any], layers: Sequence[Layer], rules: Rules) -> dict[str, Amounts]:
    """Return the requests that each container must have, by its name."""
    init_containers = containers_of(template, "initContainers")
    sidecars = [container for container in init_containers if container.get("restartPolicy") == "Always"]
    sizes = {
        container["name"]: _with_cpu_and_memory(_amounts_asked_for(container, rules), rules)
        for container in [*containers_of(template, "containers"), *sidecars]
    }
    asked_total = {
        resource: sum((size.get(resource, default) for size in sizes.values()), Fraction(0))
        for resource, default in rules.default.items()
    }
    total = _smallest_valid_total(asked_total, rules)
    _check_maximum(total, rules, "the pod")
    if total != asked_total:
        primary_size = sizes[_primary_container(template, layers)]
        for resource, amount in total.items():
            if amount != asked_total[resource]:
                primary_size[resource] += amount - asked_total[resource]
    for container in init_containers:
        name = container["name"]
        if name not in sizes:
            # An init container runs by itself, so by default it may use as much as all the others together.
            sizes[name] = {CPU: total[CPU], MEMORY: total[MEMORY], **_amounts_asked_for(container, rules)}
            _check_maximum(sizes[name], rules, f"init container {name}")
    return sizes


def _request_and_limit(container: dict[str, Any], resource: str) -> tuple[Fraction, Fraction]:
    """Return the container's request and limit for a resource. GKE treats an absent amount as zero, and so do we."""

    def amount(side: str) -> Fraction:
        where = Where("the target", f"containers[{container['name']}].resources.{side}.{resource}")
        return where.call(parse_quantity, str(dig(container, "resources", side, resource) or 0))

    return amount("requests"), amount("limits")


def _may_burst(resource: str, rules: Rules) -> bool:
    """Return whether GKE allows this resource's limit to be above its request."""
    return rules.bursting and resource != STORAGE


def _amounts_asked_for(container: dict[str, Any], rules: Rules) -> Amounts:
    """Return what the container asks for. Where GKE would lower a limit to the request, the limit counts."""
    amounts = {}
    for resource in (CPU, MEMORY, STORAGE):
        request, limit = _request_and_limit(container, resource)
        if request and limit and _may_burst(resource, rules):
            amounts[resource] = min(request, limit)
        elif request or limit:
            amounts[resource] = limit or request
    if STORAGE in amounts:
        amounts[STORAGE] = max(amounts[STORAGE], rules.least_container_storage)
    return amounts


def _with_cpu_and_memory(amounts: Amounts, rules: Rules) -> Amounts:
    """Return a container's amounts with both CPU and memory.

    If it has neither, it gets GKE's defaults. If it has one, the other is the least that a whole pod could have.
    """
    if not rules.bytes_per_cpu or not amounts.keys() & {CPU, MEMORY}:
        return {CPU: rules.default[CPU], MEMORY: rules.default[MEMORY], **amounts}
    least_ratio, greatest_ratio = rules.bytes_per_cpu
    cpu = max(rules.minimum[CPU], _round_up(amounts.get(MEMORY, 0) / greatest_ratio, _MILLICORE))
    memory = max(rules.minimum[MEMORY], _round_up(amounts.get(CPU, 0) * least_ratio, _MEBIBYTE))
    return {CPU: cpu, MEMORY: memory, **amounts}


def _smallest_valid_total(asked_total: Amounts, rules: Rules) -> Amounts:
    """Return the pod's total, raised to meet the minimums, the CPU step and the ratio of memory to CPU."""
    total = {resource: max(amount, rules.minimum.get(resource, amount)) for resource, amount in asked_total.items()}
    if rules.bytes_per_cpu:
        least_ratio, greatest_ratio = rules.bytes_per_cpu
        total[CPU] = _round_up(max(total[CPU], total[MEMORY] / greatest_ratio), rules.cpu_step)
        if total[MEMORY] < total[CPU] * least_ratio:
            total[MEMORY] = _round_up(total[CPU] * least_ratio, _MEBIBYTE)
    return total


def _primary_container(template: dict[str, Any], layers: Sequence[Layer]) -> str:
    """Return the container that is given whatever the pod as a whole lacks."""
    names = container_names(template, "containers")
    candidates = [
        *(layer.settings.get("container") for layer in reversed(layers)),
        dig(template, "metadata", "annotations", _PRIMARY_CONTAINER_ANNOTATION),
    ]
    for name in candidates:
        if name in names:
            return name
    # Any `container` key in these layers names an init container or `*`, and neither can be the primary container.
    without_container_keys = [Layer(layer.name, {**layer.settings, "container": None}) for layer in layers]
    return main_container(template, [*without_container_keys, AUTOPILOT_LAYER], len(layers))


def _check_maximum(amounts: Amounts, rules: Rules, subject: str) -> None:
    for resource, maximum in rules.maximum.items():
        if amounts.get(resource, 0) > maximum:
            fix = "lower its requests" if _may_burst(resource, rules) else "lower its limits and requests"
            if resource != STORAGE:
                fix += ", or choose a larger compute class"
            raise _WHERE.error(
                f"{subject} needs {_quantity(resource, amounts[resource])} of {resource} under Autopilot's rules, "
                f"and the {rules.name} maximum is {_quantity(resource, maximum)}; {fix}"
            )


def _resize_patch(container: dict[str, Any], size: Amounts, rules: Rules) -> dict[str, Any]:
    """Return the patch that gives the container this size. An amount that is right already keeps its spelling."""
    resources: dict[str, dict[str, str]] = {}
    for resource, amount in size.items():
        request, limit = _request_and_limit(container, resource)
        stays_unlimited = _may_burst(resource, rules) and dig(container, "resources", "limits", resource) is None
        if request != amount:
            resources.setdefault("requests", {})[resource] = _quantity(resource, amount)
        if limit < amount and not stays_unlimited:
            resources.setdefault("limits", {})[resource] = _quantity(resource, amount)
    return {"name": container["name"], "resources": resources}


def _quantity(resource: str, amount: Fraction) -> str:
    return format_quantity(amount, binary=resource != CPU and amount % _MEBIBYTE == 0)


def _round_up(amount: Fraction, step: Fraction) -> Fraction:
    return math.ceil(amount / step) * step
