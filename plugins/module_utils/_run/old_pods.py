"""For a run that does not wait: names the pods that keep an earlier template, however long ago it was replaced."""

from __future__ import annotations

import time
from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._report.rows import Row
from .._rollouts.progress import stuck_mend
from .._rollouts.reader import Awaited, OldPods, RolloutReader
from .host import Host
from .stuck_pods import delete_pods

# For the controller to see a write. Only then is the newest revision known.
_SECONDS_TO_OBSERVE = 5


def find_old_pods(access: ClusterAccess, awaited: Sequence[Awaited]) -> list[OldPods]:
    deadline = time.monotonic() + _SECONDS_TO_OBSERVE
    while True:
        found = list(map(RolloutReader(access.reader.fresh()).old_pods, awaited))
        if None not in found or time.monotonic() > deadline:
            return [each or OldPods() for each in found]
        time.sleep(0.2)


def with_old_pods(host: Host, rows: Sequence[Row], may_delete: bool) -> list[Row]:
    found = host.read(find_old_pods, [Awaited(row.ref, row.api_version) for row in rows]) if rows else []
    result = []
    for row, (stuck, staying) in zip(rows, found):
        deleted = [] if not may_delete else stuck if host.check_mode else delete_pods(host, stuck)
        notes = [
            f"pod {pod.name} (revision {pod.revision}) is not ready. {stuck_mend(pod.name)}"
            for pod in stuck
            if pod not in deleted
        ]
        # A write starts a new rollout, of which the preflight has spoken. It says nothing of Jobs that run already.
        if staying and (row.action == "unchanged" or row.ref.kind == "CronJob"):
            notes.append(staying)
        for note in notes:
            host.warn(f"{row.ref}: {note}")
        result.append(row._replace(note="; ".join(notes), deleted_pods=[pod.name for pod in deleted]))
    return result
