"""Merges layers into one part's pod, and takes out again what the resource has no place for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..._errors import PodspecError, Warn, no_warning
from ..._layers.layers import Layer
from ..._layers.where import Where
from ..._merge.own_selector import with_own_selector
from ..._merge.stack import History, check_selected_labels
from ..._merge.values import merge_value
from ..._objects.kinds import dig
from ..._record.replay import undo
from ..._schema.changes import Change, Path, changes_between, is_within, paths_overlap
from ..._schema.selectors import as_requirements
from ..._schema.shapes import NODE_TERMS, TEMPLATE, Shape
from .layout import MAIN, Field, Layout, Part, Pod
from .losses import NO_FIELD, PRUNED, Loss
from .paths import with_value

_SELECTOR = ("spec", "nodeSelector")
_TERMS = ("spec", *NODE_TERMS)


class Merged(NamedTuple):
    part: str
    before: Pod
    pod: Pod
    edits: list[tuple[str, Path, bool]]  # What each layer changed, and whether the layer is this part's own.
    losses: list[Loss]

    def layer_at(self, path: Path) -> tuple[str, bool]:
        """The layer that had the last word there, and whether it is this part's own."""
        return next(
            ((name, is_own) for name, each, is_own in self.edits[::-1] if paths_overlap(each, path)), ("", False)
        )

    def loss(self, path: Path, reason: str) -> Loss:
        return Loss(self.part, path, reason, *self.layer_at(path))


def merge_part(
    layout: Layout, part: Part, pod: Pod, shared: Sequence[Layer], own: Sequence[Layer], warn: Warn
) -> Merged:
    slots = layout.slots_of(part.name)
    homes = [path for _field, path in slots]
    as_terms = not any(is_within(_SELECTOR, each) for each in homes) and any(is_within(_TERMS, each) for each in homes)

    def history_of(layers: Sequence[Layer], tell: Warn) -> History:
        main = [Layer("the operator", {"container": part.main})] if part.main else []
        if part.selector or part.labels:
            layers = with_own_selector(layers, dict(part.selector), part.labels)
        history = part.merge(pod, [*main, *layers], tell)
        return [(name, _selector_as_term(name, each)) for name, each in history] if as_terms else history

    try:
        history = history_of([*shared, *own], warn)
        check_selected_labels(dict(part.selector), history)
    except PodspecError as error:
        raise PodspecError(f"the {part.name} pod: {error}") from None
    own_names = {layer.name for layer in own}
    edits = list(_edits(history, own_names))
    # Alone too, for what a part repeats from the shared layers. Alone, its layers may be incomplete.
    with suppress(PodspecError):
        edits += _edits(history_of(own, no_warning), own_names) if own else ()
    merged = Merged(part.name, pod, history[-1][1], edits, [])
    changes = list(changes_between(TEMPLATE, pod, merged.pod))
    for change in (each for each in changes if not each.is_bookkeeping):
        try:
            reason = (part.objection and part.objection(change, warn)) or _misfit(slots, change)
        except PodspecError as error:
            raise Where(merged.layer_at(change.path)[0]).error(error) from None
        if reason:
            merged.losses.append(merged.loss(change.path, reason))
    # With the holders that were made for them, which go only if they are empty.
    lost = [change for change in changes if any(is_within(loss.path, change.path) for loss in merged.losses)]
    return merged._replace(pod=undo(TEMPLATE, merged.pod, lost))


def _edits(history: History, own_names: set[str]) -> Iterator[tuple[str, Path, bool]]:
    for (_name, before), (name, after) in zip(history, history[1:]):
        changes = changes_between(TEMPLATE, before, after)
        yield from ((name, change.path, name in own_names) for change in changes if not change.is_bookkeeping)


def _selector_as_term(layer: str, pod: Pod) -> Pod:
    selector = dig(pod, *_SELECTOR) or {}
    term = {"matchExpressions": as_requirements(dict(sorted(selector.items())))}
    patch = with_value(None, _TERMS, [term]) if selector else {}
    return merge_value(TEMPLATE, with_value(pod, _SELECTOR, None), patch, Where(layer))


def _misfit(slots: list[tuple[Field, Path]], change: Change) -> str | None:
    """Why no field can hold the change, if so."""
    field, slot = next((pair for pair in slots[::-1] if is_within(change.path, pair[1])), (None, ()))
    if field is None or (change.path[2:3] == ({"name": MAIN},) and len(slot) < 3):
        return NO_FIELD
    value = change.after
    for step in reversed(change.path[len(slot) :]):
        value = {step: value} if isinstance(step, str) else [value]
    return None if _is_kept(field.schema, value) else PRUNED


def _is_kept(schema: Shape, value: Any) -> bool:
    if isinstance(value, list):
        return all(_is_kept(schema.item, entry) for entry in value)
    if not isinstance(value, dict) or schema.kind not in ("struct", "map"):
        return True
    return all(
        (schema.keeps_unknown_fields or key in schema.fields) and _is_kept(schema.child(key), value[key])
        for key in value
    )
