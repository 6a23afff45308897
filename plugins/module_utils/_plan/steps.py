"""Puts a run's edits into batches, and lays out the steps that write them, wait for them and roll them back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from .._findings.check import NO_CHECK, Check
from .._findings.placement import Disruption
from .._objects.kinds import is_workload
from .._objects.reference import ObjectRef
from .._objects.status import may_keep_old_pods
from .._record.annotation import read_record
from .._record.record import Owner
from .._report.rows import Action
from .._rollouts.operators import workloads_behind
from .._sources.context import Context
from .._sources.registry import is_custom
from .edit import Edit
from .pace import Pace, Rollback
from .plan import AwaitRollouts, NameOldPods, RollBack, Step, TidyUndoSecrets, WriteBatch

Group = list[ObjectRef]


def batch_numbers(edits: Sequence[Edit], pace: Pace, context: Context) -> dict[ObjectRef, int]:
    """Return the batch of every object that is written, counted from 1. Without `serial` there are no batches.

    Objects without pods go first, since pods may need them. A group counts as one object. A batch ends early
    where one more object would overdraw a disruption budget.
    """
    if not pace.serial:
        return {}
    written = [edit for edit in edits if edit.row.action.is_write]
    numbers = {edit.row.ref: 1 for edit in written if not edit.source.has_pods}
    first_of_group = {ref: group[0] for group in _groups(edits, context) for ref in group}
    units: dict[ObjectRef, Group] = defaultdict(list)
    for edit in written:
        if edit.source.has_pods:
            units[first_of_group.get(edit.row.ref, edit.row.ref)].append(edit.row.ref)
    size = pace.serial.batch_size(len(units))
    placements = {edit.row.ref: edit.row.placements.values() for edit in written}
    number, count_in_batch = 1, 0
    taken: set[Disruption] = set()
    for unit in units.values():
        own = {disruption for ref in unit for placement in placements[ref] for disruption in placement.disruptions}
        if count_in_batch == size or _would_overdraw(taken, own):
            number, count_in_batch, taken = number + 1, 0, set()
        numbers.update(dict.fromkeys(unit, number))
        count_in_batch, taken = count_in_batch + 1, taken | own
    return numbers


def _would_overdraw(taken: set[Disruption], added: set[Disruption]) -> bool:
    """Return whether a batch would take down too many pods of a budget that it shares with one more object."""
    shared = {disruption.budget for disruption in taken} & {disruption.budget for disruption in added}
    return any(
        sum(other.pods for other in taken | added if other.budget == disruption.budget) > disruption.allowed
        for disruption in added
        if disruption.budget in shared
    )


def plan_steps(
    edits: Sequence[Edit],
    numbers: Mapping[ObjectRef, int],
    check: Check,
    pace: Pace,
    context: Context,
    check_mode: bool,
) -> list[Step]:
    """Return the steps of a run in which no edit has failed. `numbers` is the result of `batch_numbers`."""
    name_old_pods = NameOldPods([edit.row.ref for edit in edits if _may_keep_old_pods(edit)], pace.delete_stuck_pods)
    if check_mode:
        return [name_old_pods]
    written = [edit.row.ref for edit in edits if edit.row.action.is_write]
    write = WriteBatch(written, check, pace.retries)
    if not pace.wait:
        return [write, TidyUndoSecrets(), name_old_pods]

    groups = _groups(edits, context)
    needs_baseline = [edit.row.ref for edit in edits if _needs_baseline(edit, pace)]
    write = write._replace(announces_downtime=True, needs_baseline=needs_baseline)
    wait = AwaitRollouts(
        refs=[edit.row.ref for edit in edits if edit.source.has_pods],
        timeout=pace.wait_timeout,
        # `rollback: failed` must know how every rollout ends, and `rollback: all` need not wait for any.
        ends_at_first_failure=pace.rollback is not Rollback.FAILED,
        deletes_stuck_pods=pace.delete_stuck_pods,
        runs_after_failure=pace.rollback is not Rollback.ALL,
        soak=pace.soak,
        check=check,
    )
    steps: list[Step] = _in_batches(write, wait, numbers, groups) if pace.serial else [write, wait]
    if pace.rollback is not Rollback.NONE:
        wait_for_old_pods = wait._replace(ends_at_first_failure=False, soak=0, check=NO_CHECK)
        roll_back = RollBack(pace.rollback is Rollback.FAILED, groups, pace.retries, needs_baseline, wait_for_old_pods)
        steps.append(_with_earlier_runs(roll_back, edits))
    return [*steps, TidyUndoSecrets()]


def with_their_groups(refs: Sequence[ObjectRef], groups: Sequence[Sequence[ObjectRef]]) -> set[ObjectRef]:
    """Return the objects, and all that share a group with one of them."""
    members = set(refs)
    return members.union(*(group for group in groups if not members.isdisjoint(group)))


def _in_batches(
    write: WriteBatch, wait: AwaitRollouts, numbers: Mapping[ObjectRef, int], groups: Sequence[Group]
) -> list[Step]:
    """Split the write and the wait of all objects into a write and a wait for each batch."""
    batches: dict[int, Group] = defaultdict(list)
    for ref, number in numbers.items():
        batches[number].append(ref)
    with_pods, needs_baseline = set(wait.refs), set(write.needs_baseline)
    # A run that was killed may have left rollouts unfinished. Skip those that this run is about to change.
    about_to_change = with_their_groups(write.refs, groups)
    unfinished = [ref for ref in wait.refs if ref not in about_to_change]
    steps: list[Step] = [wait._replace(refs=unfinished, ends_at_first_failure=True)] if unfinished else []
    for number, refs in sorted(batches.items()):
        batch = write._replace(
            refs=refs,
            check=write.check.only_for(refs),
            is_planned_afresh=bool(steps),
            heading=f"Batch {number} of {len(batches)}: {', '.join(map(str, refs))}",
            needs_baseline=[ref for ref in refs if ref in needs_baseline],
        )
        unchanged_members = sorted(with_their_groups(refs, groups).difference(refs), key=str)
        awaited = [ref for ref in (*refs, *unchanged_members) if ref in with_pods]
        steps += [batch, wait._replace(refs=awaited, check=wait.check.only_for(awaited))]
    return steps


def _with_earlier_runs(step: RollBack, edits: Sequence[Edit]) -> RollBack:
    """Tell a rollback which objects have the owner's settings already."""
    refs, owner = [], None
    for edit in edits:
        entry = edit.asked.owner if edit.asked and edit.row.action is Action.UNCHANGED else None
        if entry and any(recorded.key == entry.key for recorded in read_record(edit.live).owners):
            refs.append(edit.row.ref)
            owner = Owner(entry.name, entry.role)
    return step._replace(set_earlier=refs, owner=owner)


def _groups(edits: Sequence[Edit], context: Context) -> list[Group]:
    """Return each custom resource with those of its workloads that the run edits too. A group moves as one."""
    workloads = {edit.row.ref for edit in edits if edit.live and is_workload(edit.live)}
    namespaces = {ref.namespace for ref in workloads}
    groups = []
    for edit in edits:
        if edit.live and is_custom(edit.live) and edit.source.has_pods and edit.row.ref.namespace in namespaces:
            members = [ref for ref in workloads_behind(edit.live, context) if ref in workloads]
            if members:
                groups.append([edit.row.ref, *members])
    return groups


def _needs_baseline(edit: Edit, pace: Pace) -> bool:
    """The wait must tell whether an operator has acted, and a rollback which pods of a StatefulSet are this run's."""
    if not edit.source.has_pods:
        return False
    return not is_workload(edit.result) or (edit.row.ref.kind == "StatefulSet" and pace.rollback is not Rollback.NONE)


def _may_keep_old_pods(edit: Edit) -> bool:
    if not edit.live:
        return False
    return may_keep_old_pods(edit.live) if is_workload(edit.live) else edit.source.has_pods
