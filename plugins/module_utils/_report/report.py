"""The end of a task that writes: its rows, made into the task's result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._selection.uncovered import Uncovered
from .failure import MOST_ROWS_OF_A_FAILURE, failure_message
from .result_document import PLANNED_DIFFS
from .results import row_result
from .rows import Action, Row
from .table import remark_lines, table_lines, uncovered_lines
from .totals import Totals, total_lines, totals_of


class Report(NamedTuple):
    """All that a task that writes has to say."""

    rows: Sequence[Row]
    check_mode: bool = False
    # What stopped the run, where no one object did.
    error: str = ""
    uncovered: Sequence[Uncovered] = ()
    plan_id: str = ""

    @property
    def has_failed(self) -> bool:
        """Whether the task fails."""
        return bool(self.error) or any(row.problem for row in self.rows)

    def result(self) -> dict[str, Any]:
        """Return the task's result."""
        is_refused_check = self.check_mode and self.has_failed
        result = {
            "changed": not is_refused_check and any(map(_has_changed_the_cluster, self.rows)),
            "workloads": list(map(row_result, self.rows)),
            "uncovered_pods": [pod._asdict() for pod in self.uncovered],
            "totals": self._totals(),
            "table": self._lines(),
            "diff": [row.diff._asdict() for row in self.rows if row.diff and (row.action.is_write or self.check_mode)],
        }
        if self.plan_id:
            result["plan_id"] = self.plan_id
        if self.has_failed:
            result[PLANNED_DIFFS] = [row.diff._asdict() for row in self.rows if row.diff]
            result.update(failed=True, msg=failure_message(self.rows, self.error, self.check_mode))
        return result

    def _lines(self) -> list[str]:
        if self.rows:
            most_rows = MOST_ROWS_OF_A_FAILURE if self.has_failed else len(self.rows)
            lines = [*table_lines(self.rows, self.check_mode, most_rows), *remark_lines(self.rows, self.check_mode)]
        else:
            lines = [] if self.error else ["No object was selected."]
        return [*lines, *total_lines(self._totals()), *uncovered_lines(self.uncovered)]

    def _totals(self) -> Totals:
        return totals_of(row for row in self.rows if row.action.is_write)


def _has_changed_the_cluster(row: Row) -> bool:
    return row.action.is_write or row.action in (Action.UNCONFIRMED, Action.ROLLED_BACK) or bool(row.deleted_pods)
