"""The answers as lines for a terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ...._findings.finding import Stops
from ...._predict.model import Node
from ...._predict.pool_labels import describe_by_pool, pool_of
from ...._report.columns import aligned
from ...._wording import abridged, counted, first_lines
from ..answer import Answer, Skipped

_FINE_SHOWN = 100


def table(answers: Sequence[Answer], skipped: Sequence[Skipped], nodes: Mapping[str, Node]) -> list[str]:
    """The gravest first. Of those with no finding, a long list is cut short."""
    ordered = sorted(answers, key=lambda each: each.gravity)
    shown = ordered[: sum(bool(each.row["findings"]) for each in answers) + _FINE_SHOWN]
    heading = ("WORKLOAD", "VERDICT", "FIT", "PINNED", "CAN RUN ON", "FINDINGS", "FILE")
    lines = aligned([heading, *(_cells(each, nodes) for each in shown)]) if shown else []
    if len(ordered) > len(shown):
        lines.append(f"{len(ordered) - len(shown)} more have no finding.")
    lines += [f"{each.label}: {finding}" for each in shown for finding in each.findings]
    return lines + [
        f"Skipped {counted(len(names), 'item')} ({reason}): {abridged(names, 5)}"
        for reason, names in by_reason(skipped).items()
    ]


def by_reason(skipped: Sequence[Skipped]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for each in skipped:
        names[each.reason].append(each.label)
    return names


def failure(answers: Sequence[Answer], codes: Collection[str]) -> str:
    lines = [
        ": ".join(filter(None, (each.row.get("file"), each.label, str(finding))))
        for each in sorted(answers, key=lambda each: each.gravity)
        for finding in each.findings
        if finding.code in codes or ("strict" in codes and finding.kind.stops is not Stops.NEVER)
    ]
    return "\n".join(first_lines(lines, "The table has {} more."))


def _cells(answer: Answer, nodes: Mapping[str, Node]) -> tuple[str, ...]:
    row = answer.row
    labels = {name: nodes[name].labels if name in nodes else {} for name in row["nodes"]}
    # The rows of a drain name only some of the nodes, so a count would mislead.
    pools = ", ".join(sorted({pool_of(each) or "no pool" for each in labels.values()}))
    growing = [f"{abridged(row['pools'], 3)} may grow"] if row["pools"] else []
    where = "; ".join(filter(None, [pools if "pinned" in row else describe_by_pool(labels), *growing]))
    return (
        answer.label,
        row["verdict"],
        f"{row['replicas_fit']}/{row['replicas']}",
        "yes" if row.get("pinned") else "-",
        where or "-",
        ", ".join(dict.fromkeys(each.code for each in answer.findings)) or "-",
        row.get("file") or "-",
    )
