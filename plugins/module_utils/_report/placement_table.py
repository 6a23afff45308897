"""The rows of a task that asks where pods can run, as lines for a terminal."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from .._findings.finding import Finding
from .._findings.placement import Placement
from .._predict.pool_labels import NO_POOL, describe_by_pool, pool_of
from .._wording import abridged, counted, first_lines
from .causes import Saying, by_cause
from .columns import aligned
from .failure import MOST_CAUSES, MOST_ROWS_OF_A_FAILURE
from .placement_rows import codes_text, gravest_first, label_of, placement_of
from .rows import Row
from .skipped import Skipped, labels_by_reason

LabelsByNode = Mapping[str, Mapping[str, str]]

_HEADING = ("WORKLOAD", "VERDICT", "FIT", "PINNED", "CAN RUN ON", "FINDINGS", "FILE")
_MOST_ROWS_WITHOUT_FINDING = 100


def placement_lines(rows: Sequence[Row], labels_by_node: LabelsByNode, failed_rows: Sequence[Row]) -> list[str]:
    """Return a table with the gravest rows first. A long one leaves out the rows that matter least."""
    if not rows:
        return []
    count_with_findings = sum(bool(placement_of(row).findings) for row in rows)
    ordered, most_rows = gravest_first(rows), count_with_findings + _MOST_ROWS_WITHOUT_FINDING
    if failed_rows and len(rows) > MOST_ROWS_OF_A_FAILURE:
        ordered, most_rows = gravest_first(failed_rows), min(len(failed_rows), MOST_ROWS_OF_A_FAILURE)
    lines = aligned([_HEADING, *(_cells(row, labels_by_node) for row in ordered[:most_rows])])
    if count_with_findings > most_rows:
        lines.append(f"{count_with_findings - most_rows} more have findings.")
    if len(rows) > max(count_with_findings, most_rows):
        lines.append(f"{len(rows) - max(count_with_findings, most_rows)} more have no finding.")
    return lines


def finding_lines(rows: Sequence[Row], is_wanted: Callable[[Finding], bool], with_files: bool = False) -> list[str]:
    """Return a line for each cause among the wanted findings, the gravest first."""
    sayings = [
        Saying(f"{row.file}: {label_of(row)}" if with_files and row.file else label_of(row), row.ref.name, str(finding))
        for row in gravest_first(rows)
        for finding in placement_of(row).findings
        if is_wanted(finding)
    ]
    return list(map(str, by_cause(sayings)))


def last_change_lines(rows: Sequence[Row]) -> list[str]:
    """Return who changed what, for each workload whose new revision is in trouble."""
    lines = []
    for row in gravest_first(rows):
        if row.last_change:
            heading, *details = row.last_change.lines()
            lines += [f"{label_of(row)}: {heading}", *details]
    return lines


def kubectl_lines(rows: Sequence[Row]) -> list[str]:
    """Return what a plain `kubectl drain` would meet, and podspec.core.drain would not."""
    sayings = [
        Saying(label_of(row), row.ref.name, str(finding))
        for row in rows
        for finding in placement_of(row).kubectl_findings
    ]
    lines = [f"  {cause}" for cause in by_cause(sayings)]
    heading = "With a plain kubectl drain in place of podspec.core.drain, also:"
    return [heading, *first_lines(lines, "  The rows have {} more.", MOST_CAUSES)] if lines else []


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """Return a line for each reason why items were not judged."""
    return [
        f"Skipped {counted(len(labels), 'item')} ({reason}): {abridged(labels, 5)}"
        for reason, labels in labels_by_reason(skipped).items()
    ]


def _cells(row: Row, labels_by_node: LabelsByNode) -> tuple[str, ...]:
    placement = placement_of(row)
    return (
        label_of(row),
        placement.verdict.value,
        f"{placement.replicas_fit}/{placement.replicas}",
        "yes" if placement.is_pinned else "-",
        _can_run_on(placement, labels_by_node) or "-",
        codes_text(row) or "-",
        row.file or "-",
    )


def _can_run_on(placement: Placement, labels_by_node: LabelsByNode) -> str:
    nodes = {name: labels_by_node.get(name, {}) for name in placement.nodes}
    is_of_drain = placement.is_pinned is not None
    if is_of_drain:
        # A drain names only some of the nodes, so a count would mislead.
        today = ", ".join(sorted({pool_of(labels) or NO_POOL for labels in nodes.values()}))
    else:
        today = describe_by_pool(nodes)
    growing = f"{abridged(placement.growing_pools, 3)} may grow" if placement.growing_pools else ""
    return "; ".join(filter(None, (today, growing, str(placement.maximum or ""))))
