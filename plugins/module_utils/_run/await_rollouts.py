"""The step that waits until the pods show the settings. It also looks again at what earlier steps have waited for."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.errors import ApiError
from .._errors import PodspecError
from .._findings.check import Preflight
from .._objects.reference import ObjectRef
from .._plan.plan import AwaitRollouts
from .._report.rows import Action, Row, joined_sentences
from .._report.table import pods_text
from .._rollouts.expectation import Expectation
from .._rollouts.observation import Observation, observe, pools_by_node, with_placement
from .._rollouts.progress import Awaited, Baseline, Gap
from .._rollouts.stuck import StuckPod
from .._sources.context import Context
from .._wording import abridged
from .state import RunState
from .stuck_pods import delete_stuck_pods
from .watch import Limits, Look, Phase, Watch, deadline_of, next_watch

PROGRESS_INTERVAL = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 2


class Round(NamedTuple):
    """What one round of a wait looks at."""

    unfinished: Sequence[Awaited]
    # These objects are looked at only once the others have nothing left to wait for, or in the last round.
    finished: Sequence[Awaited]
    is_last: bool
    has_soak: bool


def await_rollouts(
    step: AwaitRollouts, run: RunState, may_also_delete: Callable[[StuckPod], bool] = lambda _pod: False
) -> None:
    """Wait for the pods of the step's objects, but for those objects that were not written for some reason."""
    rows = [run.rows[ref] for ref in step.refs if run.rows[ref].action not in (Action.FAILED, Action.NOT_STARTED)]
    if run.has_failed and all(row.action is Action.UNCHANGED for row in rows):
        return
    run.watches.update({row.ref: _first_watch(row, step, run) for row in rows})
    _Wait(step, run, may_also_delete).until_settled()


def look_at_rollouts(access: ClusterAccess, objects: Round) -> list[Observation] | str:
    """Return what the unfinished objects show, followed by the finished ones if they are due. This is a query.

    While the API server is away, the answer is the reason.
    """
    try:
        return _observations(objects, Context(access.reader))
    except ApiError as error:
        if error.is_transient:
            return str(error)
        raise


def _observations(objects: Round, context: Context) -> list[Observation]:
    # The objects are read before any pod, so that no pod is older than its workload's status.
    for awaited in objects.unfinished:
        context.reader.get_by_listing(awaited.ref, awaited.api_version)
    observations = [observe(awaited, context, objects.has_soak) for awaited in objects.unfinished]
    is_settled = [objects.is_last or not observation.progress.awaited for observation in observations]
    pools = pools_by_node(context) if any(is_settled) else {}
    for index, awaited in enumerate(objects.unfinished):
        if is_settled[index]:
            observations[index] = with_placement(observations[index], awaited, context, pools)
    if all(is_settled):
        observations += [observe(awaited, context, objects.has_soak) for awaited in objects.finished]
    return observations


def _first_watch(row: Row, step: AwaitRollouts, run: RunState) -> Watch:
    accepted = {entry.code.value for entry in step.check.accept if entry.covers(row.ref)}
    awaited = Awaited(
        row.api_version,
        run.expectations.get(row.ref) or Expectation(row.ref),
        run.baselines.get(row.ref) or Baseline(),
        is_new=row.action is Action.CREATED,
        may_grow=any(placement.growing_pools for placement in row.placements.values()),
        accepts_overridden=Gap.OVERRIDDEN.value in accepted,
    )
    refused_gaps = []
    if step.check.mode is Preflight.STRICT:
        refused_gaps = [gap for gap in Gap if gap is not Gap.RUNNING_JOB and gap.value not in accepted]
    return Watch(awaited, has_rolled=row.action is not Action.UNCHANGED, refused_gaps=refused_gaps)


