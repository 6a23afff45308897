"""The one merge. It never changes its inputs, and its result shares with them what it left alone."""

from __future__ import annotations

from typing import Any

from .._layers.directives import REPLACE, is_deletion
from .._layers.where import Where
from .._schema.shapes import PATCH, UNION_ENTRIES, Shape
from .._wording import type_name
from .checks import check_struct
from .node_terms import check_term_count, merge_terms


def merge_value(shape: Shape, base: Any, patch: Any, where: Where) -> Any:
    """`patch`, as the reader gives it, over `base`. None means that the field goes."""
    if isinstance(patch, dict):
        return _merge_mapping(shape, _existing(base, dict, where), patch, where)
    if isinstance(patch, list):
        return _merge_list(shape, _existing(base, list, where), patch, where)
    return patch


def _existing(base: Any, expected: type, where: Where) -> Any:
    if base and not isinstance(base, expected):
        raise where.error(f"the target holds {type_name(base)} here, not {type_name(expected())}; mend the target")
    return base or expected()


def _merge_mapping(shape: Shape, base: dict[str, Any], patch: dict[str, Any], where: Where) -> Any:
    if is_deletion(patch):
        return None
    merged = {} if PATCH in patch else _without_rivals(shape, base, patch, where)
    for key, value in patch.items():
        if key == PATCH:
            continue
        child, former = shape.child(key), merged.get(key)
        # Removing from something that is not there must not create it.
        is_moot = former is None and key not in shape.one_of and _only_removes(value)
        result = None if is_moot else merge_value(child, former, value, where.key(key))
        # The API server stores no empty list or map. An empty struct, such as emptyDir, has a meaning.
        if result is None or (not result and (child.kind == "map" or child.keys) and former != result):
            merged.pop(key, None)
        else:
            merged[key] = result
    if shape.name == "NodeSelector" and not merged.get("nodeSelectorTerms"):
        return None
    if shape.kind == "struct":
        check_struct(shape, merged, where)
    return merged


def _only_removes(patch: Any) -> bool:
    if isinstance(patch, dict):
        return is_deletion(patch) or (bool(patch) and all(map(_only_removes, patch.values())))
    return patch is None or (isinstance(patch, list) and bool(patch) and all(map(is_deletion, patch)))


def _without_rivals(shape: Shape, base: dict[str, Any], patch: dict[str, Any], where: Where) -> dict[str, Any]:
    """A copy of `base` without the one-of choice that `patch` overrules."""
    if shape.name in ("SeccompProfile", "AppArmorProfile") and patch.get("type") not in (None, base.get("type")):
        return {}
    chosen = [key for key in patch if key in shape.one_of and patch[key] is not None]
    if len(filled := [key for key in chosen if patch[key] != ""]) > 1:
        raise where.error(f"it has both {' and '.join(filled)}; keep one")
    return {key: value for key, value in base.items() if not chosen or key in chosen or key not in shape.one_of}


def _merge_list(shape: Shape, base: list[Any], patch: list[Any], where: Where) -> list[Any]:
    deletions = [entry for entry in patch if is_deletion(entry)]
    additions = [entry for entry in patch if entry != REPLACE and not is_deletion(entry)]
    is_terms = shape.item.name == "NodeSelectorTerm"
    if REPLACE in patch or not (shape.keys or deletions or is_terms):
        base = []
    if shape.item.kind == "struct" and not all(isinstance(entry, dict) for entry in base):
        raise where.error("the target's list holds an entry that is not a mapping; mend the target")
    if shape.keys:
        return _merge_keyed(shape, base, additions, deletions, where)
    kept = [entry for entry in base if not _is_deleted(shape, entry, deletions)]
    added = [merge_value(shape.item, None, entry, where.entry(index)) for index, entry in enumerate(additions)]
    return where.call(merge_terms, kept, added) if is_terms else [*(each for each in kept if each not in added), *added]


def _merge_keyed(shape: Shape, base: list[Any], additions: list[Any], deletions: list[Any], where: Where) -> list[Any]:
    # A deleted entry leaves a gap, so that adding it again keeps its place.
    by_name: dict[Any, list[Any]] = {}
    for deletion in deletions:
        by_name.setdefault(deletion.get("name") or None, []).append(deletion)
    merged = [
        None if any(_is_deleted(shape, entry, by_name.get(name, [])) for name in (entry.get("name"), None)) else entry
        for entry in base
    ]
    places: dict[Any, list[int]] = {}
    for index, entry in enumerate(base):
        places.setdefault(shape.identity(entry), []).append(index)
    for index, entry in enumerate(additions):
        here = where.entry(str(entry.get("name", index)).partition("=")[0] if "name" in shape.keys else index)
        identity = shape.identity(entry)
        if shape.item.name in UNION_ENTRIES:
            entry = merge_value(shape.item, None, entry, here)
            identity = shape.identity(entry)
        if identity not in places:
            places[identity] = [len(merged)]
            merged.append(None)
        # Of a target's duplicates the last one counts, and it stays alone.
        *duplicates, place = places[identity]
        for duplicate in duplicates:
            merged[duplicate] = None
        is_union = shape.item.name in UNION_ENTRIES
        merged[place] = entry if is_union else merge_value(shape.item, merged[place], entry, here)
    result = [entry for entry in merged if entry is not None]
    if shape.item.name.endswith("Term"):
        where.call(check_term_count, len(result))
    return result


def _is_deleted(shape: Shape, entry: Any, deletions: list[Any]) -> bool:
    if not deletions or not isinstance(entry, dict):
        return False
    defaults = {key: default or "" for key, default in shape.keys.items()}
    return any(_matches({**defaults, **entry}, deletion) for deletion in deletions)


def _matches(value: Any, pattern: Any) -> bool:
    if isinstance(pattern, dict) and isinstance(value, dict):
        return all(key == PATCH or _matches(value.get(key), part) for key, part in pattern.items())
    return value == pattern or (pattern is None and value == "")
