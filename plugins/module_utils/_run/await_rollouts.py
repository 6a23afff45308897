"""Waits for rollouts, shows their progress, and gives up early on what will not mend itself."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.errors import ApiError
from .._errors import PodspecError
from .._objects.reference import ObjectRef
from .._plan.plan import AwaitRollouts
from .._report.rows import Action, Row
from .._report.table import pods_text
from .._rollouts.progress import Progress
from .._rollouts.reader import Awaited, RolloutReader
from .._rollouts.stuck import StuckPod
from .._wording import abridged
from .host import Host
from .state import RunState
from .stuck_pods import delete_pods

PROGRESS_INTERVAL = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 2


class RolloutState(NamedTuple):
    progress: Progress
    pods: dict[str, int] | None = None  # By pool.


class Waited(NamedTuple):
    rows: list[Row]
    failed: list[ObjectRef]  # Those whose rollout is known to have failed.


def await_rollouts(
    step: AwaitRollouts, run: RunState, may_also_delete: Callable[[StuckPod], bool] = lambda _pod: False
) -> None:
    """Wait for the pods of the step's objects, but for those objects that were not written for some reason."""
    rows = [run.rows[ref] for ref in step.refs if run.rows[ref].action not in (Action.FAILED, Action.NOT_STARTED)]
    awaited = [
        Awaited(
            row.ref,
            row.api_version,
            may_grow=any(placement.growing_pools for placement in row.placements.values()),
            is_new=row.action is Action.CREATED,
            due=run.baselines[row.ref].due_workloads if row.ref in run.baselines else (),
        )
        for row in rows
    ]

    def may_delete(pod: StuckPod) -> bool:
        return step.deletes_stuck_pods or may_also_delete(pod)

    waited = Wait(run.host, step.timeout, may_delete, step.ends_at_first_failure).for_rollouts(rows, awaited)
    run.update(waited.rows)
    run.failed_rollouts += waited.failed


def look_at_rollouts(access: ClusterAccess, awaited: Sequence[Awaited], with_pods: bool) -> list[RolloutState] | str:
    """While the API server is away, the reason. The pods are counted where a rollout is done, or `with_pods`."""
    reader = RolloutReader(access.reader)
    try:
        found = [(each, reader.progress(each)) for each in awaited]
        return [
            RolloutState(done, reader.pods_by_pool(each) if with_pods or not done.awaited else None)
            for each, done in found
        ]
    except ApiError as error:
        if error.is_transient:
            return str(error)
        raise


class Wait:
    """For one batch."""

    def __init__(self, host: Host, timeout: float, may_delete: Callable[[StuckPod], bool], stops_at_once: bool) -> None:
        """With `stops_at_once`, one rollout that fails ends the wait for the others."""
        self._host, self._timeout, self._may_delete, self._stops_at_once = host, timeout, may_delete, stops_at_once
        self._start = time.monotonic()
        self._troubled_since: dict[ObjectRef, tuple[float, str]] = {}
        self._crowded_until: dict[ObjectRef, float] = {}
        self._tried_to_delete: set[str] = set()
        self._failed: list[ObjectRef] = []

    def for_rollouts(self, rows: Sequence[Row], awaited: Sequence[Awaited]) -> Waited:
        self._rows = {row.ref: row for row in rows}
        waiting = {each.ref: each for each in awaited}
        next_line, pause = self._start + PROGRESS_INTERVAL, _FIRST_PAUSE
        while waiting:
            is_last = time.monotonic() >= self._start + self._timeout or bool(self._failed and self._stops_at_once)
            try:
                answer = self._host.query(look_at_rollouts, list(waiting.values()), is_last)
            except PodspecError as error:
                answer, is_last = str(error), True
            if isinstance(answer, str):
                status = f"the API server does not answer: {answer}"
                for ref in waiting if is_last else ():
                    self._note(ref, problem=f"its rollout could not be watched: {answer}")
            else:
                seen = dict(zip(waiting, answer))
                waiting = {ref: each for ref, each in waiting.items() if not self._is_over(ref, seen, is_last)}
                status = abridged((f"{ref} ({_state(seen[ref].progress)})" for ref in waiting), 5)
            if is_last:
                break
            if waiting and time.monotonic() >= next_line:
                self._host.show(f"Waiting for {len(waiting)} after {time.monotonic() - self._start:.0f} s: {status}")
                next_line += PROGRESS_INTERVAL
            time.sleep(pause if waiting else 0)
            pause = min(pause * 1.3, _LONGEST_PAUSE)
        return Waited(list(self._rows.values()), self._failed)

    def _is_over(self, ref: ObjectRef, seen: dict[ObjectRef, RolloutState], is_last: bool) -> bool:
        progress, pods = seen[ref]
        if pods is not None:
            self._note(ref, pods_by_pool=pods)
        if not progress.awaited:
            self._note(ref, note=progress.staying)
            if progress.staying:
                self._host.warn(f"{ref}: {progress.staying}")
            elif self._rows[ref].action is not Action.UNCHANGED or ref in self._troubled_since:
                where = f": {pods_text(pods)}" if pods else "" if pods is None else ": it has no pod now"
                done = "is rolled back" if self._rows[ref].action is Action.ROLLED_BACK else "has rolled out"
                self._host.show(f"{ref} {done} after {time.monotonic() - self._start:.0f} s{where}")
            return True
        if doomed := [
            each for each in progress.stuck if self._may_delete(each) and each.uid not in self._tried_to_delete
        ]:
            deleted = delete_pods(self._host, doomed)
            self._tried_to_delete.update(each.uid for each in deleted)
            self._note(ref, deleted_pods=[*self._rows[ref].deleted_pods, *(each.name for each in deleted)])
        if self._is_hopeless(ref, seen):
            problem = f"its rollout failed: {_state(progress)}"
        elif time.monotonic() >= self._start + self._timeout and is_last:
            problem = f"its rollout did not finish in {self._timeout:g} s: {_state(progress)}"
        else:
            self._note(ref, note=f"its rollout is still under way: {_state(progress)}" if is_last else "")
            return is_last
        self._failed.append(ref)
        self._note(ref, problem=problem)
        self._host.show(f"{ref}: {problem}")
        return True

    def _is_hopeless(self, ref: ObjectRef, seen: dict[ObjectRef, RolloutState]) -> bool:
        progress, now = seen[ref].progress, time.monotonic()
        patience = progress.trouble.patience if progress.trouble else None
        since, counts = self._troubled_since.get(ref, (float("inf"), ""))
        # A crashing container is seen running now and then, so only a change in the counts starts the clock anew.
        since = since if counts == progress.awaited else float("inf")
        self._troubled_since[ref] = (since if patience is None else min(since, now)), progress.awaited
        if patience is None:
            return False
        since = min(since, now)
        if progress.is_refusal:
            others = (each.progress for other, each in seen.items() if other.namespace == ref.namespace)
            if any(each.awaited and not each.is_refusal for each in others):
                self._crowded_until[ref] = now  # Their old pods may yet free some quota.
            # A controller doubles its pause after each refusal, so its next try may be as far off as its first.
            crowded = max(self._crowded_until.get(ref, since), since)
            return now - crowded > max(patience, crowded - since)
        return now - since >= patience

    def _note(self, ref: ObjectRef, **fields: object) -> None:
        self._rows[ref] = self._rows[ref]._replace(**fields)  # type: ignore[arg-type]


def _state(progress: Progress) -> str:
    return " ".join(f"{progress.awaited}; {progress.trouble.text}".split()) if progress.trouble else progress.awaited
