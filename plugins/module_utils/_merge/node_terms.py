"""Required node affinity. Terms are ORed, so two layers combine by pairing terms, not by appending them."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from typing import Any

from .._errors import PodspecError

MAX_TERMS = 256
_PARTS = ("matchExpressions", "matchFields")

Term = dict[str, Any]
Key = tuple[str, str]


def both_hold(earlier: list[Term], later: list[Term]) -> list[Term]:
    """Terms for "earlier and later", where the later layer has the last word on the keys that it names."""
    if not all(_keys([term]) for term in later):
        raise PodspecError("a term with no matchExpressions or matchFields matches no node; fill it or remove it")
    return _paired(_select(earlier, _keys(earlier) - _keys(later)), later) if later else earlier


def carry_over(current: list[Term], old: list[Term], new: list[Term]) -> list[Term]:
    """Makes the change from `old` to `new` in terms that someone has edited since, and keeps their edits."""
    # Where the edit reads as a change to some keys in every term, making it in `new` keeps new's terms whole.
    edited = _changed_keys(old, current)
    if _meaning(_with_keys_from(old, current, edited)) == _meaning(current) and edited:
        return _with_keys_from(new, current, edited)
    return _with_keys_from(current, new, _changed_keys(old, new) - edited)


def overruled(current: list[Term], old: list[Term], new: list[Term]) -> list[Term]:
    """Makes the change from `old` to `new`, whatever `current` requires of the keys that it changes."""
    return _with_keys_from(current, new, _changed_keys(old, new))


def _changed_keys(old: list[Term], new: list[Term]) -> set[Key]:
    return {key for key in _keys(old) | _keys(new) if _requirements(old, key) != _requirements(new, key)}


def _with_keys_from(terms: list[Term], source: list[Term], keys: set[Key]) -> list[Term]:
    if not keys:
        return terms
    return [term for term in _paired(_select(terms, _keys(terms) - keys), _select(source, keys)) if term]


def _meaning(terms: list[Term]) -> set[frozenset[str]]:
    return {
        frozenset(json.dumps([part, each], sort_keys=True) for part in _PARTS for each in term.get(part) or ())
        for term in terms
    }


def check_term_count(count: int) -> None:
    if count > MAX_TERMS:
        raise PodspecError(f"merging gives {count} affinity terms and the limit is {MAX_TERMS}; list values with In")


def _paired(first: list[Term], second: list[Term]) -> list[Term]:
    first, second = _distinct(first) or [{}], _distinct(second) or [{}]
    check_term_count(len(first) * len(second))
    return _distinct(
        {part: joined for part in _PARTS if (joined := [*(a.get(part) or ()), *(b.get(part) or ())])}
        for a in first
        for b in second
    )


def _keys(terms: list[Term]) -> set[Key]:
    return {(part, each.get("key")) for term in terms for part in _PARTS for each in term.get(part) or ()}


def _select(terms: list[Term], keys: Collection[Key]) -> list[Term]:
    """Each term with only the requirements on these keys. A term that was empty matched nothing, and goes."""
    return [
        {
            part: kept
            for part in _PARTS
            if (kept := [one for one in term.get(part) or () if (part, one.get("key")) in keys])
        }
        for term in terms
        if _keys([term])
    ]


def _requirements(terms: list[Term], key: Key) -> set[str]:
    return {json.dumps(term, sort_keys=True) for term in _select(terms, {key}) if term}


def _distinct(terms: Iterable[Term]) -> list[Term]:
    return list({json.dumps(term, sort_keys=True): term for term in terms}.values())
