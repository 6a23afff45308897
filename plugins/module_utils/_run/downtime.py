"""Announces the downtime that a run is about to cause."""

from __future__ import annotations

from collections.abc import Iterable

from .._report.causes import Saying, by_cause
from .._report.rows import Row
from .host import Host


def announce_downtime(host: Host, rows: Iterable[Row]) -> None:
    """Say at once which workloads will lose pods or get none, since Ansible may hold warnings back for long."""
    sayings = (
        Saying(str(row.ref), row.ref.name, str(finding))
        for row in rows
        for finding in row.findings
        if finding.kind.is_announced
    )
    for cause in by_cause(sayings):
        host.show(str(cause))
