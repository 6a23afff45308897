"""Reads and writes AWX's job pod override, which is an entry of `extra_settings` whose value is Python source."""

from __future__ import annotations

import ast
import json
from contextlib import suppress
from typing import Any

from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._schema.changes import Path
from ..._schema.shapes import TEMPLATE, Shape
from ..._wording import type_name
from ..custom.braces import serialize_safely
from ..custom.forms import Form, read_text
from ..custom.layout import Pod
from ..custom.paths import overlaid, with_value
from .awx_jobs import DEFAULT_POD, smallest_override

JOB_SETTING = "DEFAULT_EXECUTION_QUEUE_POD_SPEC_OVERRIDE"

_POD_KEYS = ("apiVersion", "kind", "metadata", "spec", "status")
# The operator pastes the value into a YAML block that has this indentation.
_BLOCK_INDENT = "    "


class Override(Form):
    """The form of the job pod: an entry of `extra_settings`. The field's path is the name of the setting."""

    def stored_in(self, path: Path) -> Path:
        """Return the path of `extra_settings`."""
        return ("extra_settings",)

    def place(self, path: Path) -> str:
        """Return the entry's place in the resource, for a message."""
        return f"spec.extra_settings[{path[0]}]"

    def raw(self, spec: dict[str, Any], path: Path) -> Any:
        """Return the entry's value, or None if there is no entry."""
        settings, index = _find_setting(spec, path)
        return settings[index].get("value") if index < len(settings) else None

    def with_raw(self, spec: dict[str, Any], path: Path, raw: Any) -> dict[str, Any]:
        """Return the spec with this value in the entry. None removes the entry."""
        settings, index = _find_setting(spec, path)
        entries = [] if raw is None else [{"setting": path[0], "value": raw}]
        return with_value(spec, ("extra_settings",), [*settings[:index], *entries, *settings[index + 1 :]] or None)

    def read(self, shape: Shape, raw: Any) -> Any:
        """Return the job pod that AWX makes of this override and its default pod."""
        return overlaid(DEFAULT_POD, _read_override(raw) or {})

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        """Return a one-line Python string that holds the override as JSON. Raise unless it reads back as this pod."""
        override = {} if value == DEFAULT_POD else smallest_override(value, _read_override(former))
        with suppress(TypeError, ValueError):
            source = serialize_safely(override, _as_python_string, former, _read_override)
            if overlaid(DEFAULT_POD, json.loads(ast.literal_eval(source))) == overlaid(DEFAULT_POD, value):
                return source
        raise PodspecError(
            "it holds a value that JSON cannot carry, so AWX would not read the same pod back; "
            "write the override with text keys and plain YAML values"
        )

    def can_restore(self, raw: Any) -> bool:
        """Tell whether writing this earlier value back would take effect. AWX ignores an empty or absent one."""
        return _read_override(raw) is not None


def stray_keys(override: dict[str, Any]) -> list[str]:
    """Return the keys at the top of an override that are no fields of a pod."""
    return [str(key) for key in override if key not in _POD_KEYS]


def _as_python_string(override: Pod) -> str:
    return repr(json.dumps(override, allow_nan=False))


def _find_setting(spec: dict[str, Any], path: Path) -> tuple[list[Any], int]:
    """Return `extra_settings` and the setting's index, or the list's length. Of duplicates, Python keeps the last."""
    settings = spec.get("extra_settings") or []
    indexes = [index for index, entry in enumerate(settings) if str(dig(entry, "setting")).strip() == path[0]]
    return settings, indexes[-1] if indexes else len(settings)


def _read_override(value: Any) -> dict[str, Any] | None:
    """Return the override in a value of `extra_settings`, or None for an empty text, which AWX takes for no setting."""
    if not isinstance(value, str):
        return _as_override(value)
    source = value.strip()
    if "\n" not in source:
        return _as_override(_evaluated(source or "None"))
    problems = []
    for reading in _readings(source):
        try:
            override = _as_override(_evaluated(reading))
        except PodspecError as error:
            problems.append(str(error))
            continue
        if not (keys := stray_keys(override or {})):
            return override
        problems.append(f"it has {keys[0]} beside spec, where a pod has no such field; check its indentation")
    raise PodspecError(problems[0])


def _readings(source: str) -> list[str]:
    """Return the ways to read Python source of several lines, the operator's way first.

    The operator's YAML block takes its own indentation off every further line, but only if all of them carry it. If
    they do not, the author has indented the source as in an ordinary file, and it is read as it stands.
    """
    first_line, *further_lines = source.split("\n")
    if not all(line.startswith(_BLOCK_INDENT) for line in further_lines if line.strip()):
        return [source]
    return ["\n".join([first_line, *(line.removeprefix(_BLOCK_INDENT) for line in further_lines)]), source]


def _evaluated(source: str) -> Any:
    try:
        return ast.literal_eval(source)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        raise PodspecError("the value is not a quoted Python string") from None


def _as_override(setting: Any) -> dict[str, Any] | None:
    """Return the override in the setting's Python value, which is YAML text, JSON text or a mapping."""
    if isinstance(setting, str):
        return (read_text(TEMPLATE, setting) or {}) if setting else None
    if setting is not None and not isinstance(setting, dict):
        raise PodspecError(f"the value is {type_name(setting)}, not a pod")
    return setting
