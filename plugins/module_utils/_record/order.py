"""Keeps list entries in their places while our changes are taken off and merged again."""

from __future__ import annotations

from typing import Any

from .._schema.shapes import Shape


def in_live_order(shape: Shape, live: Any, was: Any, now: Any) -> Any:
    """Return `now` with its list entries where they stand in `live`, unless the new settings really move them.

    `was` and `now` are the original with the former and with the new settings. In both, our entries come after
    everyone else's. That alone must not restart pods, or break someone's $(NAME) that refers to our variable.
    """
    if now == live:
        return now
    if all(isinstance(value, dict) for value in (live, was, now)):
        return {key: in_live_order(shape.child(key), live.get(key), was.get(key), item) for key, item in now.items()}
    if all(shape.is_keyed_list(value) for value in (live, was, now)):
        return _list_in_live_order(shape, live, was, now)
    return now


def sorted_like(shape: Shape, model: list[Any], entries: Any) -> Any:
    """Return the entries in the order that they have in the list `model`.

    An entry that the model lacks stays behind the entry before it. Duplicates take the model's places in turn.
    """
    if not shape.is_keyed_list(entries):
        return entries
    free_places: dict[Any, list[int]] = {}
    for place, entry in enumerate(model):
        free_places.setdefault(shape.identity(entry), []).append(place)
    placed = []
    place = -1
    for entry in entries:
        places = free_places.get(shape.identity(entry))
        if places:
            place = places.pop(0)
        placed.append((place, entry))
    return [entry for _place, entry in sorted(placed, key=lambda pair: pair[0])]


def _list_in_live_order(shape: Shape, live: list[Any], was: list[Any], now: list[Any]) -> list[Any]:
    live_entries, former_entries = shape.by_identity(live), shape.by_identity(was)
    new_order = [shape.identity(entry) for entry in now]
    entries = [
        in_live_order(shape.item, live_entries.get(identity), former_entries.get(identity), entry)
        for identity, entry in zip(new_order, now)
    ]
    if _moves_entries([shape.identity(entry) for entry in was], new_order):
        return entries
    staying = [entry for entry in entries if shape.identity(entry) in live_entries]
    added = [entry for entry in entries if shape.identity(entry) not in live_entries]
    return sorted_like(shape, live, staying) + added


def _moves_entries(former_order: list[Any], new_order: list[Any]) -> bool:
    """Return whether the new order does more than drop entries and append new ones."""
    former_identities, new_identities = set(former_order), set(new_order)
    kept = [identity for identity in former_order if identity in new_identities]
    start, appended = new_order[: len(kept)], new_order[len(kept) :]
    return start != kept or any(identity in former_identities for identity in appended)
