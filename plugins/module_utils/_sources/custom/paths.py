"""Values at paths in plain data. The step `{"name": NAME}` picks an entry of a list, or of a mapping with free keys."""

from __future__ import annotations

from typing import Any

from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._schema.changes import Path, Step
from ..._wording import type_name

EACH = {"name": "*"}  # In a path that comes from a schema: any entry.


def entry_names(holder: Any) -> list[str]:
    """A list whose entries have no names of their own is numbered."""
    if not isinstance(holder, list):
        return list(holder) if isinstance(holder, dict) else []
    names = [name for entry in holder if isinstance(name := dig(entry, "name"), str)]
    return names if len(set(names)) == len(holder) else list(map(str, range(len(holder))))


def value_in(value: Any, path: Path) -> Any:
    for step in path:
        key = _key(value, step)
        value = None if key is None else value[key]
    return value


def with_value(holder: Any, path: Path, value: Any) -> Any:
    """A copy with this value at the path, and with whatever it takes to hold it. None removes it."""
    if not path:
        return value
    step, key = path[0], _key(holder, path[0])
    if key is None and value is None:
        return holder
    if key is None and isinstance(step, dict):
        return [*(holder or ()), with_value(step, path[1:], value)]
    if isinstance(step, str) and holder and not isinstance(holder, dict):
        raise PodspecError(f"the resource has {type_name(holder)} where a mapping must hold {step}; mend the resource")
    copy = (holder or {}).copy()
    new = with_value(None if key is None else holder[key], path[1:], value)
    if new is None:
        del copy[key]
    else:
        copy[step if key is None else key] = new
    return copy


def overlaid(default: Any, override: Any) -> Any:
    """Mappings merge, null keeps the default, and anything else replaces it: lists too."""
    if not isinstance(override, dict):
        return override
    default = default if isinstance(default, dict) else {}
    return {**default, **{key: overlaid(default.get(key), new) for key, new in override.items() if new is not None}}


def _key(holder: Any, step: Step) -> Any:
    name = step if isinstance(step, str) else step["name"]
    if isinstance(holder, dict):
        return name if name in holder else None
    names = entry_names(holder) if isinstance(step, dict) else []
    return names.index(name) if name in names else None
