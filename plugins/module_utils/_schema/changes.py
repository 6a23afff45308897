"""Finds the changes between two values, field by field and entry by entry, and names their paths."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, Union

from .shapes import UNION_ENTRIES, Shape

# A step is a mapping's key, or the identifying fields of a list's entry.
Step = Union[str, dict[str, Any]]
Path = tuple[Step, ...]

# A change whose path ends in this step holds the order of a list, as the steps to its entries.
ORDER = "$order"
# These types change as a whole, because a mixture of two versions would be invalid or mean something else.
_INDIVISIBLE_TYPES = UNION_ENTRIES | {"EnvVar", "Volume", "NodeSelector", "Strategy"}


class Change(NamedTuple):
    """The value at one path, before and after. None stands for "absent"."""

    path: Path
    before: Any
    after: Any

    def reversed(self) -> Change:
        """Return the change that undoes this one."""
        return Change(self.path, self.after, self.before)

    @property
    def is_bookkeeping(self) -> bool:
        """Return whether only undo needs this change: it is about an order, or about an empty mapping or list."""
        return self.path[-1] == ORDER or all(value in (None, {}, []) for value in (self.before, self.after))


def changes_between(shape: Shape, before: Any, after: Any, path: Path = ()) -> Iterator[Change]:
    """Yield the changes from `before` to `after`, in an order that can be played forwards, or backwards to undo.

    A new mapping or list is first added empty and then filled. One that goes is first emptied and then removed.
    """
    if before == after:
        return
    if not _is_divisible(shape, before, after):
        yield Change(path, before, after)
        return
    empty: Any = [] if shape.kind == "list" else {}
    if before is None:
        yield Change(path, None, empty)
    if shape.kind == "list":
        yield from _entry_changes(shape, before or [], after or [], path)
    else:
        yield from _field_changes(shape, before or {}, after or {}, path)
    if after is None:
        yield Change(path, empty, None)


def step_to(shape: Shape, entry: dict[str, Any]) -> dict[str, Any]:
    """Return the step to an entry of a keyed list: its identifying fields, without those at their defaults."""
    return {key: entry[key] for key, default in shape.keys.items() if entry.get(key) not in (None, "", default)}


def is_within(path: Path, outer: Path) -> bool:
    """Return whether the path is `outer` itself or leads to something inside it."""
    return path[: len(outer)] == outer


def paths_overlap(first: Path, second: Path) -> bool:
    """Return whether either path is within the other."""
    return is_within(first, second) or is_within(second, first)


def is_contained(expected: Any, current: Any) -> bool:
    """Return whether `current` has all of `expected`, whatever the API server, a webhook or another owner has added."""
    if isinstance(expected, dict) and isinstance(current, dict):
        return all(is_contained(value, current.get(key)) for key, value in expected.items())
    is_list_of_mappings = isinstance(expected, list) and all(isinstance(entry, dict) for entry in expected)
    if is_list_of_mappings and isinstance(current, list):
        return all(any(is_contained(entry, candidate) for candidate in current) for entry in expected)
    return bool(expected == current)


def join_key(path: str, key: str) -> str:
    """Return the text of a path with one more key: `a.b`, or `a["b.c"]` for a key with a dot or a slash."""
    if "." in key or "/" in key:
        return f'{path}["{key}"]'
    return f"{path}.{key}" if path else key


def path_key(path: Path) -> str:
    """Return a hashable form of the path, for a set or as a mapping's key."""
    return json.dumps(path, sort_keys=True)


def path_text(path: Path) -> str:
    """Return the path as users see it, such as `spec.containers[app].image`."""
    text = ""
    for step in path:
        text = join_key(text, step) if isinstance(step, str) else f"{text}[{_entry_label(step)}]"
    return text


def value_text(value: Any) -> str:
    """Return a value as users see it: text as it is, and empty text or any other value as JSON."""
    if isinstance(value, str) and value:
        return value
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _is_divisible(shape: Shape, before: Any, after: Any) -> bool:
    """Return whether the parts can change one by one, so that undoing only some of them leaves a valid value."""
    present = [value for value in (before, after) if value is not None]
    if shape.kind == "list":
        return all(shape.is_keyed_list(value) for value in present)
    if shape.name in _INDIVISIBLE_TYPES or not all(isinstance(value, dict) for value in present):
        return False
    comes_or_goes = before is None or after is None
    is_invalid_when_empty = shape.required or shape.one_of
    return not (comes_or_goes and is_invalid_when_empty)


def _field_changes(shape: Shape, before: dict[str, Any], after: dict[str, Any], path: Path) -> Iterator[Change]:
    def new_choice_last(key: str) -> tuple[bool, str]:
        # The old choice of a one-of field must go before the new choice comes.
        return key in shape.one_of and key not in before, key

    for key in sorted({**before, **after}, key=new_choice_last):
        yield from changes_between(shape.child(key), before.get(key), after.get(key), (*path, key))


def _entry_changes(shape: Shape, before: list[Any], after: list[Any], path: Path) -> Iterator[Change]:
    """Yield the changes in a keyed list. Entries with the same identity change together, as a list."""
    only_appends = list(map(shape.identity, after[: len(before)])) == list(map(shape.identity, before))
    if not only_appends:
        old_order = [step_to(shape, entry) for entry in before]
        new_order = [step_to(shape, entry) for entry in after]
        yield Change((*path, ORDER), old_order, new_order)
    old, new = shape.grouped(before), shape.grouped(after)
    for identity, entry in {**old, **new}.items():
        step = step_to(shape, entry[0] if isinstance(entry, list) else entry)
        yield from changes_between(shape.item, old.get(identity), new.get(identity), (*path, step))


def _entry_label(step: dict[str, Any]) -> str:
    if len(step) == 1 and "name" in step:
        return str(step["name"])
    is_toleration = step.keys() <= {"key", "operator", "value", "effect"}
    if is_toleration:
        signs = {"key": "", "value": {"Gt": ">", "Lt": "<"}.get(step.get("operator", ""), "="), "effect": ":"}
        return "".join(f"{sign}{step[key]}" for key, sign in signs.items() if key in step)
    return ",".join(f"{key}={value_text(value)}" for key, value in sorted(step.items()))
