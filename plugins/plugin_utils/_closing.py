"""What a task prints below its table, and the short failure with which a shipped playbook ends."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..module_utils._report.diffs import shared_diffs
from ..module_utils._report.failure import MOST_ROWS_OF_A_FAILURE
from ..module_utils._report.summary import summary_of
from ..module_utils._wording import abridged

# playbooks/tasks/stop.yml fails with the message that a result holds under this key.
_FAILURE = "failure"
_MOST_LINES_LEFT_TO_ANSIBLE = 2


def diff_lines(result: dict[str, Any]) -> Iterator[str]:
    """Yield a result's diffs much as Ansible prints them, which it does only for a task that succeeds and changes."""
    for diff in shared_diffs(result.get("diff") or []):
        names = abridged(diff.subjects, 5)
        yield from (f"--- before: {names}", f"+++ after: {names}", *diff.lines)


def is_long_failure(result: dict[str, Any]) -> bool:
    """Return whether the task has failed with a result that Ansible would print as a wall of JSON."""
    if not result.get("failed"):
        return False
    return (
        bool(result.get("workloads") or result.get("nodes"))
        or len(result["msg"].splitlines()) > _MOST_LINES_LEFT_TO_ANSIBLE
    )


def with_failure_deferred(result: dict[str, Any], check_mode: bool, report_option: str) -> dict[str, Any]:
    """Return a failed result as one that passes, with a summary and the next step for the next task to fail with.

    `report_option` is empty if the task has written a report, or cannot.
    """
    closing = f"{summary_of(result, check_mode)} Fix what is named above, and run again."
    if report_option and len(result.get("workloads", ())) > MOST_ROWS_OF_A_FAILURE:
        closing += f" To see every row, add -e {report_option}=report.html"
    return {**result, "failed": False, _FAILURE: closing}
