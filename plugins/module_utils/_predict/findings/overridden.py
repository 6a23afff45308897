"""Admission or a VerticalPodAutoscaler replaces a setting in a workload's new pods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._findings.finding import Finding
from ..._findings.overridden import OVERRIDDEN
from ..._layers.layers import CONTAINER_LISTS
from ..._objects.kinds import dig
from ..._schema.changes import Change, changes_between, is_within, path_text
from ..._schema.shapes import TEMPLATE
from ..._wording import abridged
from ..admission.replaced import PLACEMENT_AND_CLASS_FIELDS, describe_replaced, replaced_settings
from ..kinds import VERTICAL_AUTOSCALER
from ..prediction import Prediction

_TEMPLATE_PARTS = (("spec",), ("metadata", "labels"), ("metadata", "annotations"))


def overridden_in_pods(prediction: Prediction, settings: Sequence[Change] | None) -> Iterator[Finding]:
    """Yield a finding if a new pod would not have one of the settings.

    `settings` are the changes that they make to the pod template. A manifest does not tell which of its fields are
    settings. For one, give None, and the fields count that decide where its pods run.
    """
    asked = _placing_changes(prediction.workload.whole_template) if settings is None else settings
    amounts = [change for change in asked if _is_amount(change)]
    if amounts and settings is None and (stored := prediction.stored_workload):
        # A deployer gives the same requests each time, and they are no news.
        amounts = replaced_settings(TEMPLATE, amounts, stored.whole_template)
    managed: list[Change] = []
    for autoscaler in prediction.autoscalers.aimed_at(prediction.workload, VERTICAL_AUTOSCALER) if amounts else ():
        if own := [change for change in amounts if _manages(autoscaler, change)]:
            managed += own
            places = abridged((path_text(change.path[1:]) for change in own), 4)
            yield OVERRIDDEN.finding(
                f"VerticalPodAutoscaler {autoscaler['metadata']['name']} sets {places} in every new pod. To fix: bound "
                "it with minAllowed and maxAllowed in its resourcePolicy, or set its updateMode to Off."
            )
    yield from _overridden_by_admission(prediction, [change for change in asked if change not in managed])


def _is_amount(change: Change) -> bool:
    path = change.path
    return len(path) == 6 and (path[0], path[1], path[3]) == ("spec", "containers", "resources")


def _manages(autoscaler: dict[str, Any], change: Change) -> bool:
    """Return whether a VerticalPodAutoscaler sets a container's request, or the limit that it keeps in proportion."""
    _spec, _containers, container, _resources, side, resource = change.path
    policies = dig(autoscaler, "spec", "resourcePolicy", "containerPolicies") or ()
    by_name = {policy.get("containerName"): policy for policy in policies}
    policy = by_name.get(dig(container, "name")) or by_name.get("*") or {}
    if "Off" in (dig(autoscaler, "spec", "updatePolicy", "updateMode"), policy.get("mode")):
        return False
    if side == "limits" and (change.after is None or policy.get("controlledValues") == "RequestsOnly"):
        return False
    return resource in policy.get("controlledResources", ("cpu", "memory"))


def _overridden_by_admission(prediction: Prediction, asked: Sequence[Change]) -> Iterator[Finding]:
    if prediction.admitted_pod is None:
        return
    template = prediction.workload.whole_template
    in_template = [change for change in asked if any(is_within(change.path, part) for part in _TEMPLATE_PARTS)]
    if prediction.workload.is_daemon:
        # The controller has every pod tolerate its node's conditions for good, whatever the template says.
        in_template = [change for change in in_template if "node.kubernetes.io/" not in str(change.path[-1])]
    replaced = replaced_settings(TEMPLATE, in_template, prediction.admitted_pod)
    # What the template lacks already was replaced on the way to it, and has been reported there.
    replaced = [change for change in replaced if not replaced_settings(TEMPLATE, [change], template)]
    if replaced:
        yield OVERRIDDEN.finding(
            "Admission would change its new pods, which then differ from the settings in "
            f"{describe_replaced(TEMPLATE, replaced, prediction.admitted_pod)}. "
            "To fix: change the mutating policy or webhook that does this, or exempt these pods from it."
        )


def _placing_changes(template: dict[str, Any]) -> list[Change]:
    """Return the template's placement and resources, as changes to a template that has neither."""
    spec = template["spec"]
    bare: dict[str, Any] = {}
    placed = {field: spec[field] for field in PLACEMENT_AND_CLASS_FIELDS if field in spec}
    for list_name in CONTAINER_LISTS:
        containers = spec.get(list_name) or ()
        bare[list_name] = [{"name": container.get("name")} for container in containers]
        placed[list_name] = [
            {"name": container.get("name"), "resources": container.get("resources")} for container in containers
        ]
    return list(changes_between(TEMPLATE, {"spec": bare}, {"spec": placed}))
