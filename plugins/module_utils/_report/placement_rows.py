"""The rows of a task that only asks where pods can run.

Such a task has a row for each workload and for each part of a custom resource, so every row holds one placement.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .._findings.finding import Code
from .._findings.placement import Placement
from .._objects.kinds import KINDS
from .._objects.reference import ObjectRef
from .rows import Action, Row


def rows_of(placements: Mapping[ObjectRef, Placement]) -> list[Row]:
    """Return a row for each of these live workloads. Only a built-in kind's row has an API version."""
    return [
        Row(ref, KINDS[ref.kind].api_version if ref.kind in KINDS else "", Action.UNCHANGED, placements={"": placement})
        for ref, placement in placements.items()
    ]


def placement_of(row: Row) -> Placement:
    """Return the row's only placement."""
    (placement,) = row.placements.values()
    return placement


def part_of(row: Row) -> str:
    """Return the part of a custom resource that the row is about, or empty text for a workload."""
    (part,) = row.placements
    return part


def label_of(row: Row) -> str:
    """Return the name of the row's workload, followed by its part if it has one."""
    return f"{row.ref} ({part_of(row)})" if part_of(row) else str(row.ref)


def codes_text(row: Row) -> str:
    """Return the codes of the row's findings, each once."""
    return ", ".join(dict.fromkeys(finding.heading for finding in placement_of(row).findings))


def gravest_first(rows: Iterable[Row]) -> list[Row]:
    """Return the rows in order of their gravest finding. Those with no finding go last."""

    def rank(row: Row) -> int:
        return min((finding.code.rank for finding in placement_of(row).findings), default=len(Code))

    return sorted(rows, key=rank)
