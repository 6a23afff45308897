"""What the steps of one run share."""

from __future__ import annotations

from collections.abc import Iterable

from .._objects.reference import ObjectRef
from .._plan.approval import without_unapproved
from .._plan.drain_steps import Duty
from .._plan.plan import Changes, Plan
from .._plan.revert_goal import RevertGoal
from .._plan.write import Write
from .._report.rows import Row
from .._rollouts.progress import Baseline
from .host import Host
from .watch import Watch


class RunState:
    """The plan, and what has become of its objects so far."""

    def __init__(self, host: Host, plan: Plan) -> None:
        self.host = host
        self.goals = {goal.ref: goal for goal in plan.goals}
        self._planned_rows = {row.ref: row for row in plan.changes.rows}
        self._is_approved = plan.is_approved
        self._positions = {ref: position for position, ref in enumerate(self._planned_rows)}
        self._planned_writes = {write.ref: write for write in plan.changes.writes}
        # The rows are kept up to date at each step, so that a failure can be reported from them.
        self.rows = {ref: row if host.check_mode else row.not_started() for ref, row in self._planned_rows.items()}
        # The way back for every object that was patched, or may have been.
        self.reverts: dict[ObjectRef, RevertGoal] = {}
        self.baselines: dict[ObjectRef, Baseline] = {}
        self.expectations = {expectation.ref: expectation for expectation in plan.changes.expectations}
        self.watches: dict[ObjectRef, Watch] = {}
        self.failed_rollouts: list[ObjectRef] = []
        self.writes_with_undo_secrets: list[Write] = []
        # A drain keeps here what it must do for each controller, and which other nodes its judgement took as cordoned.
        self.duties: dict[ObjectRef, Duty] = {}
        self.closed_nodes: set[str] = set()
        # The namespace, the name and the revision of every stuck pod that the run has deleted.
        self.deleted_pods: set[tuple[str, str, str | None]] = set()

    @property
    def has_failed(self) -> bool:
        """Whether any object has a problem."""
        return any(row.problem for row in self.rows.values())

    def in_plan_order(self, refs: Iterable[ObjectRef]) -> list[ObjectRef]:
        """Order objects as the plan has them. A definition may list a Namespace before the objects in it."""
        return sorted(refs, key=self._positions.__getitem__)

    def planned_changes(self, refs: Iterable[ObjectRef]) -> Changes:
        """Return the part of the plan's changes that is about these objects, which all have a write."""
        refs = self.in_plan_order(refs)
        return Changes([self._planned_rows[ref] for ref in refs], [self._planned_writes[ref] for ref in refs])

    def as_approved(self, changes: Changes) -> Changes:
        """Return changes that were planned afresh. In an approved run, an object fails if its changes are others."""
        return without_unapproved(changes, self._planned_rows) if self._is_approved else changes

    def expect(self, changes: Changes) -> None:
        """Take over what the objects of a new plan must show.

        An object that needs no further write keeps its expectation, which also knows what the last write took away.
        """
        written = {write.ref for write in changes.writes}
        self.expectations.update({entry.ref: entry for entry in changes.expectations if entry.ref in written})

    def update(self, rows: Iterable[Row]) -> None:
        """Replace the rows of some objects. A row keeps the batch and the own findings that the plan gave it."""
        for row in rows:
            planned = self._planned_rows[row.ref]
            self.rows[row.ref] = row._replace(batch=planned.batch, own_findings=planned.own_findings)
