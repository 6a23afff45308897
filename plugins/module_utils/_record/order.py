"""The order of a list's entries, which taking our changes off and merging again must not disturb."""

from __future__ import annotations

from typing import Any

from .._schema.shapes import Shape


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
    kept = [identity for identity in map(shape.identity, was) if identity in now_by]
    order = list(map(shape.identity, now))
    if order[: len(kept)] != kept or any(identity in was_by for identity in order[len(kept) :]):
        return entries
    staying = [entry for entry in entries if shape.identity(entry) in live_by]
    return sorted_like(shape, live, staying) + [entry for entry in entries if shape.identity(entry) not in live_by]


def sorted_like(shape: Shape, model: list[Any], entries: Any) -> Any:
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
