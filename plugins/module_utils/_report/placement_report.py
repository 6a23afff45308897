"""The end of a task that asks where pods can run: its rows, made into the task's result."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._findings.finding import Finding
from .._wording import first_lines
from .failure import MOST_CAUSES
from .placement_rows import part_of, placement_of
from .placement_table import (
    LabelsByNode,
    finding_lines,
    kubectl_lines,
    last_change_lines,
    placement_lines,
    skipped_lines,
)
from .results import finding_result, names_result, prediction_result
from .rows import Row
from .skipped import Skipped, without_rows
from .totals import total_lines, totals_of

_MOST_REMARKS_OF_A_FAILURE = 5
_CODE_IN_LINE = re.compile(r"(?<=: )\[[a-z_]+\]")


class PlacementReport(NamedTuple):
    """All that a task which asks where pods can run has to say."""

    rows: Sequence[Row]
    skipped: Sequence[Skipped]
    # These lines go above the table.
    opening_lines: Sequence[str]
    labels_by_node: LabelsByNode

    def result(self, fails_task: Callable[[Finding], bool]) -> dict[str, Any]:
        """Return the task's result, which is a failure if `fails_task` is true of any finding.

        Those findings go into its message, and the others below its table.
        """
        failed_rows = [row for row in self.rows if any(map(fails_task, placement_of(row).findings))]
        remarks = finding_lines(self.rows, lambda finding: not fails_task(finding))
        if failed_rows:
            remarks = first_lines(
                remarks, "The rows have {} more findings that fail nothing.", _MOST_REMARKS_OF_A_FAILURE
            )
        totals = totals_of(self.rows)
        result = {
            "changed": False,
            "workloads": list(map(_row_result, self.rows)),
            "skipped_items": [item._asdict() for item in self.skipped],
            "totals": totals,
            "table": [
                *self.opening_lines,
                *placement_lines(self.rows, self.labels_by_node, failed_rows),
                *remarks,
                *last_change_lines(self.rows),
                *total_lines(totals),
                *kubectl_lines(self.rows),
                *skipped_lines(without_rows(self.skipped, self.rows)),
            ],
        }
        if failed_rows:
            failures = finding_lines(failed_rows, fails_task, with_files=True)
            codes = dict.fromkeys(_CODE_IN_LINE.findall("\n".join(failures[MOST_CAUSES:])))
            rest = f"The rows have {{}} more findings that fail the task: {' '.join(codes)}"
            result.update(failed=True, msg="\n".join(first_lines(failures, rest, MOST_CAUSES)))
        return result


def _row_result(row: Row) -> dict[str, Any]:
    placement = placement_of(row)
    result = {**names_result(row), **prediction_result(placement)}
    if row.file:
        result["file"] = row.file
    if row.deployer:
        result["deployer"] = row.deployer
    if row.last_change:
        result["last_change"] = row.last_change.result()
    if part_of(row):
        result["part"] = part_of(row)
    if placement.pod_names is not None:
        result["pods"] = list(placement.pod_names)
    if placement.is_pinned is not None:
        result["pinned"] = placement.is_pinned
        result["kubectl_findings"] = list(map(finding_result, placement.kubectl_findings))
    return result
