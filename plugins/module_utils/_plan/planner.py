"""The one planner. It only reads and makes dry runs.

1. `edit_goals` works out each object's edit. `manifest_edit` does that for a manifest that something else will write.
2. `consequences_of` tells which workloads follow from the edits, and `checked_edits` has the preflight judge them.
3. `plan_run` puts the writes into steps. A task that only asks stops before this.
"""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._cluster.concurrency import at_once
from .._errors import PodspecError
from .._findings.check import Check
from .._report.rows import Action, Row
from .._sources.context import Context
from .approval import plan_id_of, refusal_of_other_plan, with_fingerprint
from .checks import check_for, checked_edits, warn_of_idle_accept, with_object_findings
from .edit import Edit
from .expectations import expectations_of
from .goal import Goal
from .pace import Pace
from .plan import Changes, Plan
from .steps import batch_numbers, plan_steps


def edit_goals(access: ClusterAccess, context: Context, goals: Sequence[Goal]) -> list[Edit]:
    """Return the edit of every goal that still applies.

    A problem with one object goes into its row, so that one run names them all.
    """

    def edit_of(goal: Goal) -> Edit | None:
        edit = goal.edit(access, context, access.reader.get_object(goal.ref, goal.api_version))
        return edit and with_fingerprint(edit, goal.definition)

    edits = []
    for goal, edit in zip(goals, at_once(edit_of, goals)):
        if isinstance(edit, PodspecError):
            edits.append(Edit(Row(goal.ref, goal.api_version, Action.FAILED).failed(edit), result={}))
        elif edit:
            edits.append(edit)
    return edits


def plan_run(
    access: ClusterAccess, context: Context, goals: Sequence[Goal], edits: Sequence[Edit], check: Check, pace: Pace
) -> Plan:
    """Judge the edits together, and return the plan that carries them out. Batches follow the order of `goals`."""
    check = check_for(access, edits, check)._replace(announces_downtime=pace.wait and not access.check_mode)
    edits = checked_edits(access, edits, check._replace(is_in_batches=bool(pace.serial)))
    edits = with_object_findings(access, edits, check)
    warn_of_idle_accept(access, edits, check, pace.wait)
    positions = {goal.ref: position for position, goal in enumerate(goals)}
    in_order = sorted(edits, key=lambda edit: positions[edit.row.ref])
    numbers = batch_numbers(in_order, pace, context)
    changes = changes_of([edit._replace(row=edit.row._replace(batch=numbers.get(edit.row.ref))) for edit in edits])
    plan_id, refusal = plan_id_of(access, edits), ""
    if changes.writes:
        refusal = refusal_of_other_plan(plan_id, pace.approved, f"{check.prefix}approved")
    elif pace.approved and not any(row.problem for row in changes.rows):
        access.warn(f"Nothing is left to change, so `{check.prefix}approved` was not needed.")
    if refusal or any(row.problem for row in changes.rows):
        return Plan(changes._replace(writes=[]), steps=[], plan_id=plan_id, refusal=refusal)
    steps = plan_steps(in_order, numbers, check, pace, context, access.check_mode)
    if access.check_mode:
        return Plan(changes._replace(writes=[]), steps, plan_id=plan_id)
    if pace.wait:
        changes = changes._replace(expectations=expectations_of(edits))
    written = {write.ref for write in changes.writes}
    return Plan(
        changes,
        steps,
        [goal for goal in goals if goal.ref in written],
        plan_id=plan_id,
        is_approved=bool(pace.approved),
    )


def plan_afresh(access: ClusterAccess, goals: Sequence[Goal], check: Check, is_awaited: bool = False) -> Changes:
    """Read the goals' objects as they are now, and return what the goals take. This is a query."""
    context = Context(access.reader, [goal.definition for goal in goals if goal.definition])
    edits = edit_goals(access, context, goals)
    edits = checked_edits(access, edits, check_for(access, edits, check))
    return changes_of(edits)._replace(expectations=expectations_of(edits) if is_awaited else ())


def changes_of(edits: Sequence[Edit]) -> Changes:
    """Return the rows of the edits, and the writes of those that have not failed."""
    return Changes([edit.row for edit in edits], [edit.write for edit in edits if edit.write and not edit.row.problem])
