"""Pieces of messages."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(_closest(word, choices, 1, cutoff)), None)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question. If none is near: all of a few choices, or the least distant of many."""
    names = list(dict.fromkeys(choices))
    if match := nearest(word, names):
        return f"did you mean {match}?"
    if len(names) <= 10:
        return f"use one of {', '.join(names)}"
    return f"of the {len(names)} choices, the nearest are {', '.join(_closest(word, names, 3, 0))}"


def _closest(word: str, choices: Iterable[str], count: int, cutoff: float) -> list[str]:
    by_lower_case = {choice.lower(): choice for choice in choices}
    return [by_lower_case[match] for match in get_close_matches(word.lower()[:200], by_lower_case, count, cutoff)]


def type_name(value: Any) -> str:
    """Names a value's type without quoting it: it may be a secret."""
    names = ((bool, "a boolean"), (dict, "a mapping"), (list, "a list"), (str, "text"), ((int, float), "a number"))
    return next(
        (name for types, name in names if isinstance(value, types)),
        "null" if value is None else f"a {type(value).__name__}",
    )


def abridged(names: Iterable[str], limit: int = 10) -> str:
    listed = list(names)
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")


def first_lines(lines: Sequence[str], rest: str, limit: int = 20) -> list[str]:
    """`rest` speaks of those that are left out, with `{}` for their number."""
    return [*lines[:limit], rest.format(len(lines) - limit)] if len(lines) > limit else list(lines)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def sentences(*parts: str) -> str:
    return " ".join(part if part.endswith((".", "?")) else f"{part}." for part in parts if part)
