"""Makes a report's document from any task's result, so that no command needs a report of its own."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .._findings.finding import Code
from .._wording import abridged, counted
from .causes import Saying, by_cause
from .diffs import shared_diffs
from .document import Cell, Document, Remark, Table, Tone
from .summary import summary_of
from .table import action_text, pods_text
from .totals import totals_table

# A result may hold `Table` records under this key. They take the place of the table of its rows, and are not returned.
OWN_TABLES = "_report_tables"
# The lines under this key go below the summary, and are not returned either.
OPENING_LINES = "_report_opening_lines"
# After a failure, `diff` has only what was written. The report also shows what was planned.
PLANNED_DIFFS = "_report_diffs"
KEYS_OF_THE_REPORT = (OWN_TABLES, OPENING_LINES, PLANNED_DIFFS)

_CODE_IN_BRACKETS = re.compile(r"\[([a-z_]+)\](?: |$)")
_TONES = {
    "fits": Tone.FINE,
    "unknown": Tone.WARN,
    "not_started": Tone.WARN,
    **dict.fromkeys(("unschedulable", "failed", "rolled_back", "unconfirmed"), Tone.STOP),
}

Result = Mapping[str, Any]


def document_of(result: Result, title: str, warnings: Sequence[str], check_mode: bool) -> Document:
    """Return the document for a result, from its keys `workloads`, `nodes`, `files`, `diff`, `msg` and `plan_id`."""
    rows = result.get("workloads") or []
    failure = result.get("msg", "") if result.get("failed") else ""
    # A line that starts with a row's object says what that row says.
    starts = tuple(_label(row) + sign for row in rows if row.get("msg") for sign in ":,")
    lines = [line for line in failure.splitlines() if not line.startswith(starts)]
    notes = [line for line in (*lines, *warnings) if not _repeats_findings(line, rows)]
    notes += [
        f"Not moved: pod {pod['namespace']}/{pod['name']}: {pod['reason']}" for pod in result.get("uncovered_pods", ())
    ]
    tables = [
        totals_table(result.get("totals") or {}),
        _nodes_table(result, check_mode),
        *result.get(OWN_TABLES, [_rows_table(rows, check_mode)]),
    ]
    return Document(
        title,
        summary_of(result, check_mode),
        bool(result.get("failed")),
        opening_lines=result.get(OPENING_LINES, []),
        remarks=[*_problems(rows), *_findings(rows, failure)],
        notes=list(dict.fromkeys(notes)),
        diffs=shared_diffs(result.get(PLANNED_DIFFS) or result.get("diff") or []),
        tables=[table for table in tables if table.rows],
    )


def _label(row: Result) -> str:
    name = f"{row['kind']} {row['namespace']}/{row['name']}" if row["namespace"] else f"{row['kind']} {row['name']}"
    return f"{name} ({row['part']})" if row.get("part") else name


def _repeats_findings(text: str, rows: Sequence[Result]) -> bool:
    codes = set(_CODE_IN_BRACKETS.findall(text))
    return bool(codes) and codes <= {finding["code"] for row in rows for finding in row.get("findings", ())}


def _problems(rows: Sequence[Result]) -> list[Remark]:
    """Return what the rows say beyond their findings. A refusal only repeats those."""
    sayings = defaultdict(list)
    for row in rows:
        if row.get("msg") and not _repeats_findings(row["msg"], [row]):
            has_failed = _TONES.get(row.get("action", "")) is Tone.STOP or row.get("verified") is False
            sayings[has_failed].append(Saying(_label(row), row["name"], row["msg"]))
    return [
        Remark(heading, tone, *cause)
        for has_failed, heading, tone in ((True, "failed", Tone.STOP), (False, "note", Tone.WARN))
        for cause in by_cause(sayings[has_failed])
    ]


def _findings(rows: Sequence[Result], failure: str) -> list[Remark]:
    """Return a remark for each cause, the gravest first. A finding has stopped the task if the failure names it."""
    sayings = defaultdict(list)
    for row in rows:
        label = f"{_label(row)} in {row['file']}" if row.get("file") else _label(row)
        for finding in row.get("findings", ()):
            key = finding.get("accepted", False), Code(finding["code"])
            sayings[key].append(Saying(label, row["name"], finding["message"]))
    remarks = []
    for is_accepted, code in sorted(sayings, key=lambda key: (key[0], key[1].rank)):
        heading = f"{code} (accepted)" if is_accepted else code.value
        tone = Tone.STOP if not is_accepted and re.search(rf"\[{code}\]|code: {code},", failure) else Tone.WARN
        remarks += [Remark(heading, tone, *cause) for cause in by_cause(sayings[is_accepted, code])]
    return remarks


def _nodes_table(result: Result, check_mode: bool) -> Table:
    cells = [
        [
            Cell(node["name"]),
            _outcome_cell(node["action"], check_mode),
            Cell(str(len(node["left"])), Tone.TEXT, detail=abridged(node["left"], 3)),
        ]
        for node in result.get("nodes", ())
    ]
    return _without_empty_columns(Table("Nodes", ["Node", "Action", "Pods left"], cells))


def _rows_table(rows: Sequence[Result], check_mode: bool) -> Table:
    """Return a line for each row. Those that have failed go first, and those that do not change go last."""

    def cells(row: Result) -> list[Cell]:
        return [
            Cell(_label(row), Tone.TEXT, detail=row.get("file") or ""),
            _outcome_cell(row.get("action"), check_mode),
            Cell(str(row.get("batch", ""))),
            Cell(", ".join(row.get("fields", ()))),
            _outcome_cell(row.get("verdict"), check_mode),
            Cell(counted(len(row["nodes"]), "node") if row.get("nodes") else ""),
            Cell(pods_text(row["pods"]) if isinstance(row.get("pods"), Mapping) else ""),
            Cell(", ".join(dict.fromkeys(finding["code"] for finding in row.get("findings", ())))),
            Cell(row.get("deployer") or ""),
        ]

    def rank(row: Result) -> tuple[bool, ...]:
        action = row.get("action", "")
        return _TONES.get(action) is not Tone.STOP, not row.get("findings"), action == "unchanged"

    headings = ["Object", "Action", "Batch", "Fields", "Verdict", "Can run on", "Runs on", "Findings", "Deployer"]
    return _without_empty_columns(Table("Objects", headings, list(map(cells, sorted(rows, key=rank)))))


def _outcome_cell(outcome: str | None, check_mode: bool) -> Cell:
    return Cell(action_text(outcome, check_mode), _TONES.get(outcome, Tone.PLAIN)) if outcome else Cell("")


def _without_empty_columns(table: Table) -> Table:
    used = [index for index, column in enumerate(zip(*table.rows)) if any(cell.text for cell in column)]
    return table._replace(
        headings=[table.headings[index] for index in used], rows=[[row[index] for index in used] for row in table.rows]
    )
