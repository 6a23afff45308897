"""Announces the downtime that a run is about to cause."""

from __future__ import annotations

from collections.abc import Iterable

from .._report.causes import Saying, by_cause
from .._report.rows import Row
from .host import Host


def announce_downtime(host: Host, rows: Iterable[Row]) -> None:
    """Say at once which workloads will lose pods, since Ansible may hold warnings back until the task ends."""
    sayings = (
        Saying(str(row.ref), row.ref.name, str(finding))
        for row in rows
        for finding in row.findings
        if finding.kind.takes_pods_down
    )
    for cause in by_cause(sayings):
        host.show(str(cause))
