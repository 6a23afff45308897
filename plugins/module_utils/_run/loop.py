"""The loop of every role that writes objects: plan it all, write and wait batch by batch, go back on failure."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._objects.kinds import is_workload
from .._objects.reference import ObjectRef
from .._plan.plan import Plan, Planner
from .._plan.rollback import Written, plan_rollback
from .._report.report import Report
from .._report.rows import WRITTEN, Row
from .._rollouts.operators import DueWorkload, due_workloads
from .._rollouts.reader import Awaited, RolloutReader
from .._rollouts.stuck import StuckPod
from .._wording import abridged
from .host import Host
from .old_pods import with_old_pods
from .pace import Pace
from .wait import Wait
from .writer import Writer

_TAKING_DOWN = ("outage", "downtime", "loses_nodes")


class Baseline(NamedTuple):
    """What an object has before a write, to tell afterwards what the write has brought about."""

    due: list[DueWorkload]
    pod_uids: list[str] | None


def converge(host: Host, planner: Planner, request: Any, pace: Pace) -> Report:
    plan = host.read(planner, request, None)
    move, error = _Move(host, planner, plan._replace(request=plan.request or request), pace), ""
    try:
        if not any(row.problem for row in plan.rows):
            move.run()
    except PodspecError as problem:
        error = str(problem)
    if plan.uncovered:
        pods = abridged(f"{pod.namespace}/{pod.name}" for pod in plan.uncovered)
        host.warn(f"No setting reaches these pods, and the table says why: {pods}")
    return Report(list(move.rows.values()), host.check_mode, error, plan.uncovered)


def take_baselines(access: ClusterAccess, written: Sequence[Written]) -> list[Baseline]:
    reader, baselines = RolloutReader(access.reader), []
    for before, after in written:
        pods = reader.pods(Awaited(ObjectRef.of(before), before["apiVersion"]))
        due = [] if is_workload(before) else due_workloads(before, after, reader.context)
        baselines.append(Baseline(due, None if pods is None else [pod["metadata"]["uid"] for pod in pods]))
    return baselines


class _Move:
    def __init__(self, host: Host, planner: Planner, plan: Plan, pace: Pace) -> None:
        self._host, self._planner, self._plan, self._pace = host, planner, plan, pace
        self._with_pods = set(plan.order)
        self._batches = pace.batches(plan)
        self._numbers = {ref: number for number, batch in enumerate(self._batches, 1) for ref in batch if pace.serial}
        self._written: dict[ObjectRef, Written] = {}
        self._baselines: dict[ObjectRef, Baseline] = {}
        self.rows: dict[ObjectRef, Row] = {}  # At any moment, true as they stand.
        self._update([row.not_started() for row in plan.rows])

    def run(self) -> None:
        if self._host.check_mode:
            self._update(self._plan.rows)
            self._name_old_pods()
        else:
            self._write_batches()

    def _write_batches(self) -> None:
        pace, failed = self._pace, []
        resting = [row.ref for row in self._plan.rows if row.action == "unchanged"]
        if pace.serial:
            # A run that was killed may have left their rollouts under way, unless a write of this one is their mend.
            mended = self._with_families(self._numbers)
            self._wait([ref for ref in resting if ref not in mended], stops_at_once=True)
        for number, batch in enumerate(self._batches or [[]], 1):
            if self._has_failed():
                break
            if pace.serial and batch:
                self._host.show(f"Batch {number} of {len(self._batches)}: {', '.join(map(str, batch))}")
            self._write(batch, is_fresh=number == 1 and not (pace.serial and resting))
            if pace.wait and not (self._has_failed() and pace.rollback == "all"):
                stored = [ref for ref in batch if self.rows[ref].action in (*WRITTEN, "unchanged", "unconfirmed")]
                awaited = stored if pace.serial else stored + resting
                failed += self._wait(awaited, stops_at_once=pace.rollback != "failed")
        if not pace.wait:
            self._name_old_pods()
        elif self._has_failed() and pace.rollback != "none":
            back = self._with_families(failed)
            self._roll_back([ref for ref in self.rows if pace.rollback == "all" or ref in back])

    def _with_families(self, refs: Iterable[ObjectRef]) -> set[ObjectRef]:
        given = set(refs)
        return given.union(*(family for family in self._plan.families if not given.isdisjoint(family)))

    def _write(self, batch: list[ObjectRef], is_fresh: bool) -> None:
        """Minutes may have passed since the whole was planned, so a later batch is read and judged again."""
        request, wanted = self._plan.request, set(batch)
        try:
            plan = self._plan if is_fresh or not batch else self._host.read(self._planner, request, batch)
            plan = Plan(
                [each for each in plan.rows if each.ref in wanted], [each for each in plan.writes if each.ref in wanted]
            )
            self._take_baselines([Written(each.before, each.after) for each in plan.writes if each.before])
        except PodspecError as error:
            self._update([self.rows[batch[0]]._replace(problem=f"its batch could not be read again: {error}")])
            return
        gone = wanted - {row.ref for row in plan.rows}
        lost = [self.rows[ref].failed("it is gone, or no component selects it any more") for ref in gone]
        if lost or any(row.problem for row in plan.rows):
            self._update([*lost, *(row.not_started() for row in plan.rows)])
            return
        self._announce(plan.rows)
        writer = Writer(self._host, self._planner, request, self._pace.retries)
        self._update(writer.write(plan))
        self._written.update({ref: Written(*sides) for ref, sides in writer.history.items()})

    def _announce(self, rows: list[Row]) -> None:
        """Ansible may hold warnings back until the task ends, which with a wait is long after the pods have stopped."""
        for row in rows if self._pace.wait else ():
            for finding in row.findings:
                if finding.code in _TAKING_DOWN:
                    self._host.show(f"{row.ref}: [{finding.code}] {finding.message}")

    def _take_baselines(self, written: list[Written]) -> None:
        may_roll_back = self._pace.rollback != "none"
        asked = [
            each
            for each in written
            if ObjectRef.of(each.before) in self._with_pods
            and (not is_workload(each.before) or (may_roll_back and each.before["kind"] == "StatefulSet"))
        ]
        if asked and self._pace.wait:
            refs = (ObjectRef.of(each.before) for each in asked)
            self._baselines.update(zip(refs, self._host.read(take_baselines, asked)))

    def _wait(
        self, refs: list[ObjectRef], stops_at_once: bool, is_ours: Callable[[StuckPod], bool] | None = None
    ) -> list[ObjectRef]:
        """Gives those whose rollout failed."""
        rows = [self.rows[ref] for ref in refs if ref in self._with_pods]
        awaited = [
            Awaited(
                row.ref,
                row.api_version,
                may_grow=any(each.pools for each in row.placements.values()),
                is_new=row.action == "created",
                due=self._baselines[row.ref].due if row.ref in self._baselines else (),
            )
            for row in rows
        ]

        def may_delete(pod: StuckPod) -> bool:
            return self._pace.delete_stuck_pods or bool(is_ours and is_ours(pod))

        waited = Wait(self._host, self._pace.wait_timeout, may_delete, stops_at_once).for_rollouts(rows, awaited)
        self._update(waited.rows)
        return waited.failed

    def _roll_back(self, refs: list[ObjectRef]) -> None:
        self._update(
            [
                self.rows[ref]._replace(note="this run created it, so it is left")
                for ref in refs
                if self.rows[ref].action == "created"
            ]
        )
        written = [self._written[ref] for ref in refs if ref in self._written]
        if not written:
            return
        self._host.show(f"Rolling back {', '.join(str(ObjectRef.of(each.after)) for each in written)}")
        # Pods that were there before the first write are not this run's.
        older = [each.pod_uids for each in self._baselines.values()]
        theirs = None if None in older else {uid for uids in older for uid in uids or ()}
        try:
            self._take_baselines([Written(after, before) for before, after in written])
            plan = self._host.read(plan_rollback, written, None)
            results = Writer(self._host, plan_rollback, written, self._pace.retries).write(plan)
        except PodspecError as error:
            results = [Row.of(each.after, "failed").failed(error) for each in written]
        self._update([self.rows[each.ref].after_rollback(each) for each in results])
        back = [each.ref for each in results if self.rows[each.ref].action == "rolled_back"]
        causes = {ref: self.rows[ref].problem for ref in back}
        self._update([self.rows[ref]._replace(problem="", note="") for ref in back])
        try:
            self._wait(back, False, lambda pod: theirs is not None and pod.uid not in theirs)
        finally:
            self._update([self.rows[ref].after_wait_for_old_pods(cause) for ref, cause in causes.items()])

    def _name_old_pods(self) -> None:
        """A custom resource's operator has yet to act, so there it takes a wait, or a second run."""
        rows = [
            row
            for row in self.rows.values()
            if row.ref in self._with_pods and not row.problem and row.may_keep_old_pods
        ]
        try:
            self._update(with_old_pods(self._host, rows, self._pace.delete_stuck_pods))
        except PodspecError as error:
            if self._pace.delete_stuck_pods:
                raise
            self._host.warn(f"It could not be checked whether old pods stay: {error}")

    def _has_failed(self) -> bool:
        return any(row.problem for row in self.rows.values())

    def _update(self, rows: Sequence[Row]) -> None:
        self.rows.update({row.ref: row._replace(batch=self._numbers.get(row.ref)) for row in rows})