class _Wait:
    """The rounds of one step. It shows their progress, and keeps the run's rows up to date."""

    def __init__(self, step: AwaitRollouts, run: RunState, may_also_delete: Callable[[StuckPod], bool]) -> None:
        self._step, self._run, self._may_also_delete = step, run, may_also_delete
        self._limits = Limits(time.monotonic(), step.timeout, step.soak)
        self._next_line = self._limits.start + PROGRESS_INTERVAL
        self._has_failure = False
        self._announced = {watch.awaited.ref for watch in self._watches(Phase.DONE)}

    def until_settled(self) -> None:
        """Look again and again, until every rollout is done at one and the same moment, or has failed."""
        pause = _FIRST_PAUSE
        while self._watches(Phase.ROLLING, Phase.SOAKING, Phase.DONE) and not self._look():
            time.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_PAUSE)

    def _watches(self, *phases: Phase) -> list[Watch]:
        return [watch for watch in self._run.watches.values() if watch.phase in phases]

    def _look(self) -> bool:
        """Take one round, and return whether the wait is over."""
        unfinished, finished = self._watches(Phase.ROLLING, Phase.SOAKING), self._watches(Phase.DONE)
        deadline = max(deadline_of(watch, self._limits) for watch in unfinished or finished)
        is_cut_short = self._has_failure and self._step.ends_at_first_failure
        now = time.monotonic()
        is_last = is_cut_short or now >= deadline
        objects = Round(
            [watch.awaited for watch in unfinished], [watch.awaited for watch in finished], is_last, self._step.soak > 0
        )
        try:
            answer = self._run.host.query(look_at_rollouts, objects)
        except PodspecError as error:
            answer, is_last = str(error), True
        if isinstance(answer, str):
            self._show_status(len(unfinished), f"the API server does not answer: {answer}")
            for watch in (unfinished or finished) if is_last else ():
                self._give_up(watch, f"its rollout could not be watched: {answer}")
            return is_last
        watches = [*unfinished, *finished]
        self._take_in(list(zip(watches, answer)), now, is_cut_short)
        has_seen_all = len(answer) == len(watches)
        return is_cut_short or (has_seen_all and not self._watches(Phase.ROLLING, Phase.SOAKING))

    def _take_in(self, looks: Sequence[tuple[Watch, Observation]], start: float, is_cut_short: bool) -> None:
        moving_namespaces = {
            watch.awaited.ref.namespace
            for watch, observation in looks
            if observation.progress.awaited and not observation.progress.is_refusal
        }
        states, end = [], time.monotonic()
        for earlier, observation in looks:
            ref = earlier.awaited.ref
            watch = next_watch(earlier, Look(observation, start, end, ref.namespace in moving_namespaces), self._limits)
            self._run.watches[ref] = watch
            self._delete_stuck_pods(ref, observation.progress.stuck)
            if observation.pods_by_pool is not None:
                self._update_row(ref, pods_by_pool=observation.pods_by_pool)
            if watch.phase is Phase.FAILED:
                self._fail(watch)
            elif watch.phase is Phase.DONE:
                self._finish(watch, observation, was_done=earlier.phase is Phase.DONE)
            else:
                state = observation.progress.text or f"its pods are ready, and must stay so for {self._step.soak:g} s"
                note = f"its rollout is still under way: {state}" if is_cut_short else ""
                self._update_row(ref, verified=False, note=note)
                states.append(f"{ref} ({state})")
        if states:
            self._show_status(len(states), abridged(states, 5))

    def _finish(self, watch: Watch, observation: Observation, was_done: bool) -> None:
        ref, unverified = watch.awaited.ref, observation.progress.unverified
        row = self._run.rows[ref]
        # The row of a rollback is never verified, since its object does not hold the run's settings.
        is_verified = not unverified and row.action is not Action.ROLLED_BACK
        if was_done and row.verified == is_verified:
            return
        notes = [*(entry.text for entry in unverified), *observation.notes]
        self._update_row(ref, verified=is_verified, note="; ".join(notes))
        if notes:
            self._run.host.warn(f"{ref}: {'; '.join(notes)}")
        if watch.has_rolled and not unverified and ref not in self._announced:
            self._announced.add(ref)
            outcome = "is rolled back" if row.action is Action.ROLLED_BACK else "has rolled out"
            places = "" if row.pods_by_pool is None else f": {pods_text(row.pods_by_pool) or 'it has no pod now'}"
            self._run.host.show(f"{ref} {outcome} after {self._elapsed()}{places}")

    def _fail(self, watch: Watch) -> None:
        ref = watch.awaited.ref
        self._has_failure = True
        self._run.failed_rollouts.append(ref)
        problem = joined_sentences(self._run.rows[ref].problem, watch.problem)
        self._update_row(ref, verified=False, problem=problem, note="")
        self._run.host.show(f"{ref}: {watch.problem}")

    def _give_up(self, watch: Watch, problem: str) -> None:
        """End the wait for a rollout that is not known to have failed, and so is not one for `rollback: failed`."""
        self._run.watches[watch.awaited.ref] = watch._replace(phase=Phase.FAILED, problem=problem)
        self._update_row(watch.awaited.ref, verified=False, problem=problem)

    def _delete_stuck_pods(self, ref: ObjectRef, stuck: Sequence[StuckPod]) -> None:
        allowed = [pod for pod in stuck if self._step.deletes_stuck_pods or self._may_also_delete(pod)]
        if deleted := delete_stuck_pods(self._run, allowed):
            self._update_row(ref, deleted_pods=[*self._run.rows[ref].deleted_pods, *(pod.name for pod in deleted)])

    def _show_status(self, count: int, status: str) -> None:
        if time.monotonic() >= self._next_line:
            self._run.host.show(f"Waiting for {count} after {self._elapsed()}: {status}")
            self._next_line += PROGRESS_INTERVAL

    def _elapsed(self) -> str:
        return f"{time.monotonic() - self._limits.start:.0f} s"

    def _update_row(self, ref: ObjectRef, **fields: Any) -> None:
        self._run.update([self._run.rows[ref]._replace(**fields)])
