"""Merges a patch into a value by what its fields mean. Every other merge in the collection is built on this one.

The merge never changes its inputs, and its result shares with them whatever it left alone.
"""

from __future__ import annotations

from typing import Any

from .._layers.directives import REPLACE, is_deletion
from .._layers.where import Where
from .._schema.shapes import AMOUNT, PATCH, UNION_ENTRIES, Shape
from .._wording import type_name
from .amounts import stack_rules
from .checks import check_struct
from .node_terms import check_term_count, merge_terms


def merge_value(shape: Shape, base: Any, patch: Any, where: Where) -> Any:
    """Return `base` with a patch from the layer reader merged over it. None means that the field is removed."""
    if isinstance(patch, dict):
        if shape.name == AMOUNT:
            return stack_rules(base, patch)
        return _merge_mapping(shape, _base_or_empty(base, dict, where), patch, where)
    if isinstance(patch, list):
        return _merge_list(shape, _base_or_empty(base, list, where), patch, where)
    return patch


def _base_or_empty(base: Any, expected: type, where: Where) -> Any:
    if base and not isinstance(base, expected):
        raise where.error(f"the target holds {type_name(base)} here, not {type_name(expected())}; fix the target")
    return base or expected()


def _merge_mapping(shape: Shape, base: dict[str, Any], patch: dict[str, Any], where: Where) -> Any:
    if is_deletion(patch):
        return None
    replaces_base = PATCH in patch
    merged = {} if replaces_base else _without_overruled_choice(shape, base, patch, where)
    for key, value in patch.items():
        if key == PATCH:
            continue
        result = _merge_field(shape, key, merged.get(key), value, where)
        if result is None:
            merged.pop(key, None)
        else:
            merged[key] = result
    # Required node affinity with no terms left would match no node, so it is removed.
    if shape.name == "NodeSelector" and not merged.get("nodeSelectorTerms"):
        return None
    if shape.kind == "struct":
        check_struct(shape, merged, where)
    return merged


def _merge_field(shape: Shape, key: str, base: Any, patch: Any, where: Where) -> Any:
    """Return the merged value of one key of a mapping, or None if the mapping is not to have the key."""
    # Removing something from a field that is absent must not create the field, unless that makes a one-of choice.
    if base is None and key not in shape.one_of and _only_removes(patch):
        return None
    field_shape = shape.child(key)
    result = merge_value(field_shape, base, patch, where.key(key))
    # The API server stores no empty map or keyed list. An empty struct stays, because `emptyDir: {}` has a meaning.
    if not result and result != base and (field_shape.kind == "map" or field_shape.keys):
        return None
    return result


def _only_removes(patch: Any) -> bool:
    if isinstance(patch, dict):
        return is_deletion(patch) or (bool(patch) and all(map(_only_removes, patch.values())))
    if isinstance(patch, list):
        return bool(patch) and all(map(is_deletion, patch))
    return patch is None


def _without_overruled_choice(
    shape: Shape, base: dict[str, Any], patch: dict[str, Any], where: Where
) -> dict[str, Any]:
    """Return a copy of `base` without the one-of choice that the patch replaces, such as a probe's `exec`."""
    # A profile's other fields belong to its type, so they go when the type changes.
    if shape.name in ("SeccompProfile", "AppArmorProfile") and patch.get("type") not in (None, base.get("type")):
        return {}
    chosen = [key for key in patch if key in shape.one_of and patch[key] is not None]
    if not chosen:
        return dict(base)
    filled = [key for key in chosen if patch[key] != ""]
    if len(filled) > 1:
        raise where.error(f"it has both {' and '.join(filled)}; keep one")
    return {key: value for key, value in base.items() if key in chosen or key not in shape.one_of}


