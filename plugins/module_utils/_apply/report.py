"""What the user sees of a plan: rows, diffs and the closing table. Env values never appear."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._errors import abridged
from .._objects.kinds import display_name
from .._schema.changes import Change, compact, path_text
from .edits import Edit

_MAX_VALUE = 200


def plan_result(edits: Sequence[Edit], placements: Iterable[dict[str, Any]] = ()) -> dict[str, Any]:
    """A planner's result. `writes`, `diffs` and the rows whose action is not `unchanged` are in step."""
    placed = {(each["kind"], each["namespace"], each["name"]): each for each in placements}
    pending = [edit for edit in edits if edit.write]
    return {
        "rows": [_row(edit, placed) for edit in edits],
        "writes": [edit.write for edit in pending],
        "diffs": [_diff(edit) for edit in pending],
        "state": "present" if any(edit.action == "created" for edit in pending) else "patched",
    }


def row_name(row: dict[str, Any]) -> str:
    return display_name({"kind": row["kind"], "metadata": row})


def table(rows: Sequence[dict[str, Any]]) -> list[str]:
    if not rows:
        return ["No object was selected."]
    lines = [("OBJECT", "ACTION", "FIELDS", "CAN RUN ON")]
    for row in rows:
        where = abridged(row["nodes"], 3) if row["verdict"] == "fits" else row["verdict"] or "-"
        lines.append((row_name(row), row["action"], abridged(row["fields"], 4) or "-", where))
    widths = [max(map(len, column)) for column in zip(*lines)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(line, widths)).rstrip() for line in lines]


def _shown(edit: Edit) -> list[Change]:
    return [change for change in (*edit.changes, *edit.other_changes) if not change.is_bookkeeping]


def _row(edit: Edit, placed: dict[Any, dict[str, Any]]) -> dict[str, Any]:
    metadata = edit.result["metadata"]
    names = {"kind": edit.result["kind"], "namespace": metadata.get("namespace"), "name": metadata["name"]}
    placement = placed.get(tuple(names.values()), {})
    return {
        "api_version": edit.result["apiVersion"],
        **names,
        "action": edit.action,
        "fields": list(dict.fromkeys(map(_field, _shown(edit)))),
        "verdict": placement.get("verdict"),
        "nodes": placement.get("nodes", []),
    }


def _field(change: Change) -> str:
    path = change.path
    return str(path[3] if len(path) > 3 and path[1] in ("containers", "initContainers") else path[:2][-1])


def _diff(edit: Edit) -> dict[str, str]:
    name = display_name(edit.result)
    before: list[str] = []
    after = ["(a new object)"] if edit.action == "created" else []
    for change in _shown(edit):
        is_secret = edit.result["kind"] == "Secret" and change.path[0] != "metadata"
        old, new = ("(hidden)" if is_secret else _value_text(value) for value in change[1:])
        if change.before is not None:
            before.append(f"{path_text(change.path)}: {old}")
            new = f"{new} (changed)" if new == old else new
        if change.after is not None:
            after.append(f"{path_text(change.path)}: {new}")
    if not before and not after:
        after.append("(only the order of a list, or the undo record)")
    return {"before_header": name, "after_header": name, "before": _lines(before), "after": _lines(after)}


def _lines(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _value_text(value: Any) -> str:
    text = compact(_masked(value)).replace("\n", "\\n")
    return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}..."


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: "(hidden)" if key == "value" and "name" in value else _masked(item) for key, item in value.items()}
    return [_masked(item) for item in value] if isinstance(value, list) else value
