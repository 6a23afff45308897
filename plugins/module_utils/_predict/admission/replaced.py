"""Finds the settings that an object does not show, and describes them for a finding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._objects.kinds import PLACEMENT_FIELDS
from ..._record.replay import value_at
from ..._schema.changes import Change, Path, path_text, value_text
from ..._schema.shapes import Shape
from ..._wording import abridged
from ..comparison import unmet_changes

PLACEMENT_AND_CLASS_FIELDS = (*PLACEMENT_FIELDS, "priorityClassName", "runtimeClassName", "schedulerName")
# A message shows the values of only these fields, since any other may hold a secret.
_FIELDS_WITH_SHOWN_VALUES = (*PLACEMENT_AND_CLASS_FIELDS, "resources")


def replaced_settings(shape: Shape, settings: Sequence[Change], actual: Any) -> list[Change]:
    """Return the settings' changes that a value does not show. A default that fills a removed field does not count."""
    comparable = [change for change in settings if not change.is_bookkeeping and not _may_get_default(change)]
    return unmet_changes(comparable, actual, shape)


def describe_replaced(shape: Shape, replaced: Sequence[Change], actual: Any) -> str:
    """Name the places of the replaced settings. Where a place holds another value that is safe to show, give both."""
    texts = []
    for change in replaced:
        value = value_at(shape, actual, change.path)
        is_shown = _lies_in(change.path, _FIELDS_WITH_SHOWN_VALUES) and _is_scalar(value) and _is_scalar(change.after)
        values = f" ({value_text(value)}, not {value_text(change.after)})" if is_shown else ""
        texts.append(path_text(change.path).removeprefix("spec.") + values)
    return abridged(dict.fromkeys(texts), 4)


def _may_get_default(change: Change) -> bool:
    """Return whether the change removes a value that Kubernetes itself may fill in again."""
    if change.after is not None:
        return False
    last_step = change.path[-1]
    is_default_toleration = isinstance(last_step, dict) and str(last_step.get("key")).startswith("node.kubernetes.io/")
    return is_default_toleration or not _lies_in(change.path, PLACEMENT_FIELDS)


def _lies_in(path: Path, fields: Sequence[str]) -> bool:
    return any(step in fields for step in path)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, (str, int, float))
