"""The helm role's result. Neither env values nor the release's values come out in it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._redact import redacted_message, secrets_in
from .._report.report import Report
from .._report.results import coverage_result, names_result, placement_result
from .._report.rows import Action, Row
from .._run.module_failure import failure_reason
from .placement import Placements
from .records import Outcome, Request


def task_result(
    request: Request, module_result: Mapping[str, Any], outcome: Outcome, placements: Placements
) -> dict[str, Any]:
    """Return the role's result, from that of kubernetes.core.helm and from what the workspace has seen."""
    secrets = set(secrets_in(request.settings))
    workloads = [_workload_result(row, placements) for row in outcome.rendered.rows]
    if outcome.rendered.error or module_result.get("failed"):
        message = _failure_message(module_result, outcome, secrets)
        return {"failed": True, "msg": message, "workloads": workloads, "table": []}
    if outcome.comparison and outcome.comparison.refusal:
        return {"failed": True, "msg": outcome.comparison.refusal, "workloads": workloads, "table": []}
    changed = outcome.comparison.differs if outcome.comparison else module_result["changed"]
    rows = [row.placed(placements.get(row.ref, {})) for row in _release_rows(outcome)]
    if any(row.problem for row in rows):
        rows = rows if request.check_mode else [row.not_started() for row in rows]
        return {**Report(rows, request.check_mode).result(), "workloads": workloads}
    report = Report(rows, request.check_mode).result()
    status = module_result.get("status") or {}
    return {
        "changed": changed,
        "status": {key: status[key] for key in status if not key.endswith("values")},
        "stdout": redacted_message(module_result.get("stdout", ""), secrets),
        "workloads": workloads,
        "totals": report["totals"],
        "table": report["table"] if rows else [],
        "diff": report["diff"],
    }


def _failure_message(module_result: Mapping[str, Any], outcome: Outcome, secrets: set[str]) -> str:
    if not outcome.rendered.error:
        return failure_reason(module_result, secrets).rstrip(".")
    problem = redacted_message(outcome.rendered.error, secrets).rstrip(".")
    # Helm is let through only after a comparison.
    return problem if outcome.comparison else f"{problem}. Nothing was written."


def _release_rows(outcome: Outcome) -> list[Row]:
    """Return what the run does to each workload. Only `helm test` creates a test hook, so those have no row."""
    compared_rows = {row.ref: row for row in outcome.comparison.rows} if outcome.comparison else {}
    rows = []
    for rendered in outcome.rendered.rows:
        if rendered.ref in outcome.rendered.test_hooks:
            continue
        if outcome.changes_release:
            row = compared_rows.get(rendered.ref) or rendered._replace(action=Action.CREATED)
        else:
            row = Row(rendered.ref, rendered.api_version, Action.UNCHANGED)
        rows.append(row._replace(coverage=rendered.coverage))
    return rows


def _workload_result(rendered: Row, placements: Placements) -> dict[str, Any]:
    """Return an entry of `workloads`, whose fields are those in which the settings differ from the bare chart."""
    result = {**names_result(rendered), "fields": list(rendered.fields), **coverage_result(rendered)}
    placed = rendered._replace(placements=placements.get(rendered.ref, {}))
    return {**result, **placement_result(placed)} if placed.findings else result
