"""Admission replaces a setting in a workload's new pods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._findings.finding import Finding
from ..._findings.overridden import OVERRIDDEN
from ..._layers.layers import CONTAINER_LISTS
from ..._schema.changes import Change, changes_between, is_within
from ..._schema.shapes import TEMPLATE
from ..admission.replaced import PLACING_FIELDS, describe_replaced, replaced_settings
from ..prediction import Prediction

_TEMPLATE_PARTS = (("spec",), ("metadata", "labels"), ("metadata", "annotations"))


def overridden_in_pods(prediction: Prediction, settings: Sequence[Change] | None) -> Iterator[Finding]:
    """Yield a finding if the dry run of a new pod lacks one of the settings.

    `settings` are the changes that they make to the pod template. A manifest does not tell which of its fields are
    settings. For one, give None, and the fields count that decide where its pods run.
    """
    if prediction.admitted_pod is None:
        return
    template = prediction.workload.whole_template
    asked = _placing_changes(template) if settings is None else settings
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
    placed = {field: spec[field] for field in PLACING_FIELDS if field in spec}
    for list_name in CONTAINER_LISTS:
        containers = spec.get(list_name) or ()
        bare[list_name] = [{"name": container.get("name")} for container in containers]
        placed[list_name] = [
            {"name": container.get("name"), "resources": container.get("resources")} for container in containers
        ]
    return list(changes_between(TEMPLATE, {"spec": bare}, {"spec": placed}))
