"""A layer's `unpin`, which takes node label keys out of a node selector and out of node affinity."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.shapes import NODE_TERMS, PREFERRED, REQUIRED
from .node_terms import Term, without_labels


def unpinned(spec: Any, keys: Collection[str], where: Where) -> Any:
    """Return the pod spec without what it asks of these node labels. A field that is left with nothing goes too."""
    if not keys or not isinstance(spec, dict):
        return spec
    try:
        return _with_fields(
            spec,
            nodeSelector=_selector_without(spec.get("nodeSelector"), keys),
            affinity=_affinity_without(spec, keys),
        )
    except (AttributeError, TypeError):
        raise where.key("unpin").error("the target's node selector or affinity is malformed; fix the target") from None


def _selector_without(selector: dict[str, str] | None, keys: Collection[str]) -> dict[str, str] | None:
    if not selector:
        return selector
    return {key: value for key, value in selector.items() if key not in keys} or None


def _affinity_without(spec: dict[str, Any], keys: Collection[str]) -> dict[str, Any] | None:
    affinity = spec.get("affinity")
    if not affinity or not affinity.get("nodeAffinity"):
        return affinity
    node_affinity = affinity["nodeAffinity"]
    fields: dict[str, Any] = {}
    if terms := dig(spec, *NODE_TERMS):
        remaining = _required_without(terms, keys)
        fields[REQUIRED] = {**node_affinity[REQUIRED], "nodeSelectorTerms": remaining} if remaining else None
    if node_affinity.get(PREFERRED):
        fields[PREFERRED] = _preferred_without(node_affinity[PREFERRED], keys) or None
    return _with_fields(affinity, nodeAffinity=_with_fields(node_affinity, **fields) or None) or None


def _required_without(terms: list[Term], keys: Collection[str]) -> list[Term]:
    """Return the required terms without the keys, or no terms if any node will do.

    A node needs to match only one term. A term that has lost all its requirements holds for every node, so nothing is
    required any more. Kubernetes would read it the other way: to the scheduler, an empty term matches no node.
    """
    remaining = [without_labels(term, keys) for term in terms]
    if remaining == terms:
        return terms
    if any(old and not new for old, new in zip(terms, remaining)):
        return []
    return [term for index, term in enumerate(remaining) if term not in remaining[:index]]


def _preferred_without(entries: list[dict[str, Any]], keys: Collection[str]) -> list[dict[str, Any]]:
    """Return the preferred terms without the keys. One that has lost all its requirements favours no node, and goes."""
    remaining = []
    for entry in entries:
        preference = entry.get("preference") or {}
        rest = without_labels(preference, keys)
        if rest == preference:
            remaining.append(entry)
        elif rest:
            remaining.append({**entry, "preference": rest})
    return remaining


def _with_fields(mapping: dict[str, Any], **fields: Any) -> dict[str, Any]:
    """Return a copy of the mapping with these fields. None removes a field that has a value."""
    result = dict(mapping)
    for key, value in fields.items():
        if value is not None:
            result[key] = value
        elif mapping.get(key) is not None:
            del result[key]
    return result
