"""Applies a stack of layers to a pod template."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._errors import PodspecError, Warn
from .._layers.layers import CONTAINER_LISTS, Layer
from .._layers.where import Where
from .._objects.kinds import dig, display_name, pod_selector, pod_template, with_pod_template
from .._schema.selectors import requirements_of
from .._schema.shapes import POD_SPEC, TEMPLATE
from .autopilot import AUTOPILOT_STEP, autopilot_options, fit_for_autopilot
from .containers import check_new_containers, container_patches, containers_of
from .env_order import in_reference_order
from .limits import check_requests_fit
from .own_selector import with_own_selector
from .service_account import with_service_account_alias
from .values import merge_value

TARGET = "the target"

# The template after each step, with the step's name. The first is the target and the last is the result.
History = list[tuple[str, dict[str, Any]]]


def merge_workload(workload: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> dict[str, Any]:
    return with_pod_template(workload, workload_history(workload, layers, warn)[-1][1])


def workload_history(workload: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> History:
    template = pod_template(workload)
    try:
        own = with_own_selector(layers, selector) if (selector := pod_selector(workload)) else layers
        history = apply_layers(template, own, warn, workload["kind"])
        check_selected_labels(selector, history)
    except PodspecError as error:
        raise PodspecError(f"{display_name(workload)}: {error}") from None
    return history


def apply_layers(template: dict[str, Any], layers: Sequence[Layer], warn: Warn, kind: str = "Pod") -> History:
    history, layers = [(TARGET, template)], with_own_selector(layers, None, dig(template, "metadata", "labels"))
    variables: dict[str, set[str]] = {}
    autopilot = autopilot_options(layers)
    steps = layers if autopilot is None else [*layers, AUTOPILOT_STEP]
    for index, layer in enumerate(layers):
        before = template
        for patch in layer.pod_patches:
            template = merge_value(TEMPLATE, template, patch, Where(layer.name))
        containers = container_patches(template, steps, index)
        for entry in (entry for entries in containers.values() for entry in entries if entry.get("env")):
            variables.setdefault(entry.get("name"), set()).update(each.get("name") for each in entry["env"])
        if containers:
            template = {**template, "spec": merge_value(POD_SPEC, template.get("spec"), containers, Where(layer.name))}
        template = _with_ordered_env(template, variables, layer)
        template = with_service_account_alias(before, template)
        check_new_containers(before, template, layer)
        history.append((layer.name, template))
    if autopilot is None:
        _check_resources(history, template)
        return history
    fitted = fit_for_autopilot(template, layers, autopilot, kind, warn)
    _check_resources(history, fitted)
    return [*history, (AUTOPILOT_STEP.name, fitted)]


def _with_ordered_env(template: dict[str, Any], variables: dict[str, set[str]], layer: Layer) -> dict[str, Any]:
    def ordered(container: dict[str, Any]) -> dict[str, Any]:
        name = container["name"]
        if name not in variables or not container.get("env"):
            return container
        where = Where(layer.name, f"containers[{name}].env")
        return {**container, "env": where.call(in_reference_order, container["env"], variables[name])}

    lists = {name: list(map(ordered, found)) for name in CONTAINER_LISTS if (found := containers_of(template, name))}
    return {**template, "spec": {**template["spec"], **lists}} if variables and lists else template


def _check_resources(history: History, result: dict[str, Any]) -> None:
    """Only where `result` differs from the target: a request that Autopilot raised earlier is no mistake."""
    steps = [(name, dict(_each_resources(template))) for name, template in history]
    for path, final in _each_resources(result):
        if final != steps[0][1].get(path):
            check_requests_fit([(name, resources.get(path)) for name, resources in steps], path)


def _each_resources(template: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield "spec.resources", dig(template, "spec", "resources")
    for list_name in CONTAINER_LISTS:
        for container in containers_of(template, list_name):
            yield f"{list_name}[{container['name']}].resources", container.get("resources")


def check_selected_labels(selector: dict[str, Any], history: History) -> None:
    for key in (each["key"] for each in requirements_of(selector)):
        values = [(name, dig(template, "metadata", "labels", key)) for name, template in history]
        if values[0][1] != values[-1][1]:
            culprit = next(name for name, value in values if value == values[-1][1])
            problem = "the workload's selector uses this label, so it cannot change; use another key"
            raise Where(culprit, "labels").key(key).error(problem)
