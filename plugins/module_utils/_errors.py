"""The collection's one error root, and help with wording errors."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any

Warn = Callable[[str], None]


class PodspecError(Exception):
    """Something the user can mend. The message says where, what is wrong and what would be right."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower()[:200], by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or else all of them."""
    names = list(choices)
    match = nearest(word, names)
    return f"did you mean {match}?" if match else f"use one of {', '.join(names)}"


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
