"""Builds the pieces that many messages share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import Any

_MOST_CHOICES_LISTED = 10
# A comparison takes quadratic time, and no real name is longer than this.
_LONGEST_WORD_COMPARED = 200
# A boolean is also an int, so it must come before the numbers.
_TYPE_NAMES = (
    (type(None), "null"),
    (bool, "a boolean"),
    (dict, "a mapping"),
    (list, "a list"),
    (str, "text"),
    ((int, float), "a number"),
)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the choice that is most like the word, or None if none reaches the cutoff. Case does not count."""
    matches = _closest(word, choices, count=1, cutoff=cutoff)
    return matches[0] if matches else None


def nearest_first(word: str, choices: Iterable[str], cutoff: float = 0.6) -> list[tuple[str, float]]:
    """Return the few choices that are most like the word, each with its likeness from 0 to 1."""
    word = word[:_LONGEST_WORD_COMPARED]
    matches = _closest(word, choices, count=_MOST_CHOICES_LISTED, cutoff=cutoff)
    return [(match, SequenceMatcher(None, match.lower(), word.lower()).ratio()) for match in matches]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return what to tell a user who typed an unknown word: the nearest choice, or else some choices to pick from."""
    names = list(dict.fromkeys(choices))
    if match := nearest(word, names):
        return f"did you mean {match}?"
    if len(names) <= _MOST_CHOICES_LISTED:
        return f"use one of {', '.join(names)}"
    return f"of the {len(names)} choices, the nearest are {', '.join(_closest(word, names, count=3, cutoff=0))}"


def type_name(value: Any) -> str:
    """Return the value's type in a user's words. Messages show this in place of the value, which may be a secret."""
    for types, name in _TYPE_NAMES:
        if isinstance(value, types):
            return name
    return f"a {type(value).__name__}"


def abridged(names: Iterable[str], limit: int = 10) -> str:
    """Return the first names with commas between them, and the number of the rest: "a, b and 3 more"."""
    all_names = list(names)
    shown = ", ".join(all_names[:limit])
    return f"{shown} and {len(all_names) - limit} more" if len(all_names) > limit else shown


def first_lines(lines: Sequence[str], rest: str, limit: int = 20) -> list[str]:
    """Return the first lines, followed by `rest` if any are left out. `{}` in `rest` stands for their number."""
    if len(lines) <= limit:
        return list(lines)
    return [*lines[:limit], rest.format(len(lines) - limit)]


def counted(count: int, noun: str) -> str:
    """Return the count with the noun in the singular or the plural: "1 node", "2 nodes"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def sentences(*parts: str) -> str:
    """Join the parts that are not empty, and end each with a full stop unless it has one or is a question."""
    return " ".join(part if part.endswith((".", "?")) else f"{part}." for part in parts if part)


def _closest(word: str, choices: Iterable[str], count: int, cutoff: float) -> list[str]:
    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower()[:_LONGEST_WORD_COMPARED], by_lower_case, count, cutoff)
    return [by_lower_case[match] for match in matches]
