"""Reads and writes values at paths in plain data.

A step of a path is a key, or `{"name": NAME}`. The latter picks an entry of a list, or of a mapping with free keys.
"""

from __future__ import annotations

from typing import Any

from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._schema.changes import Path, Step
from ..._wording import type_name

# In a path that comes from a schema, this step stands for any entry.
ANY_ENTRY = {"name": "*"}


def entry_names(holder: Any) -> list[str]:
    """Return the names of a mapping's or a list's entries. A list's entries are numbered unless their names differ."""
    if not isinstance(holder, list):
        return list(holder) if isinstance(holder, dict) else []
    names = [dig(entry, "name") for entry in holder]
    if all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
        return names
    return [str(index) for index in range(len(holder))]


def value_in(value: Any, path: Path) -> Any:
    """Return what lies at the path, or None."""
    for step in path:
        key = _key_or_index(value, step)
        value = None if key is None else value[key]
    return value


def with_value(holder: Any, path: Path, value: Any) -> Any:
    """Return a copy with this value at the path, making the mappings and entries on the way. None removes the value."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    key = _key_or_index(holder, step)
    if key is None:
        return holder if value is None else _with_new_child(holder, step, rest, value)
    copy, child = holder.copy(), with_value(holder[key], rest, value)
    if child is None:
        del copy[key]
    else:
        copy[key] = child
    return copy


def overlaid(default: Any, override: Any) -> Any:
    """Return the override laid over the default, as AWX and the Ansible operators do it.

    Mappings merge, and a null keeps the default. Anything else replaces the default, and so does a list.
    """
    if not isinstance(override, dict):
        return override
    default = default if isinstance(default, dict) else {}
    merged = {key: overlaid(default.get(key), value) for key, value in override.items() if value is not None}
    return {**default, **merged}


def _with_new_child(holder: Any, step: Step, rest: Path, value: Any) -> Any:
    if isinstance(step, dict):
        # The step, `{"name": NAME}`, is also the new entry's first content.
        return [*(holder or ()), with_value(step, rest, value)]
    if holder and not isinstance(holder, dict):
        raise PodspecError(f"the resource has {type_name(holder)} where a mapping must hold {step}; fix the resource")
    return {**(holder or {}), step: with_value(None, rest, value)}


def _key_or_index(holder: Any, step: Step) -> Any:
    """Return the key or the index that a step picks in the holder, or None if the holder has no such child."""
    name = step if isinstance(step, str) else step["name"]
    if isinstance(holder, dict):
        return name if name in holder else None
    names = entry_names(holder) if isinstance(step, dict) else []
    return names.index(name) if name in names else None
