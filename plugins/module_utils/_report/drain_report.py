"""The end of a drain: the rows of its nodes and workloads, made into the task's result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._findings.departures import Departure, LeavingPod, Method
from .._wording import abridged, first_lines
from .causes import Saying, by_cause
from .columns import aligned
from .failure import MOST_CAUSES, MOST_ROWS_OF_A_FAILURE, problem_lines
from .report import Report
from .results import names_result, placement_result
from .rows import Action, Row, joined_sentences
from .table import action_text, pods_text, remark_lines

_MOST_PODS_SHOWN = 500


def drain_result(report: Report) -> dict[str, Any]:
    """Return the task's result."""
    nodes = [row for row in report.rows if (row.ref.group, row.ref.kind) == ("", "Node")]
    workloads = [row for row in report.rows if row.departures or row.placements]
    result = {
        "changed": not (report.check_mode and report.has_failed)
        and any(row.action.is_write or row.action is Action.UNCONFIRMED for row in report.rows),
        "nodes": list(map(_node_result, nodes)),
        "workloads": list(map(_workload_result, workloads)),
        "table": _lines(nodes, workloads, report) if nodes else [],
    }
    if report.has_failed:
        result.update(
            failed=True,
            msg="\n".join([*problem_lines(report.rows, report.error), _state_left([] if report.check_mode else nodes)]),
        )
    return result


def _node_result(row: Row) -> dict[str, Any]:
    return {"name": row.ref.name, "action": row.action.value, "left": list(row.pods_left), **_message(row)}


def _workload_result(row: Row) -> dict[str, Any]:
    moves = [
        {"pod": pod.name, "node": pod.node_name, "method": _method_of(pod, departure).value}
        for departure in row.departures
        for pod in departure.pods
    ]
    result = {**names_result(row), "action": row.action.value, **placement_result(row)}
    return {**result, "pods": dict(row.pods_by_pool or {}), "moves": moves, **_message(row)}


def _message(row: Row) -> dict[str, str]:
    return {"msg": joined_sentences(row.problem, row.note)} if row.problem or row.note else {}


def _method_of(pod: LeavingPod, departure: Departure) -> Method:
    """A pod that is not ready serves nobody, so it needs no successor first."""
    return Method.EVICT if departure.method is Method.SURGE and not pod.is_ready else departure.method


def _lines(nodes: Sequence[Row], workloads: Sequence[Row], report: Report) -> list[str]:
    node_cells = [
        (
            row.ref.name,
            action_text(row.action, report.check_mode),
            str(row.batch or "-"),
            abridged(row.pods_left, 3) or "-",
        )
        for row in nodes
    ]
    lines = _table(("NODE", "ACTION", "BATCH", "PODS LEFT"), node_cells, report)
    # Rows that have failed go first, and then those with findings.
    workloads = sorted(workloads, key=lambda row: (not row.problem, not row.findings))
    cells = [_workload_cells(row, report.check_mode) for row in workloads]
    lines += _table(("WORKLOAD", "ACTION", "LEAVING", "RUNS ON", "FINDINGS"), cells, report)
    if report.check_mode and not report.has_failed:
        pod_cells = sorted(cells for row in workloads for cells in _pod_cells(row))
        pod_lines = aligned([("NODE", "POD", "WHAT WOULD HAPPEN"), *pod_cells]) if pod_cells else []
        lines += first_lines(pod_lines, "The rows have {} more pods.", _MOST_PODS_SHOWN)
    # The message of a failure has the findings that have stopped the run, and others were said before the cordon.
    has_announced = report.has_failed and not report.check_mode and any(row.action.is_write for row in nodes)
    sayings = (
        Saying(str(row.ref), row.ref.name, str(finding))
        for row in workloads
        for finding in row.findings
        if finding.message not in row.problem and not (has_announced and finding.kind.is_announced)
    )
    findings = list(map(str, by_cause(sayings)))
    lines += first_lines(
        findings, "The rows have {} more findings.", MOST_CAUSES if report.has_failed else len(findings)
    )
    return [*lines, *remark_lines(report.rows, report.check_mode)]


def _table(heading: Sequence[str], cells: Sequence[Sequence[str]], report: Report) -> list[str]:
    shown = cells[:MOST_ROWS_OF_A_FAILURE] if report.has_failed else cells
    lines = aligned([heading, *shown]) if shown else []
    return [*lines, f"Not shown: {len(cells) - len(shown)} more."] if len(shown) < len(cells) else lines


def _workload_cells(row: Row, check_mode: bool) -> tuple[str, ...]:
    return (
        str(row.ref),
        action_text(row.action, check_mode),
        str(sum(len(departure.pods) for departure in row.departures)),
        pods_text(row.pods_by_pool or {}) or "-",
        ", ".join(dict.fromkeys(finding.heading for finding in row.findings)) or "-",
    )


def _pod_cells(row: Row) -> Iterator[tuple[str, str, str]]:
    fates = {
        Method.SURGE: "evicted once its successor is ready",
        Method.EVICT: "evicted, and not made again" if row.ref.kind == "Pod" else "evicted, and then made again",
        Method.WAIT: "left to finish its Job",
    }
    for departure in row.departures:
        for pod in departure.pods:
            yield pod.node_name, f"{row.ref.namespace}/{pod.name}", fates[_method_of(pod, departure)]


def _state_left(nodes: Sequence[Row]) -> str:
    actions_by_outcome = {
        "are cordoned": (Action.CORDONED, Action.DRAINED),
        "may be cordoned": (Action.UNCONFIRMED,),
        "are uncordoned again": (Action.UNCORDONED,),
    }
    names_by_outcome = {
        outcome: [row.ref.name for row in nodes if row.action in actions]
        for outcome, actions in actions_by_outcome.items()
    }
    sentences = [f"These nodes {outcome}: {abridged(names)}." for outcome, names in names_by_outcome.items() if names]
    if sentences:
        return " ".join(sentences)
    has_cleaned_up = any(row.action is Action.CHANGED for row in nodes)
    return "This run has only cleaned up after an earlier one." if has_cleaned_up else "Nothing was written."
