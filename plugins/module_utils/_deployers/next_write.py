"""Works out what an object will be after its deployer's next write, if the deployer's manifest stays the same."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._objects.reference import Manifest
from .declared import Declared
from .deployer import Deployer
from .lists import Exclusive, Keyed, Whole, identity


def after_next_write(deployer: Deployer, declared: Declared, original: Manifest, patched: Manifest) -> Manifest:
    """Return the patched object after the deployer's write. The API server may refuse what comes out."""
    if deployer.replaces:
        spec = original.get("spec")
    else:
        spec = _applied(patched.get("spec"), declared.patch.get("spec") or {})
    return with_fields_from(patched, {**patched, "spec": spec}, deployer.unwritten)


def takes_fields_from_others(patch: Any, current: Any) -> bool:
    """Return whether a server-side apply would change a value that is there, which it may only do by force."""
    if current is None:
        return False
    if isinstance(patch, Keyed):
        live_entries = {identity(entry, patch.keys): entry for entry in current}
        return any(takes_fields_from_others(entry, live_entries.get(identity(entry, patch.keys))) for entry in patch)
    if isinstance(patch, dict) and isinstance(current, dict) and not isinstance(patch, Whole):
        return any(takes_fields_from_others(value, current.get(key)) for key, value in patch.items())
    return bool(patch != current)


def with_fields_from(source: Manifest, target: Manifest, pointers: Sequence[str]) -> Manifest:
    """Return the target with the source's values at these JSON pointers."""
    for pointer in pointers:
        steps = [step.replace("~1", "/").replace("~0", "~") for step in str(pointer).split("/")[1:]]
        target = _with_value_from(source, target, steps)
    return target


def _with_value_from(source: Any, target: Any, steps: Sequence[str]) -> Any:
    if not steps:
        return source
    step, rest = steps[0], steps[1:]
    if isinstance(source, list) and isinstance(target, list):
        return [
            _with_value_from(source[index], entry, rest) if step == str(index) and index < len(source) else entry
            for index, entry in enumerate(target)
        ]
    if not isinstance(source, dict) or not isinstance(target or {}, dict):
        return target
    mapping = {**(target or {}), step: _with_value_from(source.get(step), (target or {}).get(step), rest)}
    return {key: value for key, value in mapping.items() if value is not None}


def _applied(current: Any, patch: Any) -> Any:
    if isinstance(patch, Keyed):
        return _applied_entries(current if isinstance(current, list) else [], patch)
    if not isinstance(patch, dict):
        return patch
    mapping = dict(current) if isinstance(current, dict) and not isinstance(patch, Whole) else {}
    if isinstance(patch, Exclusive):
        mapping = {key: value for key, value in mapping.items() if key in patch}
    mapping.update({key: _applied(mapping.get(key), value) for key, value in patch.items()})
    return {key: value for key, value in mapping.items() if value not in (None, [])}


def _applied_entries(current: list[Any], patch: Keyed) -> list[Any]:
    """Return the live entries with the declared ones merged into them, followed by the declared ones that were gone."""
    declared = {identity(entry, patch.keys): entry for entry in patch}
    entries = [_applied(entry, declared.pop(identity(entry, patch.keys), {})) for entry in current]
    return entries + [_applied(None, entry) for entry in declared.values()]
