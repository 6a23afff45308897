"""Turns an object's changes into the lines that --diff shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import unified_diff
from typing import Any, NamedTuple

from .._layers.layers import LAYER
from .._objects.reference import ObjectRef
from .._redact import redacted_value
from .._schema.changes import Change, Path, path_text, value_text
from .._schema.shapes import fold_name
from .document import SharedDiff
from .excerpts import differing_excerpts

_LONGEST_VALUE = 400
_POD_FIELDS = LAYER.spellings.keys() - {"spec", "metadata", "container", "kind", "unpin"}


class Diff(NamedTuple):
    """One object's diff, in the form that Ansible prints."""

    before_header: str
    after_header: str
    before: str
    after: str


def diff_of(ref: ObjectRef, changes: Sequence[Change], is_new: bool) -> Diff:
    """Return a diff with a line for the old and the new value of every change, with secrets hidden."""
    before_lines = []
    after_lines = ["(a new object)\n"] if is_new else []
    for change in changes:
        place = place_text(change.path)
        old_text, new_text = shown_values(ref.kind, change)
        if change.before is not None:
            before_lines.append(f"{place}: {old_text}\n")
            # Hidden values read the same, and Ansible would then show no difference.
            if new_text == old_text:
                new_text += " (changed)"
        if change.after is not None:
            after_lines.append(f"{place}: {new_text}\n")
    if not before_lines and not after_lines:
        after_lines.append("(only the order of a list, or the undo record)\n")
    return Diff(str(ref), str(ref), "".join(before_lines), "".join(after_lines))


def shared_diffs(diffs: Sequence[Mapping[str, str]]) -> list[SharedDiff]:
    """Return the lines of the diffs in a task's result. Objects that get the same changes share theirs.

    A container that is named after its workload goes by `<name>` in a shared diff.
    """
    by_pattern = defaultdict(list)
    for diff in diffs:
        own_container = f"containers[{diff['after_header'].rpartition('/')[2]}]"
        pattern = tuple(diff[side].replace(own_container, "containers[<name>]") for side in ("before", "after"))
        by_pattern[pattern].append(diff)
    shared = []
    for pattern, alike in by_pattern.items():
        texts = {(diff["before"], diff["after"]) for diff in alike}
        lines = _signed_lines(*(texts.pop() if len(texts) == 1 else pattern))
        shared.append(SharedDiff([diff["after_header"] for diff in alike], lines))
    return shared


def _signed_lines(before: str, after: str) -> list[str]:
    """Return the changed lines with their signs and a little context. An empty line stands between two hunks."""
    lines = list(unified_diff(before.splitlines(), after.splitlines(), lineterm=""))[3:]
    return ["" if line.startswith("@@") else line for line in lines]


def field_of(change: Change) -> str:
    """Return the name of the field of the pod, or of one of its containers, that holds the change."""
    path = change.path
    # A name in capitals is one of AWX's settings, and the job pod that it holds counts as one field.
    if not str(_second_step(path)).isupper():
        path = _from_pod_spec(path)
    is_in_container = len(path) > 3 and path[1] in ("containers", "initContainers")
    return str(path[3] if is_in_container else _second_step(path))


def _from_pod_spec(path: Path) -> Path:
    """Return the path with the pod's field as its second step, without the blocks of a custom resource before it."""
    for index, step in enumerate(path[1:]):
        if isinstance(step, str) and fold_name(step) in _POD_FIELDS:
            return path[index:]
    return path


def _second_step(path: Path) -> Any:
    return path[1] if len(path) > 1 else path[0]


def place_text(path: Path) -> str:
    """Return the path of a change as a diff shows it."""
    last_step = path[-1] if path else None
    # An affinity term has no name but its content, which the value shows already.
    is_nameless_entry = isinstance(last_step, dict) and any(isinstance(key, dict) for key in last_step.values())
    return f"{path_text(path[:-1])}[]" if is_nameless_entry else path_text(path)


def shown_values(kind: str, change: Change) -> tuple[str, str]:
    """Return the old and the new value in one line each, with secrets hidden and long values cut."""
    before, after = (
        value_text(redacted_value(kind, change.path, value)).replace("\n", "\\n")
        for value in (change.before, change.after)
    )
    return differing_excerpts(before, after, _LONGEST_VALUE)
