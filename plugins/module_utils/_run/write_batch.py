"""The step that writes a batch."""

from __future__ import annotations

from collections.abc import Mapping

from .._errors import PodspecError
from .._findings.check import Check
from .._objects.reference import ObjectRef
from .._plan.goal import Goal
from .._plan.plan import Changes, WriteBatch
from .._plan.planner import plan_afresh
from .baselines import take_baselines
from .downtime import announce_downtime
from .state import RunState
from .undo_secrets import with_undo_secrets_stored
from .writer import NO_LONGER_SELECTED, Writer


def write_batch(step: WriteBatch, run: RunState) -> None:
    """Write the step's objects. If one of them turns out to have a problem beforehand, none is written."""
    if not step.refs:
        return
    if step.heading:
        run.host.show(step.heading)
    try:
        changes = _changes_of_batch(step, run)
        needs_baseline = set(step.needs_baseline)
        patched = [write.before for write in changes.writes if write.before and write.ref in needs_baseline]
        run.baselines.update(take_baselines(run.host, patched))
    except PodspecError as error:
        run.update([run.rows[step.refs[0]]._replace(problem=f"its batch could not be read again: {error}")])
        return
    still_planned = {row.ref for row in changes.rows}
    lost = [run.rows[ref].failed(NO_LONGER_SELECTED) for ref in step.refs if ref not in still_planned]
    if lost or any(row.problem for row in changes.rows):
        run.update([*lost, *(row.not_started() for row in changes.rows)])
        return
    if step.announces_downtime:
        announce_downtime(run.host, changes.rows)
    writer = write_until_settled(run, changes, run.goals, step.check, step.retries)
    run.update(writer.final_rows())
    run.reverts.update(writer.reverts)


def write_until_settled(
    run: RunState, changes: Changes, goals: Mapping[ObjectRef, Goal], check: Check, retries: int
) -> Writer:
    """Send the writes, and plan afresh for the objects that changed meanwhile, until every object has an outcome."""
    writer = Writer(run.host, retries)
    run.expect(changes)
    while outdated := writer.write(with_undo_secrets_stored(run, changes)):
        try:
            changes = run.host.query(plan_afresh, [goals[ref] for ref in outdated], check, bool(run.expectations))
        except PodspecError as error:
            writer.give_up(outdated, f"it could not be read again: {error}")
            break
        if goals is run.goals:  # A rollback has goals of its own, and needs no approval.
            changes = run.as_approved(changes)
        run.expect(changes)
    return writer


def _changes_of_batch(step: WriteBatch, run: RunState) -> Changes:
    if step.is_planned_afresh:
        goals = [run.goals[ref] for ref in run.in_plan_order(step.refs)]
        return run.as_approved(run.host.query(plan_afresh, goals, step.check, bool(run.expectations)))
    return run.planned_changes(step.refs)
