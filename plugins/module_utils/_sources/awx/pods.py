"""Merges layers into the pods that an AWX resource stands for, and reads the resource's fields back off them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..._errors import PodspecError, Warn, abridged
from ..._layers.layers import Layer
from ..._merge.stack import History, apply_layers
from ..._objects.reference import Manifest
from ..._record.replay import redo, undo, value_at
from ..._schema.changes import Change, Path, changes_between, path_text
from ..._schema.labels import check_label_key, check_label_value
from ..._schema.shapes import TEMPLATE
from .fields import JOB_SETTING, JOBS, Field, Slot, bare_pod, main_container
from .job_pod import merge_job_pod
from .view import Resource, Values

_ELSEWHERE = "the workloads role can patch it in, until the operator next changes the workload"


def pod_of(resource: Resource, values: Values, component: str) -> dict[str, Any]:
    """The component's pod template, as far as the resource decides it."""
    if component == JOBS:
        return values.get(JOB_SETTING) or {}
    changes = [
        Change(slot.path, None, values[field.name])
        for field in resource.fields
        for slot in field.slots
        if slot.component == component and field.name in values
    ]
    return redo(TEMPLATE, bare_pod(resource.name, component), changes)


class Declaration:
    """The defaults, and each component's own layers."""

    def __init__(self, resource: Resource, defaults: list[Layer], own: dict[str, list[Layer]], warn: Warn) -> None:
        self._resource, self._defaults, self._own, self._warn = resource, defaults, own, warn
        self._own_paths: dict[str, list[Path]] = {}

    def apply(self, manifest: Manifest) -> Manifest:
        values = self._resource.values(manifest)
        pods = {component: self._merged(values, component) for component in self._own}
        wanted = {field.name: _agreed(field, values.get(field.name), pods) for field in self._resource.fields}
        return self._resource.with_values(manifest, wanted)

    def check_stored(self, sent: Values, stored: Values, warn: Warn) -> None:
        """The API server prunes what the installed CRD has no place for, such as a GPU, without a word."""
        self._warn = warn
        lost = [
            Slot(slot.component, (*slot.path, *change.path))
            for field in self._resource.fields
            for change in changes_between(field.shape, stored.get(field.name), sent.get(field.name))
            if change.after is not None and not change.is_bookkeeping
            for slot in field.slots
        ]
        self._report(lost, "the AWX resource's definition in this cluster has no place for")

    def _merged(self, values: Values, component: str) -> dict[str, Any]:
        pod, own = pod_of(self._resource, values, component), self._own[component]
        if not self._defaults and not own:
            return pod
        if component == JOBS:
            self._resource.check_readable({JOB_SETTING})
        try:
            if component == JOBS:
                return merge_job_pod(pod, [*self._defaults, *own], self._warn)
            history = self._history(pod, component, [*self._defaults, *own], self._warn)
        except PodspecError as error:
            raise PodspecError(f"the {component} pod: {error}") from None
        names = {layer.name for layer in own}
        steps = [(before, after) for (_earlier, before), (name, after) in zip(history, history[1:]) if name in names]
        # Alone too, for what a component repeats from the defaults. Alone, its layers may be incomplete.
        with suppress(PodspecError):
            steps.append((pod, self._history(pod, component, own, lambda _message: None)[-1][1]))
        self._own_paths[component] = [path for step in steps for path in _changed(*step)]
        slots = [slot.path for field in self._resource.fields for slot in field.slots if slot.component == component]
        homeless = [path for path in _changed(pod, history[-1][1]) if not any(_within(path, each) for each in slots)]
        self._report((Slot(component, path) for path in homeless), "the AWX resource has no field for")
        return self._fit_for_labels(pod, history[-1][1]) if component == "postgres" else history[-1][1]

    def _fit_for_labels(self, before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
        """The operator pastes postgres_annotations among the pod's labels, where most texts would stop the database."""
        changes = changes_between(TEMPLATE, before, after)
        added = [each for each in changes if each.path[:-1] == ("metadata", "annotations") and each.after is not None]
        unfit = [change for change in added if not _is_label(str(change.path[-1]), change.after)]
        reason = "awx-operator 2.19 turns postgres_annotations into labels"
        self._report((Slot("postgres", each.path) for each in unfit), f"{reason}, and a label cannot hold")
        if kept := [change.path for change in added if change not in unfit]:
            self._warn(f"{reason}, so the postgres pod may get {_listed(kept)} as a label")
        return undo(TEMPLATE, after, unfit)

    def _history(self, pod: dict[str, Any], component: str, layers: list[Layer], warn: Warn) -> History:
        main = Layer("awx-operator", {"container": main_container(self._resource.name, component)})
        return apply_layers(pod, [main, *layers], warn)

    def _report(self, lost: Iterable[Slot], reason: str) -> None:
        """A default need not suit every pod. A component's own setting must reach it."""
        paths: dict[str, list[Path]] = {}
        for component, path in lost:
            paths.setdefault(component, []).append(path)
        for component, found in paths.items():
            asked = self._own_paths.get(component, ())
            if own := [path for path in found if any(_within(path, each) or _within(each, path) for each in asked)]:
                raise PodspecError(
                    f"awx_components.{component}: {reason} {_listed(own)} of the {component} pod; "
                    f"remove it ({_ELSEWHERE})"
                )
            self._warn(f"awx_defaults: {reason} {_listed(found)} of the {component} pod, so that pod goes without")


def _agreed(field: Field, before: Any, pods: dict[str, dict[str, Any]]) -> Any:
    """One value for a field that several pods or containers share."""
    wishes = [value_at(TEMPLATE, pods[slot.component], slot.path) or None for slot in field.slots]
    if all(wish == wishes[0] for wish in wishes):
        return value_at(TEMPLATE, pods[field.slots[0].component], field.slots[0].path)
    if field.adds_up:
        changes = [change for wish in wishes for change in changes_between(field.shape, before or [], wish or [])]
        union = redo(field.shape, before or [], changes)
        if all(entry in union for wish in wishes for entry in wish or ()):
            return union
    places = abridged((f"{path_text(slot.path[1:])} of {slot.component}" for slot in field.slots), 4)
    raise PodspecError(
        f"the AWX resource has one field, {field.name}, for {places}, and the settings make them differ; "
        "give them all the same value, in awx_defaults or in each of those components"
    )


def _is_label(key: str, value: str) -> bool:
    try:
        check_label_key(key)
        check_label_value(value)
    except PodspecError:
        return False
    return True


def _changed(before: dict[str, Any], after: dict[str, Any]) -> list[Path]:
    return [change.path for change in changes_between(TEMPLATE, before, after) if not change.is_bookkeeping]


def _within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def _listed(paths: list[Path]) -> str:
    return abridged(dict.fromkeys(path_text(path[1:]) for path in paths), 6)
