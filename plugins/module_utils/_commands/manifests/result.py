"""The result of podspec.core.manifests."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._checkout.files import FileChange
from ..._report.diffs import Diff
from ..._report.report import Report
from ..._report.rows import Row
from ..._wording import first_lines

_IN_CHECK_MODE = {"created": "Would create", "changed": "Would change", "deleted": "Would delete"}


def task_result(rows: Sequence[Row], changes: Sequence[FileChange], check_mode: bool) -> dict[str, Any]:
    """Return the result. Its diffs show fields and not the files' lines, which may hold env values."""
    if any(row.problem for row in rows):
        rows, changes = [row.not_started() for row in rows], []
    result = Report(rows, check_mode).result()
    del result["uncovered_pods"]
    for row, row_result in zip(rows, result["workloads"]):
        row_result["file"] = row.file
    if not result["diff"]:
        result["diff"] = [Diff(change.path, change.path, "", f"({change.action})\n")._asdict() for change in changes]
    lines = [
        f"{_IN_CHECK_MODE[change.action] if check_mode else change.action.title()} {change.path}" for change in changes
    ]
    table = [*(result["table"] if rows or not changes else ()), *first_lines(lines, "{} more files change.")]
    return {**result, "changed": bool(changes), "files": [change.path for change in changes], "table": table}
