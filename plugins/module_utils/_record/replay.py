"""Plays recorded changes backwards or forwards over a value that others may have edited since."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from .._merge.node_terms import carry_over
from .._objects.kinds import dig
from .._schema.changes import ORDER, Change, Path, Step
from .._schema.shapes import Shape


def undo(shape: Shape, value: Any, changes: list[Change]) -> tuple[Any, list[Change]]:
    """The value before the changes, and those of them that still held. A later edit by someone else stays."""
    held: list[Change] = []
    for change in reversed(changes):
        adapts = change.path[-1] == ORDER or is_terms(shape, change) or _is_holder(change)
        if adapts or value_at(shape, value, change.path) == change.after:
            held.insert(0, change)
            value = _play(shape, value, Change(change.path, change.after, change.before))
    return _reordered(shape, value, [(change.path, change.before) for change in held]), held


def redo(shape: Shape, value: Any, changes: list[Change]) -> Any:
    for change in changes:
        value = _play(shape, value, change)
    return _reordered(shape, value, [(change.path, change.after) for change in changes])


def value_at(shape: Shape, value: Any, path: Path) -> Any:
    for step in path:
        place = _place(shape, value, step)
        shape, value = _child(shape, step), None if place is None else value[place]
    return value


def in_live_order(shape: Shape, live: Any, was: Any, now: Any) -> Any:
    """`now`, with list entries where they stand in `live`, unless the step from `was` to `now` moves them.

    Undoing and redoing puts our entries last. That alone must not restart pods, or break a $(NAME) that refers to ours.
    """
    if all(isinstance(each, dict) for each in (live, was, now)) and now != live:
        return {key: in_live_order(shape.child(key), live.get(key), was.get(key), item) for key, item in now.items()}
    if now == live or not all(shape.is_keyed_list(each) for each in (live, was, now)):
        return now
    live_by, was_by, now_by = map(shape.by_identity, (live, was, now))
    entries = [
        in_live_order(shape.item, live_by.get(identity), was_by.get(identity), entry)
        for entry, identity in zip(now, map(shape.identity, now))
    ]
    kept = [identity for identity in was_by if identity in now_by]
    if list(now_by)[: len(kept)] != kept:
        return entries
    staying = [entry for entry in entries if shape.identity(entry) in live_by]
    return _sorted_like(shape, live, staying) + [entry for entry in entries if shape.identity(entry) not in live_by]


def _play(shape: Shape, value: Any, change: Change) -> Any:
    def updated(current: Any) -> Any:
        if current == change.before:
            return change.after
        if is_terms(shape, change):
            terms = carry_over(*(dig(each, "nodeSelectorTerms") or [] for each in (current, *change[1:])))
            return {"nodeSelectorTerms": terms} if terms else None
        return current if _is_holder(change) else change.after

    return value if change.path[-1] == ORDER else _update(shape, value, change.path, updated)


def _is_holder(change: Change) -> bool:
    """An empty mapping or list that came or went: it is only ever removed while it is empty."""
    return change.is_bookkeeping and change.before != change.after


def is_terms(shape: Shape, change: Change) -> bool:
    return reduce(_child, change.path, shape).name == "NodeSelector"


def _child(shape: Shape, step: Step) -> Shape:
    return shape.child(step) if isinstance(step, str) else shape.item


def _place(shape: Shape, value: Any, step: Step) -> Any:
    if isinstance(step, str):
        return step if isinstance(value, dict) and step in value else None
    identities = list(map(shape.identity, value)) if shape.is_keyed_list(value) else []
    return identities.index(shape.identity(step)) if shape.identity(step) in identities else None


def _update(shape: Shape, value: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(value)
    step = path[0]
    holder: Any = dict if isinstance(step, str) else list
    # A missing holder is made anew, but never a container, a probe or anything else that a part would not complete.
    if not isinstance(value, holder) and (value is not None or shape.required or shape.one_of):
        return value
    place = _place(shape, value, step)
    old = None if place is None else value[place]
    new = _update(_child(shape, step), old, path[1:], change)
    if new == old or (old is None and holder is dict and step in shape.one_of and shape.one_of & set(value or ())):
        return value
    copy = holder(value or ())
    if new is None:
        del copy[place]
    elif isinstance(copy, list) and place is None:
        copy.append(new)
    else:
        copy[step if place is None else place] = new
    return copy


def _reordered(shape: Shape, value: Any, orders: list[tuple[Path, Any]]) -> Any:
    for path, steps in orders:
        if path[-1] == ORDER:
            value = _update(shape, value, path[:-1], partial(_sorted_like, reduce(_child, path[:-1], shape), steps))
    return value


def _sorted_like(shape: Shape, model: list[Any], entries: Any) -> Any:
    """An entry that the model lacks stays behind its neighbour. Each duplicate takes the model's next place for it."""
    if not shape.is_keyed_list(entries):
        return entries
    places: dict[Any, list[int]] = {}
    for place, entry in enumerate(model):
        places.setdefault(shape.identity(entry), []).append(place)
    ranks = [-1]
    for entry in entries:
        ranks.append((places.get(shape.identity(entry)) or ranks[-1:]).pop(0))
    return [entry for _rank, entry in sorted(zip(ranks[1:], entries), key=lambda ranked: ranked[0])]
