"""A task's result in one line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._findings.finding import Code
from .._wording import counted, sentences
from .table import action_text


def summary_of(result: Mapping[str, Any], check_mode: bool) -> str:
    """Return whether the task has failed, and the counts of its nodes, its rows and its findings."""
    rows, nodes = result.get("workloads") or [], result.get("nodes") or []
    parts = [
        "Failed" if result.get("failed") else "",
        _outcomes(nodes, "node", check_mode),
        _outcomes(rows, "object" if any("fields" in row for row in rows) else "workload", check_mode),
        f"Findings: {codes}" if (codes := _counts(_headings_of_findings(rows))) else "",
        f"Plan {result['plan_id']}" if result.get("plan_id") and not result.get("failed") else "",
    ]
    return sentences(*parts) or "Nothing was found."


def _outcomes(rows: Sequence[Mapping[str, Any]], noun: str, check_mode: bool) -> str:
    outcomes = filter(None, (row.get("action") or row.get("verdict") for row in rows))
    counts = _counts("fit" if outcome == "fits" else action_text(outcome, check_mode) for outcome in outcomes)
    return ": ".join(filter(None, (counted(len(rows), noun), counts))) if rows else ""


def _headings_of_findings(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return each code once for every row that has it, the gravest first."""
    keys = [
        key
        for row in rows
        for key in {(finding.get("accepted", False), Code(finding["code"])) for finding in row.get("findings", ())}
    ]
    keys.sort(key=lambda key: (key[0], key[1].rank))
    return [f"{code} (accepted)" if is_accepted else code.value for is_accepted, code in keys]


def _counts(words: Iterable[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in Counter(words).items())