def _merge_list(shape: Shape, base: list[Any], patch: list[Any], where: Where) -> list[Any]:
    deletions = [entry for entry in patch if is_deletion(entry)]
    additions = [entry for entry in patch if entry != REPLACE and not is_deletion(entry)]
    is_node_terms = shape.item.name == "NodeSelectorTerm"
    # A list without keys, such as `args`, is replaced whole, unless the patch edits it by deleting entries.
    builds_on_base = shape.keys or is_node_terms or deletions
    if REPLACE in patch or not builds_on_base:
        base = []
    if shape.item.kind == "struct" and not all(isinstance(entry, dict) for entry in base):
        raise where.error("the target's list holds an entry that is not a mapping; fix the target")
    if shape.keys:
        return _merge_keyed_list(shape, base, additions, deletions, where)
    kept = [entry for entry in base if not _is_deleted(shape, entry, deletions)]
    added = [merge_value(shape.item, None, entry, where.entry(index)) for index, entry in enumerate(additions)]
    if is_node_terms:
        return where.call(merge_terms, kept, added)
    return [entry for entry in kept if entry not in added] + added


def _merge_keyed_list(
    shape: Shape, base: list[Any], additions: list[Any], deletions: list[Any], where: Where
) -> list[Any]:
    """Merge each addition into the entry with the same identity, or else append it."""
    # A deleted entry leaves a gap, so that the entry keeps its place if the patch adds it again.
    slots = _with_gaps_for_deleted(shape, base, deletions)
    places: dict[Any, list[int]] = {}
    for place, entry in enumerate(base):
        places.setdefault(shape.identity(entry), []).append(place)
    replaces_entries = shape.item.name in UNION_ENTRIES
    for index, addition in enumerate(additions):
        here = where.entry(_entry_label(shape, addition, index))
        identity = shape.identity(addition)
        if replaces_entries:
            # Nulls and directives must be resolved first, because they are no part of the entry's identity.
            addition = merge_value(shape.item, None, addition, here)
            identity = shape.identity(addition)
        if identity not in places:
            places[identity] = [len(slots)]
            slots.append(None)
        # If the target has an entry twice, Kubernetes uses the last one. That one is merged, and the others go.
        *duplicate_places, place = places[identity]
        for duplicate_place in duplicate_places:
            slots[duplicate_place] = None
        slots[place] = addition if replaces_entries else merge_value(shape.item, slots[place], addition, here)
    merged = [entry for entry in slots if entry is not None]
    if shape.item.name.endswith("Term"):
        where.call(check_term_count, len(merged))
    return merged


def _entry_label(shape: Shape, entry: dict[str, Any], index: int) -> str | int:
    if "name" not in shape.keys:
        return index
    # If a variable was mistyped as `name: A=secret`, the part after the sign must not be shown.
    return str(entry.get("name", index)).partition("=")[0]


def _with_gaps_for_deleted(shape: Shape, entries: list[Any], deletions: list[Any]) -> list[Any]:
    """Return the entries with None in place of each deleted one."""
    # With the deletions indexed by name, removing many variables from a long list takes linear time.
    deletions_by_name: dict[Any, list[Any]] = {}
    for deletion in deletions:
        deletions_by_name.setdefault(deletion.get("name") or None, []).append(deletion)
    nameless_deletions = deletions_by_name.get(None, [])
    slots = []
    for entry in entries:
        candidates = deletions_by_name.get(entry.get("name"), []) + nameless_deletions
        slots.append(None if _is_deleted(shape, entry, candidates) else entry)
    return slots


def _is_deleted(shape: Shape, entry: Any, deletions: list[Any]) -> bool:
    """Return whether the entry, with the defaults of its keys, has all the fields of any one of the deletions."""
    if not deletions or not isinstance(entry, dict):
        return False
    defaults = {key: default or "" for key, default in shape.keys.items()}
    return any(_matches({**defaults, **entry}, deletion) for deletion in deletions)


def _matches(value: Any, pattern: Any) -> bool:
    if isinstance(pattern, dict) and isinstance(value, dict):
        return all(key == PATCH or _matches(value.get(key), expected) for key, expected in pattern.items())
    return value == pattern or (pattern is None and value == "")
