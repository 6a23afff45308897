"""Marks the accepted findings in rows that come from a judgement alone, with no edit behind them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from .._cluster.access import ClusterAccess
from .._cluster.errors import tolerating
from .._findings.check import Check
from .._findings.finding import Finding
from .._objects.reference import Manifest, ObjectRef
from .._report.placement_rows import part_of, placement_of
from .._report.rows import Row
from .accept import warn_of_idle_entries, with_selected_objects


def with_accepted_marked(
    access: ClusterAccess, rows: Sequence[Row], given: Mapping[ObjectRef, Manifest], check: Check
) -> list[Row]:
    """Return the rows with their accepted findings marked. `given` has the manifests of those that came with one."""
    if not check.accept:
        return list(rows)
    objects = {row.ref: given.get(row.ref) or _live_object(access, row, check) for row in rows}
    check = with_selected_objects(check, access.reader, objects)
    marked = []
    findings: dict[ObjectRef, list[Finding]] = defaultdict(list)
    for row in rows:
        own = check.with_accepted_marked(placement_of(row).findings, row.ref)
        findings[row.ref] += own
        marked.append(row._replace(placements={part_of(row): placement_of(row)._replace(findings=own)}))
    warn_of_idle_entries(check, findings, access.warn)
    return marked


def _live_object(access: ClusterAccess, row: Row, check: Check) -> Manifest:
    """Return a row's object as far as the entries need it. Only its labels take a look at the cluster."""
    if row.api_version and any(entry.selector and entry.selector.labels for entry in check.accept):
        with tolerating(403, 404):
            if stored := access.reader.get_by_listing(row.ref, row.api_version):
                return stored
    metadata = {"name": row.ref.name, "namespace": row.ref.namespace}
    return {"apiVersion": row.api_version, "kind": row.ref.kind, "metadata": metadata}
