"""The end of a task that asks where pods can run: its rows, made into the task's result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._findings.finding import Finding
from .._wording import first_lines
from .placement_rows import gravest_first, label_of, part_of, placement_of
from .placement_table import LabelsByNode, kubectl_lines, placement_lines, skipped_lines
from .results import finding_result, names_result, prediction_result
from .rows import Row
from .skipped import Skipped


class PlacementReport(NamedTuple):
    """All that a task which asks where pods can run has to say."""

    rows: Sequence[Row]
    skipped: Sequence[Skipped]
    # These lines go above the table.
    opening_lines: Sequence[str]
    labels_by_node: LabelsByNode

    def result(self, fails_task: Callable[[Finding], bool]) -> dict[str, Any]:
        """Return the task's result, which is a failure if `fails_task` is true of any finding."""
        table = placement_lines(self.rows, self.labels_by_node)
        result = {
            "changed": False,
            "workloads": list(map(_row_result, self.rows)),
            "skipped_items": [item._asdict() for item in self.skipped],
            "table": [*self.opening_lines, *table, *kubectl_lines(self.rows), *skipped_lines(self.skipped)],
        }
        if failures := self._failure_lines(fails_task):
            result.update(failed=True, msg="\n".join(first_lines(failures, "The table has {} more.")))
        return result

    def _failure_lines(self, fails_task: Callable[[Finding], bool]) -> list[str]:
        lines = []
        for row in gravest_first(self.rows):
            place = f"{row.file}: {label_of(row)}" if row.file else label_of(row)
            lines += [f"{place}: {finding}" for finding in placement_of(row).findings if fails_task(finding)]
        return lines


def _row_result(row: Row) -> dict[str, Any]:
    placement = placement_of(row)
    result = {**names_result(row), **prediction_result(placement)}
    if row.file:
        result["file"] = row.file
    if row.deployer:
        result["deployer"] = row.deployer
    if part_of(row):
        result["part"] = part_of(row)
    if placement.pod_names is not None:
        result["pods"] = list(placement.pod_names)
    if placement.is_pinned is not None:
        result["pinned"] = placement.is_pinned
        result["kubectl_findings"] = list(map(finding_result, placement.kubectl_findings))
    return result
