"""An object's changes as the lines that --diff shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._layers.layers import LAYER
from .._objects.reference import ObjectRef
from .._redact import redacted_value
from .._schema.changes import Change, path_text, value_text
from .._schema.shapes import fold_name

_MAX_VALUE = 400
_POD_FIELDS = LAYER.spellings.keys() - {"spec", "metadata", "container", "kind"}


class Diff(NamedTuple):
    before_header: str
    after_header: str
    before: str
    after: str


def diff_of(ref: ObjectRef, changes: Sequence[Change], is_new: bool) -> Diff:
    before, after = [], ["(a new object)\n"] if is_new else []
    for change in changes:
        # An affinity term has no name but its content, which the value shows.
        is_nameless = any(isinstance(each, dict) for step in change.path[-1:] for each in _values(step))
        place = f"{path_text(change.path[:-1])}[]" if is_nameless else path_text(change.path)
        old, new = (_text(redacted_value(ref.kind, change.path, value)) for value in (change.before, change.after))
        if change.before is not None:
            before.append(f"{place}: {old}\n")
        if change.after is not None:
            after.append(f"{place}: {new}{' (changed)' if change.before is not None and new == old else ''}\n")
    if not before and not after:
        after.append("(only the order of a list, or the undo record)\n")
    return Diff(str(ref), str(ref), "".join(before), "".join(after))


def field_of(change: Change) -> str:
    """The field of the pod, or of one of its containers, that holds the change."""
    path = change.path
    # In a custom resource, the pod's field lies below the blocks of its part.
    at = next(
        (at for at, step in enumerate(path) if at and isinstance(step, str) and fold_name(step) in _POD_FIELDS), 1
    )
    path = path if str(path[:2][-1]).isupper() else path[at - 1 :]  # AWX's job pod is one setting.
    return str(path[3] if len(path) > 3 and path[1] in ("containers", "initContainers") else path[:2][-1])


def _values(step: Any) -> Any:
    return step.values() if isinstance(step, dict) else ()


def _text(value: Any) -> str:
    text = value_text(value).replace("\n", "\\n")
    return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}..."
