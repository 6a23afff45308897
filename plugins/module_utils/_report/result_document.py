"""Makes a report's document from any task's result, so that no command needs a report of its own."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from typing import Any

from .._findings.finding import Code
from .._wording import abridged
from .document import Cell, Document, Remark, SharedDiff, Table, Tone
from .summary import summary_of
from .table import action_text, pods_text

# A result may hold `Table` records under this key. They take the place of the table of its rows, and are not returned.
OWN_TABLES = "_report_tables"

_CODE_IN_BRACKETS = re.compile(rf"\[(?:{'|'.join(Code)})\] ")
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
    said_in_rows = {row["msg"] for row in rows if row.get("msg")}
    lines = [line for line in failure.splitlines() if line.partition(": ")[2] not in said_in_rows]
    has_findings = any(row.get("findings") for row in rows)
    notes = [line for line in (*lines, *warnings) if not (has_findings and _CODE_IN_BRACKETS.search(line))]
    notes += [
        f"Not moved: pod {pod['namespace']}/{pod['name']}: {pod['reason']}" for pod in result.get("uncovered_pods", ())
    ]
    tables = [_nodes_table(result, check_mode), *result.get(OWN_TABLES, [_rows_table(rows, check_mode)])]
    return Document(
        title,
        summary_of(result, check_mode),
        bool(result.get("failed")),
        remarks=[*_problems(rows), *_findings(rows, failure)],
        notes=list(dict.fromkeys(notes)),
        diffs=_shared_diffs(result.get("diff") or []),
        tables=[table for table in tables if table.rows],
    )


def _label(row: Result) -> str:
    name = f"{row['kind']} {row['namespace']}/{row['name']}" if row["namespace"] else f"{row['kind']} {row['name']}"
    return f"{name} ({row['part']})" if row.get("part") else name


def _problems(rows: Sequence[Result]) -> list[Remark]:
    """Return what the rows say beyond their findings. A refusal only repeats those."""
    labels = defaultdict(list)
    for row in rows:
        if row.get("msg") and not any(finding["message"] in row["msg"] for finding in row.get("findings", ())):
            labels[_TONES.get(row.get("action", "")) is Tone.STOP, row["msg"]].append(_label(row))
    return [
        Remark("failed" if has_failed else "note", Tone.STOP if has_failed else Tone.WARN, subjects, message)
        for (has_failed, message), subjects in labels.items()
    ]


def _findings(rows: Sequence[Result], failure: str) -> list[Remark]:
    """Return a remark for each cause, the gravest first. A finding has stopped the task if the failure names it."""
    labels = defaultdict(list)
    for row in rows:
        for finding in row.get("findings", ()):
            labels[finding["code"], finding.get("accepted", False), finding["message"]].append(_label(row))
    remarks = []
    for code, is_accepted, message in sorted(labels, key=lambda key: (key[1], Code(key[0]).rank)):
        tone = Tone.STOP if not is_accepted and f"[{code}]" in failure else Tone.WARN
        remarks.append(
            Remark(f"{code} (accepted)" if is_accepted else code, tone, labels[code, is_accepted, message], message)
        )
    return remarks


def _shared_diffs(diffs: Sequence[Mapping[str, str]]) -> list[SharedDiff]:
    subjects = defaultdict(list)
    for diff in diffs:
        subjects[diff["before"], diff["after"]].append(diff["after_header"])
    return [SharedDiff(own, list(_diff_lines(*texts))) for texts, own in subjects.items()]


def _diff_lines(before: str, after: str) -> Iterator[str]:
    """Yield the changed lines with their signs, and a little context where the texts are whole files."""
    for line in list(unified_diff(before.splitlines(), after.splitlines(), lineterm=""))[2:]:
        yield "" if line.startswith("@@") else f"{line[0]} {line[1:]}"


def _nodes_table(result: Result, check_mode: bool) -> Table:
    cells = [
        [Cell(node["name"]), _outcome_cell(node["action"], check_mode), Cell(abridged(node["left"]), Tone.TEXT)]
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
            Cell(pods_text(row["pods"]) if isinstance(row.get("pods"), Mapping) else ""),
            Cell(", ".join(dict.fromkeys(finding["code"] for finding in row.get("findings", ())))),
            Cell(row.get("deployer") or ""),
        ]

    def rank(row: Result) -> tuple[bool, ...]:
        action = row.get("action", "")
        return _TONES.get(action) is not Tone.STOP, not row.get("findings"), action == "unchanged"

    headings = ["Object", "Action", "Batch", "Fields", "Verdict", "Runs on", "Findings", "Deployer"]
    return _without_empty_columns(Table("Objects", headings, list(map(cells, sorted(rows, key=rank)))))


def _outcome_cell(outcome: str | None, check_mode: bool) -> Cell:
    return Cell(action_text(outcome, check_mode), _TONES.get(outcome, Tone.PLAIN)) if outcome else Cell("")


def _without_empty_columns(table: Table) -> Table:
    used = [index for index, column in enumerate(zip(*table.rows)) if any(cell.text for cell in column)]
    return table._replace(
        headings=[table.headings[index] for index in used], rows=[[row[index] for index in used] for row in table.rows]
    )
