"""The step that returns objects to how they were before the run."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._errors import PodspecError, no_warning
from .._findings.check import NO_CHECK
from .._objects.kinds import display_name
from .._plan.consequences import consequences_of
from .._plan.expectations import expectations_of
from .._plan.plan import Changes, RollBack
from .._plan.planner import changes_of, edit_goals
from .._plan.revert_goal import RevertGoal
from .._plan.steps import with_their_groups
from .._report.rows import Action, Row, joined_sentences
from .._rollouts.expectation import Expectation
from .._rollouts.stuck import StuckPod
from .._sources.context import Context
from .await_rollouts import await_rollouts
from .baselines import take_baselines
from .state import RunState
from .undo_advice import undo_advice
from .watch import Phase
from .write_batch import write_until_settled


def roll_back(step: RollBack, run: RunState) -> None:
    """After a failure, revert what the run has patched, and wait for the old pods. What it created is left.

    It raises, with the task that undoes them, if failed objects have their settings from an earlier run.
    """
    if not run.has_failed:
        return
    in_scope = with_their_groups(run.failed_rollouts, step.groups) if step.only_failed_rollouts else run.rows.keys()
    rows = [row for row in run.rows.values() if row.ref in in_scope]
    run.update(
        [row._replace(note="this run created it, so it is left") for row in rows if row.action is Action.CREATED]
    )
    unfinished = [ref for ref, watch in run.watches.items() if watch.phase is not Phase.DONE]
    unfinished_in_scope = with_their_groups(unfinished, step.groups).intersection(in_scope)
    set_earlier = [ref for ref in step.set_earlier if ref in unfinished_in_scope]
    if goals := [run.reverts[row.ref] for row in rows if row.ref in run.reverts]:
        run.host.show(f"Rolling back {', '.join(str(goal.ref) for goal in goals)}")
        earlier_pod_uids = _pods_before_the_run(run)
        run.update([_after_revert(run.rows[result.ref], result) for result in _revert(step, run, goals)])
        _await_old_pods(step, run, earlier_pod_uids)
    if set_earlier and step.owner:
        raise PodspecError(undo_advice(set_earlier, step.owner))


def plan_rollback(access: ClusterAccess, goals: Sequence[RevertGoal]) -> Changes:
    """Plan the reverts, with no preflight, and warn of what an operator will not take back. This is a query."""
    edits = edit_goals(access, Context(access.reader), goals)
    for consequence in consequences_of([edit for edit in edits if edit.write], no_warning):
        if consequence.candidate.left_by_operator:
            access.warn(f"{display_name(consequence.candidate.manifest)}: {consequence.candidate.left_by_operator}")
    return changes_of(edits)._replace(expectations=expectations_of(edits))


def _revert(step: RollBack, run: RunState, goals: list[RevertGoal]) -> list[Row]:
    """Write the reverts, and return their rows."""
    needs_baseline = set(step.needs_baseline)
    try:
        baselines = take_baselines(run.host, [goal.after for goal in goals if goal.ref in needs_baseline])
        changes = run.host.query(plan_rollback, goals)
    except PodspecError as error:
        return [Row(goal.ref, goal.api_version, Action.FAILED).failed(error) for goal in goals]
    for ref, baseline in baselines.items():
        # The failed rollout may have lost pods, or added some, so the numbers to return to are those before the run.
        run.baselines[ref] = run.baselines.get(ref, baseline)._replace(pod_uids=baseline.pod_uids)
    run.expectations.update({goal.ref: Expectation(goal.ref) for goal in goals})
    return write_until_settled(run, changes, dict(run.reverts), NO_CHECK, step.retries).final_rows()


def _after_revert(row: Row, result: Row) -> Row:
    """Return an object's row once its revert has ended in `result`."""
    if result.note:
        # The object that the run wrote no longer exists.
        return row._replace(note=result.note, verified=False)
    if result.action not in (Action.FAILED, Action.UNCONFIRMED):
        problem = joined_sentences(row.problem, result.problem)
        return row._replace(action=Action.ROLLED_BACK, pods_by_pool=None, verified=False, problem=problem)
    is_unconfirmed = result.action is Action.UNCONFIRMED
    state = "may still have" if is_unconfirmed else "still has"
    problem = joined_sentences(row.problem, f"It {state} the new settings, since the rollback failed: {result.problem}")
    return row._replace(action=Action.UNCONFIRMED if is_unconfirmed else row.action, problem=problem)


def _pods_before_the_run(run: RunState) -> set[str] | None:
    """Return the UIDs of the pods that were there before the first write, or None if some could not be listed."""
    uids: set[str] = set()
    for baseline in run.baselines.values():
        if baseline.pod_uids is None:
            return None
        uids.update(baseline.pod_uids)
    return uids


def _await_old_pods(step: RollBack, run: RunState, earlier_pod_uids: set[str] | None) -> None:
    """Wait for the objects that went back. A stuck pod that this run has made is deleted."""

    def is_made_by_this_run(pod: StuckPod) -> bool:
        return earlier_pod_uids is not None and pod.uid not in earlier_pod_uids

    causes = {ref: row.problem for ref, row in run.rows.items() if row.action is Action.ROLLED_BACK}
    run.update([run.rows[ref]._replace(problem="", note="") for ref in causes])
    run.watches.clear()
    try:
        wait = step.wait._replace(refs=[ref for ref in step.wait.refs if ref in causes])
        await_rollouts(wait, run, may_also_delete=is_made_by_this_run)
    finally:
        for ref, cause in causes.items():
            row = run.rows[ref]
            failure = row.problem and f"It is rolled back, but its old pods do not run again: {row.problem}"
            run.update([row._replace(problem=joined_sentences(cause, failure))])
