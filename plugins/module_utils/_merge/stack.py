"""Merges a stack of layers into a pod template, one layer after another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._errors import PodspecError, Warn
from .._layers.layers import CONTAINER_LISTS, Layer
from .._layers.where import Where
from .._objects.kinds import dig, display_name, pod_selector, pod_template, with_pod_template
from .._schema.selectors import requirements_of
from .._schema.shapes import POD_SPEC, TEMPLATE
from .amounts import with_plain_amounts, with_rules_applied
from .autopilot import AUTOPILOT_LAYER, autopilot_options, fit_for_autopilot
from .containers import check_new_containers, container_patches, containers_of
from .env_order import in_reference_order
from .limits import check_requests_fit
from .own_selector import with_own_selector
from .service_account import with_service_account_alias
from .unpin import unpinned
from .values import merge_value

# Messages use this name for the template before any layer.
TARGET = "the target"

# A history holds each layer's name and the template after that layer. It starts with TARGET and ends with the result.
History = list[tuple[str, dict[str, Any]]]


def merge_workload(workload: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> dict[str, Any]:
    """Return a copy of the workload with the layers merged into its pod template."""
    _last_layer, template = workload_history(workload, layers, warn)[-1]
    return with_pod_template(workload, template)


def workload_history(workload: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> History:
    """Merge the layers into a workload's pod template, and return the template after each. Errors name the workload."""
    template = pod_template(workload)
    try:
        selector = pod_selector(workload)
        if selector:
            layers = with_own_selector(layers, selector)
        history = apply_layers(template, layers, warn, workload["kind"])
        check_selected_labels(selector, history)
    except PodspecError as error:
        raise PodspecError(f"{display_name(workload)}: {error}") from None
    return history


def apply_layers(template: dict[str, Any], layers: Sequence[Layer], warn: Warn, kind: str = "Pod") -> History:
    """Merge the layers into a pod template, and return the template after each.

    If the layers turn Autopilot on, its sizing comes last, by the rules for this kind of workload.
    """
    layers = with_own_selector(layers, None, dig(template, "metadata", "labels"))
    autopilot = autopilot_options(layers)
    whole_stack = layers if autopilot is None else [*layers, AUTOPILOT_LAYER]
    history = [(TARGET, template)]
    set_variables: dict[str, set[str]] = {}
    has_rules = any(any(layer.amount_rules()) for layer in layers)
    for index, layer in enumerate(layers):
        beneath, template = template, _apply_layer(template, whole_stack, index, set_variables)
        if has_rules and "spec" in template:
            spec = with_rules_applied(template["spec"], beneath.get("spec"), Where(layer.name))
            template = {**template, "spec": spec}
        history.append((layer.name, template))
    if has_rules:
        # The arithmetic stays in the history, for `explain`, and the result has only plain values.
        template = with_plain_amounts(template)
        history.append((layers[-1].name, template))
    if autopilot is None:
        _check_resources(history, template)
        return history
    fitted = fit_for_autopilot(template, layers, autopilot, kind, warn)
    _check_resources(history, fitted)
    return [*history, (AUTOPILOT_LAYER.name, fitted)]


def check_selected_labels(selector: dict[str, Any], history: History) -> None:
    """Refuse a change to a pod label that the workload's selector uses, and name the layer that made it."""
    for requirement in requirements_of(selector):
        key = requirement["key"]
        values = [dig(template, "metadata", "labels", key) for _layer_name, template in history]
        if values[0] != values[-1]:
            layer_name, _template = history[values.index(values[-1])]
            problem = "the workload's selector uses this label, so it cannot change; use another key"
            raise Where(layer_name, "labels").key(key).error(problem)


def _apply_layer(
    before: dict[str, Any], layers: Sequence[Layer], index: int, set_variables: dict[str, set[str]]
) -> dict[str, Any]:
    """Return the template with `layers[index]` merged in. The other layers help to find the main container.

    `set_variables` holds, by container, the variables that layers have set so far. This layer's are added to it.
    """
    layer = layers[index]
    where = Where(layer.name)
    template = before
    if layer.unpinned_keys and "spec" in template:
        template = {**template, "spec": unpinned(template["spec"], layer.unpinned_keys, where)}
    for patch in layer.pod_patches:
        template = merge_value(TEMPLATE, template, patch, where)
    containers = container_patches(template, layers, index)
    if containers:
        template = {**template, "spec": merge_value(POD_SPEC, template.get("spec"), containers, where)}
    _note_set_variables(containers, set_variables)
    if set_variables:
        template = _with_ordered_env(template, set_variables, layer)
    template = with_service_account_alias(before, template)
    check_new_containers(before, template, layer)
    return template


def _note_set_variables(patches: dict[str, list[Any]], set_variables: dict[str, set[str]]) -> None:
    for entries in patches.values():
        for entry in entries:
            if entry.get("env"):
                names = (variable.get("name") for variable in entry["env"])
                set_variables.setdefault(entry.get("name"), set()).update(names)


def _with_ordered_env(template: dict[str, Any], set_variables: dict[str, set[str]], layer: Layer) -> dict[str, Any]:
    """Return the template with each variable after those that it refers to, in the containers whose env was set."""

    def with_ordered_env(container: dict[str, Any]) -> dict[str, Any]:
        name = container["name"]
        if name not in set_variables or not container.get("env"):
            return container
        where = Where(layer.name, f"containers[{name}].env")
        return {**container, "env": where.call(in_reference_order, container["env"], set_variables[name])}

    for list_name in CONTAINER_LISTS:
        containers = [with_ordered_env(container) for container in containers_of(template, list_name)]
        if containers:
            template = {**template, "spec": {**template["spec"], list_name: containers}}
    return template


def _check_resources(history: History, result: dict[str, Any]) -> None:
    """Check requests against limits, but only where `result` differs from the target.

    A request in the target may have been raised by Autopilot in an earlier run, which is no mistake of the user's.
    """
    resources_history = [(layer_name, _resources_by_path(template)) for layer_name, template in history]
    _target, in_target = resources_history[0]
    for path, resources in _resources_by_path(result).items():
        if resources != in_target.get(path):
            check_requests_fit([(layer_name, by_path.get(path)) for layer_name, by_path in resources_history], path)


def _resources_by_path(template: dict[str, Any]) -> dict[str, Any]:
    """Return the `resources` of the pod and of each container, by the path that messages show."""
    resources = {"spec.resources": dig(template, "spec", "resources")}
    for list_name in CONTAINER_LISTS:
        for container in containers_of(template, list_name):
            resources[f"{list_name}[{container['name']}].resources"] = container.get("resources")
    return resources
