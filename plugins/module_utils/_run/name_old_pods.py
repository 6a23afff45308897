"""The step for a run that does not wait: it names the pods that keep an earlier template, however old that is."""

from __future__ import annotations

import time
from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._plan.plan import NameOldPods
from .._report.rows import Action, Row
from .._rollouts.progress import stuck_mend
from .._rollouts.reader import Awaited, OldPods, RolloutReader
from .host import Host
from .state import RunState
from .stuck_pods import delete_pods

# The newest revision is known only once the controller has seen the write.
_SECONDS_TO_OBSERVE = 5
_PAUSE = 0.2


def name_old_pods(step: NameOldPods, run: RunState) -> None:
    """Warn of the pods that stay, and note them in the rows.

    A custom resource's operator has yet to act on this run's write, so there it takes a wait or a second run.
    """
    rows = [run.rows[ref] for ref in step.refs if not run.rows[ref].problem]
    if not rows:
        return
    try:
        answers = run.host.query(find_old_pods, [Awaited(row.ref, row.api_version) for row in rows])
    except PodspecError as error:
        if step.deletes_stuck_pods:
            raise
        run.host.warn(f"It could not be checked whether old pods stay: {error}")
        return
    for row, old_pods in zip(rows, answers):
        run.update([_with_old_pods(run.host, row, old_pods, step.deletes_stuck_pods)])


def find_old_pods(access: ClusterAccess, objects: Sequence[Awaited]) -> list[OldPods]:
    """Return the old pods of every object. This is a query."""
    deadline = time.monotonic() + _SECONDS_TO_OBSERVE
    while True:
        answers = list(map(RolloutReader(access.reader.fresh()).old_pods, objects))
        if None not in answers or time.monotonic() > deadline:
            return [old_pods or OldPods() for old_pods in answers]
        time.sleep(_PAUSE)


def _with_old_pods(host: Host, row: Row, old_pods: OldPods, deletes_stuck_pods: bool) -> Row:
    deleted = []
    if deletes_stuck_pods:
        deleted = list(old_pods.stuck) if host.check_mode else delete_pods(host, old_pods.stuck)
    notes = [
        f"pod {pod.name} (revision {pod.revision}) is not ready. {stuck_mend(pod.name)}"
        for pod in old_pods.stuck
        if pod not in deleted
    ]
    # After a write, the preflight has said which pods will stay. It does not look at Jobs that already run.
    if old_pods.staying and (row.action is Action.UNCHANGED or row.ref.kind == "CronJob"):
        notes.append(old_pods.staying)
    for note in notes:
        host.warn(f"{row.ref}: {note}")
    return row._replace(note="; ".join(notes), deleted_pods=[pod.name for pod in deleted])
