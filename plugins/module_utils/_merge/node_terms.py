"""Combines and edits the terms of required node affinity.

A node must match one term, and every requirement in that term. So two layers both hold when each term of one is
paired with each term of the other. Appending terms would let the pod run on more nodes, not fewer.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from .._errors import PodspecError

MAX_TERMS = 256
_REQUIREMENT_LISTS = ("matchExpressions", "matchFields")

Term = dict[str, Any]
# What a requirement is about: the name of its list in the term, and its key.
_Key = tuple[str, Any]


def merge_terms(earlier: list[Term], later: list[Term]) -> list[Term]:
    """Return terms that require both layers' terms. The later layer has the last word on the keys that it names."""
    if not later:
        return earlier
    if not all(_keys([term]) for term in later):
        raise PodspecError("a term with no matchExpressions or matchFields matches no node; fill it or remove it")
    return _paired(_only_keys(earlier, _keys(earlier) - _keys(later)), later)


def change_keeping_edits(current: list[Term], old: list[Term], new: list[Term]) -> list[Term]:
    """Make the change from `old` to `new` in terms that someone has edited since, and keep their edits."""
    edited_keys = _changed_keys(old, current)
    # If the edit changed the same keys in every term, making that edit in `new` keeps the terms of `new` whole.
    if _meaning(_with_keys_from(old, current, edited_keys)) == _meaning(current) and edited_keys:
        return _with_keys_from(new, current, edited_keys)
    return _with_keys_from(current, new, _changed_keys(old, new) - edited_keys)


def change_overruling_edits(current: list[Term], old: list[Term], new: list[Term]) -> list[Term]:
    """Make the change from `old` to `new` in the current terms, whatever they require of the keys that it changes."""
    return _with_keys_from(current, new, _changed_keys(old, new))


def without_labels(term: Term, keys: Collection[str]) -> Term:
    """Return the term without its requirements on these node labels. A term that has none is returned as it is."""
    requirements = list(_requirements(term))
    kept = [(name, entry) for name, entry in requirements if name == "matchFields" or entry.get("key") not in keys]
    return term if kept == requirements else _term_of(kept)


def check_term_count(count: int) -> None:
    """Refuse more terms than the limit. Pairing multiplies them, so a few layers could give millions."""
    if count > MAX_TERMS:
        raise PodspecError(f"merging gives {count} affinity terms and the limit is {MAX_TERMS}; list values with In")


def _requirements(term: Term) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each requirement of the term, after the name of the list that holds it."""
    for list_name in _REQUIREMENT_LISTS:
        for requirement in term.get(list_name) or ():
            yield list_name, requirement


def _term_of(requirements: Iterable[tuple[str, dict[str, Any]]]) -> Term:
    """Return the term that holds these requirements. It is the reverse of `_requirements`."""
    lists: Term = {list_name: [] for list_name in _REQUIREMENT_LISTS}
    for list_name, requirement in requirements:
        lists[list_name].append(requirement)
    return {list_name: entries for list_name, entries in lists.items() if entries}


def _keys(terms: list[Term]) -> set[_Key]:
    return {(list_name, requirement.get("key")) for term in terms for list_name, requirement in _requirements(term)}


def _changed_keys(old: list[Term], new: list[Term]) -> set[_Key]:
    return {key for key in _keys(old) | _keys(new) if _demands_on(old, key) != _demands_on(new, key)}


def _demands_on(terms: list[Term], key: _Key) -> set[str]:
    """Return what the terms require of one key, in a form that can be compared."""
    return {_as_text(term) for term in _only_keys(terms, {key}) if term}


def _only_keys(terms: list[Term], keys: Collection[_Key]) -> list[Term]:
    """Return each term with only its requirements on these keys. An empty term matched no node, and is dropped."""
    narrowed = []
    for term in terms:
        requirements = list(_requirements(term))
        if requirements:
            kept = [(name, requirement) for name, requirement in requirements if (name, requirement.get("key")) in keys]
            narrowed.append(_term_of(kept))
    return narrowed


def _with_keys_from(terms: list[Term], source: list[Term], keys: set[_Key]) -> list[Term]:
    """Return the terms with their requirements on these keys replaced by those in `source`."""
    if not keys:
        return terms
    kept_keys = _keys(terms) - keys
    shared_keys = kept_keys & _keys(source)
    paired: list[Term] = []
    for kept in _distinct(_only_keys(terms, kept_keys)) or [{}]:
        # A term such as `pool=a, zone=1` must not come back as `pool=a, zone=2` because another term has that zone.
        shared = _meaning(_only_keys([kept], shared_keys))
        partners = [term for term in source if _meaning(_only_keys([term], shared_keys)) == shared]
        paired += _paired([kept], _only_keys(partners or source, keys))
        check_term_count(len(paired))
    return [term for term in _distinct(paired) if term]


def _paired(first: list[Term], second: list[Term]) -> list[Term]:
    """Return a term for each pair of terms, with the requirements of both."""
    first, second = _distinct(first) or [{}], _distinct(second) or [{}]
    check_term_count(len(first) * len(second))
    return _distinct(_term_of([*_requirements(left), *_requirements(right)]) for left in first for right in second)


def _meaning(terms: list[Term]) -> set[frozenset[str]]:
    """Return the terms in a form that ignores the order of terms and of requirements."""
    return {frozenset(map(_as_text, _requirements(term))) for term in terms}


def _distinct(terms: Iterable[Term]) -> list[Term]:
    return list({_as_text(term): term for term in terms}.values())


def _as_text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
