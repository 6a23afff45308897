"""Merges layers into one part's pod, and takes out again what the resource has no place for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..._errors import PodspecError, Warn, no_warning
from ..._layers.layers import Layer
from ..._layers.where import Where
from ..._merge.amounts import arithmetic_of
from ..._merge.own_selector import with_own_selector
from ..._merge.stack import History, check_selected_labels
from ..._merge.values import merge_value
from ..._objects.kinds import dig
from ..._record.replay import undo
from ..._schema.changes import Change, Path, changes_between, is_within, paths_overlap
from ..._schema.selectors import as_requirements
from ..._schema.shapes import NODE_TERMS, TEMPLATE, Shape
from .layout import MAIN_CONTAINER, Field, Layout, Part, Pod
from .losses import NO_FIELD, PRUNED, Loss
from .paths import with_value

_SELECTOR = ("spec", "nodeSelector")
_TERMS = ("spec", *NODE_TERMS)

_Slots = list[tuple[Field, Path]]


class LayerEdit(NamedTuple):
    """A place in a pod that a layer changed."""

    layer: str
    path: Path
    is_own: bool  # The layer is for this part alone.
    arithmetic: str = ""


class MergedPart(NamedTuple):
    """One part's pod before and after the merge, and the settings that the part could not hold."""

    part: str
    before: Pod
    pod: Pod
    edits: list[LayerEdit]
    losses: list[Loss]

    def last_edit(self, path: Path) -> LayerEdit | None:
        """Return the edit that had the last word on a path, if a layer changed the path."""
        return next((edit for edit in reversed(self.edits) if paths_overlap(edit.path, path)), None)

    def loss(self, path: Path, reason: str) -> Loss:
        """Return the loss of the setting at a path, with the layer that gave the setting."""
        edit = self.last_edit(path) or LayerEdit("", path, is_own=False)
        return Loss(self.part, path, reason, edit.layer, edit.is_own)


def merge_part(
    layout: Layout, part: Part, pod: Pod, shared_layers: Sequence[Layer], own_layers: Sequence[Layer], warn: Warn
) -> MergedPart:
    """Merge the shared layers and then the part's own into its pod. What no field can hold becomes a loss."""
    slots = layout.slots_of(part.name)
    try:
        history = _history(part, slots, pod, [*shared_layers, *own_layers], warn)
        check_selected_labels(dict(part.selector), history)
    except PodspecError as error:
        raise PodspecError(f"the {part.name} pod: {error}") from None
    own_names = {layer.name for layer in own_layers}
    edits = list(_edits(history, own_names))
    if own_layers:
        # A setting that repeats a shared one changes nothing above, so merge the part's own layers alone too. Without
        # the shared layers they may be incomplete, which is no fault.
        with suppress(PodspecError):
            alone = _edits(_history(part, slots, pod, own_layers, no_warning), own_names)
            edits += [edit for edit in alone if not edit.arithmetic]
    return _without_losses(MergedPart(part.name, pod, history[-1][1], edits, []), part, slots, warn)


def _history(part: Part, slots: _Slots, pod: Pod, layers: Sequence[Layer], warn: Warn) -> History:
    """Return the pod as it is after each layer."""
    if part.selector or part.labels:
        layers = with_own_selector(layers, dict(part.selector), part.labels)
    if part.main_container:
        layers = [Layer("the operator", {"container": part.main_container}), *layers]
    history = part.merge(pod, layers, warn)
    if _has_field_for(_TERMS, slots) and not _has_field_for(_SELECTOR, slots):
        return [(layer, _selector_as_term(layer, merged_pod)) for layer, merged_pod in history]
    return history


def _has_field_for(path: Path, slots: _Slots) -> bool:
    return any(is_within(path, slot_path) for _field, slot_path in slots)


def _selector_as_term(layer: str, pod: Pod) -> Pod:
    """Return the pod with its node selector turned into a required term of node affinity."""
    selector = dig(pod, *_SELECTOR) or {}
    term = {"matchExpressions": as_requirements(dict(sorted(selector.items())))}
    patch = with_value(None, _TERMS, [term]) if selector else {}
    return merge_value(TEMPLATE, with_value(pod, _SELECTOR, None), patch, Where(layer))


def _edits(history: History, own_names: set[str]) -> Iterator[LayerEdit]:
    for (_earlier_layer, before), (layer, after) in zip(history, history[1:]):
        for change in changes_between(TEMPLATE, before, after):
            if not change.is_bookkeeping:
                yield LayerEdit(layer, change.path, layer in own_names, arithmetic_of(change.after))


def _without_losses(merged: MergedPart, part: Part, slots: _Slots, warn: Warn) -> MergedPart:
    """Take the changes that the resource cannot hold out of the merged pod, and list them as losses."""
    changes = list(changes_between(TEMPLATE, merged.before, merged.pod))
    losses = []
    for change in changes:
        if change.is_bookkeeping:
            continue
        try:
            objection = part.objection(change, warn) if part.objection else None
        except PodspecError as error:
            edit = merged.last_edit(change.path)
            raise Where(edit.layer if edit else "").error(error) from None
        if reason := objection or _why_no_field_holds(change, slots):
            losses.append(merged.loss(change.path, reason))
    # The mappings and lists that were made to hold a lost value go too, but only if nothing else is in them.
    lost = [change for change in changes if any(is_within(loss.path, change.path) for loss in losses)]
    return merged._replace(pod=undo(TEMPLATE, merged.pod, lost), losses=losses)


def _why_no_field_holds(change: Change, slots: _Slots) -> str | None:
    """Return why no field can hold the change, or None if one can."""
    holders = [(field, slot_path) for field, slot_path in slots if is_within(change.path, slot_path)]
    if not holders:
        return NO_FIELD
    field, slot_path = holders[-1]
    # A list of containers can hold the main container's settings only under that container's real name.
    if change.path[2:3] == ({"name": MAIN_CONTAINER},) and len(slot_path) < 3:
        return NO_FIELD
    value = change.after
    for step in reversed(change.path[len(slot_path) :]):
        value = {step: value} if isinstance(step, str) else [value]
    return None if _survives_pruning(field.schema, value) else PRUNED


def _survives_pruning(schema: Shape, value: Any) -> bool:
    if isinstance(value, list):
        return all(_survives_pruning(schema.item, entry) for entry in value)
    if not isinstance(value, dict) or schema.kind not in ("struct", "map"):
        return True
    if not schema.keeps_unknown_fields and value.keys() - schema.fields.keys():
        return False
    return all(_survives_pruning(schema.child(key), item) for key, item in value.items())
