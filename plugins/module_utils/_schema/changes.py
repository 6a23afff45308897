"""The difference between two values, field by field and entry by entry."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, Union

from .shapes import UNION_ENTRIES, Shape

# A key, or the identifying fields of a list entry.
Step = Union[str, dict[str, Any]]
Path = tuple[Step, ...]

ORDER = "$order"
_WHOLE_ENTRIES = UNION_ENTRIES | {"EnvVar", "Volume", "NodeSelector", "Strategy"}


class Change(NamedTuple):
    """None stands for "absent". A path that ends in ORDER holds the steps of a list's entries."""

    path: Path
    before: Any
    after: Any

    def reversed(self) -> Change:
        return Change(self.path, self.after, self.before)

    @property
    def is_bookkeeping(self) -> bool:
        """An order, or an empty holder that came or went with its content."""
        return self.path[-1] == ORDER or all(value in (None, {}, []) for value in (self.before, self.after))


def changes_between(shape: Shape, before: Any, after: Any, path: Path = ()) -> Iterator[Change]:
    """In an order that can be played forwards, or backwards to undo."""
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
        old, new = before or {}, after or {}
        # A one-of choice goes before its successor comes, in both directions.
        for key in sorted({**old, **new}, key=lambda key: (key in shape.one_of and key not in old, key)):
            yield from changes_between(shape.child(key), old.get(key), new.get(key), (*path, key))
    if after is None:
        yield Change(path, empty, None)


def _is_divisible(shape: Shape, before: Any, after: Any) -> bool:
    """False where undoing only a part could leave something that the API server refuses."""
    present = [value for value in (before, after) if value is not None]
    if shape.kind == "list":
        return all(shape.is_keyed_list(value) for value in present)
    if not all(isinstance(value, dict) for value in present) or shape.name in _WHOLE_ENTRIES:
        return False
    return len(present) == 2 or not (shape.required or shape.one_of)


def _entry_changes(shape: Shape, before: list[Any], after: list[Any], path: Path) -> Iterator[Change]:
    """Duplicates change as one: the list of them stands in the entry's place."""
    if list(map(shape.identity, after))[: len(before)] != list(map(shape.identity, before)):
        yield Change((*path, ORDER), *([step_to(shape, entry) for entry in entries] for entries in (before, after)))
    old, new = shape.grouped(before), shape.grouped(after)
    for identity, entry in {**old, **new}.items():
        step = step_to(shape, entry[0] if isinstance(entry, list) else entry)
        yield from changes_between(shape.item, old.get(identity), new.get(identity), (*path, step))


def step_to(shape: Shape, entry: dict[str, Any]) -> dict[str, Any]:
    return {key: entry[key] for key, default in shape.keys.items() if entry.get(key) not in (None, "", default)}


def is_within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def paths_overlap(first: Path, second: Path) -> bool:
    return is_within(first, second) or is_within(second, first)


def is_contained(given: Any, current: Any) -> bool:
    """Whatever the API server, a webhook or a later owner has added to it."""
    if isinstance(given, dict) and isinstance(current, dict):
        return all(is_contained(value, current.get(key)) for key, value in given.items())
    if isinstance(given, list) and isinstance(current, list) and all(isinstance(each, dict) for each in given):
        return all(any(is_contained(each, other) for other in current) for each in given)
    return bool(given == current)


def join_key(path: str, key: str) -> str:
    if "." in key or "/" in key:
        return f'{path}["{key}"]'
    return f"{path}.{key}" if path else key


def path_key(path: Path) -> str:
    """For sets and as a key, which a path cannot be."""
    return json.dumps(path, sort_keys=True)


def path_text(path: Path) -> str:
    text = ""
    for step in path:
        text = join_key(text, step) if isinstance(step, str) else f"{text}[{_entry_label(step)}]"
    return text


def _entry_label(step: dict[str, Any]) -> str:
    if len(step) == 1 and "name" in step:
        return str(step["name"])
    if step.keys() <= {"key", "operator", "value", "effect"}:  # A toleration, in its short form.
        return "".join(
            f"{sign}{step[key]}" for sign, key in (("", "key"), ("=", "value"), (":", "effect")) if key in step
        )
    return ",".join(f"{key}={value_text(value)}" for key, value in sorted(step.items()))


def value_text(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, sort_keys=True, ensure_ascii=False)
