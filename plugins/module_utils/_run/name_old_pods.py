"""The step for a run that does not wait: it names the pods that keep an earlier template, however old that is."""

from __future__ import annotations

import time
from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._plan.plan import NameOldPods
from .._report.rows import Action, Row
from .._rollouts.expectation import Expectation
from .._rollouts.observation import OldPods, old_pods_of
from .._rollouts.progress import Awaited
from .._sources.context import Context
from .state import RunState
from .stuck_pods import delete_stuck_pods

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
        answers = run.host.query(find_old_pods, [Awaited(row.api_version, Expectation(row.ref)) for row in rows])
    except PodspecError as error:
        if step.deletes_stuck_pods:
            raise
        run.host.warn(f"It could not be checked whether old pods stay: {error}")
        return
    for row, old_pods in zip(rows, answers):
        run.update([_with_old_pods(run, row, old_pods, step.deletes_stuck_pods)])


def find_old_pods(access: ClusterAccess, objects: Sequence[Awaited]) -> list[OldPods]:
    """Return the old pods of every object. This is a query."""
    deadline = time.monotonic() + _SECONDS_TO_OBSERVE
    while True:
        context = Context(access.reader.fresh())
        answers = [old_pods_of(awaited, context) for awaited in objects]
        if None not in answers or time.monotonic() > deadline:
            return [old_pods or OldPods() for old_pods in answers]
        time.sleep(_PAUSE)


def _with_old_pods(run: RunState, row: Row, old_pods: OldPods, deletes_stuck_pods: bool) -> Row:
    deleted = []
    if deletes_stuck_pods:
        deleted = list(old_pods.stuck) if run.host.check_mode else delete_stuck_pods(run, old_pods.stuck)
    notes = [
        f"pod {pod.name} (revision {pod.revision}) is not ready. {pod.fix}"
        for pod in old_pods.stuck
        if pod not in deleted
    ]
    # After a write, the preflight has said which pods will stay. It does not look at Jobs that already run.
    if old_pods.staying and (row.action is Action.UNCHANGED or row.ref.kind == "CronJob"):
        notes.append(old_pods.staying)
    for note in notes:
        run.host.warn(f"{row.ref}: {note}")
    return row._replace(note="; ".join(notes), deleted_pods=[pod.name for pod in deleted])
