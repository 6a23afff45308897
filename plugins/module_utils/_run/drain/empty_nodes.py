"""The step that empties a batch of nodes. Each round looks afresh, so a write that fails is simply decided again."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from ..._cluster.drain_writes import Deed, DrainWrite, node_ref, send_drain_writes
from ..._cluster.retries import pause_after
from ..._errors import PodspecError
from ..._objects.reference import ObjectRef
from ..._plan.drain import judge_drain_again
from ..._plan.drain_steps import EmptyNodes
from ..._report.rows import Action
from ..._report.table import pods_text
from ..._rollouts.expectation import Expectation
from ..._rollouts.observation import Observation
from ..._rollouts.progress import Awaited
from ..._wording import abridged
from ..await_rollouts import PROGRESS_INTERVAL
from ..downtime import announce_downtime
from ..state import RunState
from ..watch import Limits, Look, Phase, Watch, next_watch
from .look import DrainRound, Outlook, look_at_drain
from .rows import add_problem, update_row
from .turns import Turn

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2
# Two drains could each see that one pod may go, and each evict one. So the later one lets some rounds of each earlier
# one pass first. A drain that has been killed delays it no longer than that.
_SECONDS_FOR_OTHER_DRAINS, _SECONDS_FOR_AN_EARLIER_DRAIN = 1, 3 * _LONGEST_PAUSE


def empty_nodes(step: EmptyNodes, run: RunState) -> None:
    """Move the pods off the nodes, until those are empty and all successors are ready, or until something fails."""
    try:
        _Emptying(step, run).until_settled()
    except PodspecError as error:
        add_problem(run, node_ref(step.node_names[0]), error)
    if not run.has_failed:
        for ref in map(node_ref, step.node_names):
            if run.rows[ref].action is Action.CORDONED:
                update_row(run, ref, action=Action.DRAINED)


class _Emptying:
    """The rounds of one step. It sends their writes, shows their progress, and keeps the run's rows up to date."""

    def __init__(self, step: EmptyNodes, run: RunState) -> None:
        self._step, self._run = step, run
        self._first_node = node_ref(step.node_names[0])
        self._start = time.monotonic()
        self._next_line = self._start + PROGRESS_INTERVAL
        self._watches: dict[ObjectRef, Watch] = {}
        # The API server has refused a write to each of these pods, and the next try is due at this time.
        self._retry_times: dict[ObjectRef, float] = {}
        self._tries: Counter[ObjectRef] = Counter()
        self._last_refusals: dict[ObjectRef, str] = {}
        self._in_line_since: dict[ObjectRef, float] = {}
        self._controllers_of_newcomers: set[ObjectRef] = set()
        self._announced: set[ObjectRef] = set()
        self._has_written = False
        self._has_just_judged = False

    def until_settled(self) -> None:
        """Take one round after another. The pauses grow while nothing can be done."""
        self._run.host.show(f"Emptying {abridged(self._step.node_names)}")
        pause = _FIRST_PAUSE
        while True:
            round_start, self._has_written = time.monotonic(), False
            if self._take_round(round_start) or self._run.has_failed:
                return
            pause = _FIRST_PAUSE if self._has_written else min(pause * 1.3, _LONGEST_PAUSE)
            time.sleep(pause)

    def _take_round(self, now: float) -> bool:
        """Look, and do what can be done. Return whether the nodes are empty and all successors are ready."""
        is_last = now >= self._start + self._step.request.timeout
        outlook = self._run.host.query(look_at_drain, self._subject(now))
        if isinstance(outlook, str):
            self._show_status([f"the API server does not answer: {outlook}"])
            if is_last:
                raise PodspecError(f"its drain could not be watched: {outlook}")
            return False
        if outlook.reopened_nodes:
            raise PodspecError(f"someone has uncordoned {abridged(outlook.reopened_nodes)} during the drain")
        has_new_cordons = not self._run.closed_nodes.issuperset(outlook.closed_nodes)
        # Where an autoscaler cordons nodes all the time, judging after each cordon would leave no round for the work.
        self._has_just_judged = bool(outlook.newcomers) or (has_new_cordons and not self._has_just_judged)
        if self._has_just_judged:
            self._judge_again(outlook)
            return False
        states = self._take_in(outlook, now)
        if not states and not outlook.ending_pods:
            return True
        if is_last:
            self._time_out(states, outlook.ending_pods)
        elif not self._run.has_failed:
            self._send(outlook, now)
            self._show_status([*(f"{ref} ({state})" for ref, state in states.items()), *outlook.ending_pods])
        return False

    def _subject(self, now: float) -> DrainRound:
        names, last_name = sorted(self._step.request.nodes.names), max(self._step.node_names)
        return DrainRound(
            list(self._run.duties.values()),
            names,
            due_names=[name for name in names if name <= last_name],
            run_id=self._step.run_id,
            refused_pods=[ref for ref, retry_time in self._retry_times.items() if now < retry_time],
        )

    def _take_in(self, outlook: Outlook, now: float) -> dict[ObjectRef, str]:
        """Fail the workloads whose successors will not start, and return what each unfinished workload waits for."""
        states = {}
        for ref, turn in outlook.turns.items():
            workload = self._run.duties[ref].departure.workload
            earlier = self._watches.get(ref) or Watch(Awaited("", Expectation(ref)), has_rolled=False)
            watch = next_watch(earlier, Look(Observation(turn.progress), now, now), Limits(self._start, math.inf, 0))
            self._watches[ref] = watch
            if watch.phase is Phase.FAILED and turn.progress.trouble:
                self._fail(workload, f"a successor does not start: {turn.progress.trouble.text}")
            elif watch.phase is Phase.ROLLING:
                states[workload] = "; ".join(filter(None, (turn.progress.text, self._last_refusals.get(ref))))
        for workload, counts in outlook.pods_by_pool.items():
            update_row(self._run, workload, pods_by_pool=counts)
        for ref, watch in self._watches.items():
            workload = self._run.duties[ref].departure.workload
            has_moved = watch.has_rolled and workload not in states and self._run.rows[workload].action is Action.MOVED
            if has_moved and not self._run.rows[workload].problem and workload not in self._announced:
                self._announced.add(workload)
                places = pods_text(outlook.pods_by_pool[workload]) or "it has no pod now"
                self._run.host.show(f"{workload} has moved after {self._elapsed()}: {places}")
        return states

    def _send(self, outlook: Outlook, now: float) -> None:
        # While a successor seems to be failing, the drain may be about to end, so no further pod sets out.
        is_in_doubt = any(
            turn.progress.trouble and turn.progress.trouble.patience is not None for turn in outlook.turns.values()
        )
        writes: list[tuple[ObjectRef, DrainWrite]] = []
        for ref, turn in outlook.turns.items():
            may_begin = self._is_first_in_line(ref, turn, outlook.places_in_line.get(ref), now) and not is_in_doubt
            writes += [(ref, write) for write in (*turn.endings, *(turn.beginnings if may_begin else ()))]
        if not writes:
            return
        for (ref, write), refusal in zip(
            writes, self._run.host.query(send_drain_writes, [write for _ref, write in writes])
        ):
            self._last_refusals.pop(ref, None)
            if refusal:
                self._tries[write.ref] += 1
                self._retry_times[write.ref] = time.monotonic() + pause_after(self._tries[write.ref])
                self._last_refusals[ref] = f"the drain could not {write.deed} pod {write.ref.name}: {refusal.message}"
            else:
                self._has_written = True
            if write.deed is Deed.EVICT and not (refusal and 400 <= refusal.status < 500):
                workload = self._run.duties[ref].departure.workload
                update_row(self._run, workload, action=Action.DELETED if workload.kind == "Pod" else Action.MOVED)

    def _is_first_in_line(self, ref: ObjectRef, turn: Turn, place: int | None, now: float) -> bool:
        """Return whether the other drains that hold pods of this controller have had their chance to evict one."""
        if place is None or not turn.takes_ready_pod:
            self._in_line_since.pop(ref, None)
            return True
        waited = now - self._in_line_since.setdefault(ref, now)
        return waited >= _SECONDS_FOR_OTHER_DRAINS + place * _SECONDS_FOR_AN_EARLIER_DRAIN

    def _judge_again(self, outlook: Outlook) -> None:
        """Judge the rest of the drain, since it has pods that were not judged, or fewer nodes than it counted on."""
        run = self._run
        for ref, arrival in outlook.newcomers.items():
            duty = run.duties.get(ref)
            if duty and (duty.departure.may_return or ref in self._controllers_of_newcomers):
                self._fail(duty.departure.workload, f"{arrival} despite the cordon; have its pods respect cordons")
        self._controllers_of_newcomers.update(outlook.newcomers)
        if run.has_failed:
            return
        if outlook.newcomers and time.monotonic() >= self._start + self._step.request.timeout:
            raise PodspecError(f"new pods kept coming for {self._step.request.timeout:g} s")
        judged = run.host.query(judge_drain_again, self._step.request)
        run.closed_nodes = set(judged.closed_nodes)
        for row in judged.rows:
            earlier = run.rows.setdefault(row.ref, row._replace(placements={}, problem="").not_started())
            if row.problem:
                self._fail(row.ref, f"the cluster has changed since the drain began. {row.problem}")
            if new_findings := [finding for finding in row.findings if finding not in earlier.findings]:
                update_row(run, row.ref, own_findings=[*earlier.own_findings, *new_findings])
                announce_downtime(run.host, [row._replace(placements={}, own_findings=new_findings)])
        for duty in judged.duties:
            # The first judgement knows how the controller stood before the drain, and which pods have left since.
            if first := run.duties.get(duty.departure.controller):
                if duty.departure.pods:
                    pods = list(dict.fromkeys([*first.departure.pods, *duty.departure.pods]))
                    run.duties[duty.departure.controller] = first._replace(departure=duty.departure._replace(pods=pods))
            else:
                run.duties[duty.departure.controller] = duty

    def _time_out(self, states: Mapping[ObjectRef, str], ending_pods: Sequence[str]) -> None:
        seconds = f"{self._step.request.timeout:g} s"
        for workload, state in states.items():
            self._fail(workload, f"it has not moved in {seconds}: {state}")
        if ending_pods:
            add_problem(self._run, self._first_node, f"these pods have not ended in {seconds}: {abridged(ending_pods)}")

    def _fail(self, workload: ObjectRef, problem: str) -> None:
        add_problem(self._run, workload, problem)
        update_row(self._run, workload, action=Action.FAILED)

    def _show_status(self, states: Sequence[str]) -> None:
        if time.monotonic() >= self._next_line:
            self._run.host.show(f"Waiting for {len(states)} after {self._elapsed()}: {abridged(states, 5)}")
            self._next_line += PROGRESS_INTERVAL

    def _elapsed(self) -> str:
        return f"{time.monotonic() - self._start:.0f} s"
