"""A plan: plain data that says what a run will write, and in which steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Union

from .._findings.check import NO_CHECK, Check
from .._objects.reference import ObjectRef
from .._record.record import Owner
from .._report.rows import Row
from .._rollouts.expectation import Expectation
from .._selection.uncovered import Uncovered
from .drain_steps import CordonNodes, EmptyNodes, RestoreNodes
from .goal import Goal
from .write import Write


class WriteBatch(NamedTuple):
    """The step that writes some objects."""

    refs: Sequence[ObjectRef]
    # An object that changes before it is written is planned again, and must pass this check again.
    check: Check
    retries: int
    # A step that comes after a wait reads and judges its objects afresh, since minutes may have passed.
    is_planned_afresh: bool = False
    # A line to show before the writes.
    heading: str = ""
    # Ansible may hold warnings back until the task ends, which with a wait is long after the pods have stopped.
    announces_downtime: bool = False
    # The wait or the rollback must know what these objects had before the write.
    needs_baseline: Sequence[ObjectRef] = ()

    @property
    def runs_after_failure(self) -> bool:
        """No write starts once something has failed."""
        return False


class AwaitRollouts(NamedTuple):
    """The step that waits for the pods of those objects that have not failed or been left out.

    It ends only once the objects of the earlier waits are seen to be well at the same moment.
    """

    refs: Sequence[ObjectRef]
    timeout: float
    ends_at_first_failure: bool
    deletes_stuck_pods: bool
    runs_after_failure: bool = False
    # The new pods must stay ready for this many seconds.
    soak: float = 0
    # Under `strict`, pods that stay or cannot be judged fail the wait, unless the check accepts that.
    check: Check = NO_CHECK


class NameOldPods(NamedTuple):
    """The step that takes the place of a wait. It names the pods that keep an earlier template."""

    refs: Sequence[ObjectRef]
    deletes_stuck_pods: bool
    runs_after_failure: bool = True


class RollBack(NamedTuple):
    """The step that, after a failure, returns objects to how they were before the run."""

    only_failed_rollouts: bool
    # The objects of a group go back together.
    groups: Sequence[Sequence[ObjectRef]]
    retries: int
    needs_baseline: Sequence[ObjectRef]
    # The wait for the old pods. It covers those of its objects that went back.
    wait: AwaitRollouts
    # An earlier run of this owner has set these objects, so this run cannot tell what they had before.
    set_earlier: Sequence[ObjectRef] = ()
    owner: Owner | None = None
    runs_after_failure: bool = True


class TidyUndoSecrets(NamedTuple):
    """The last step. Until then a rollback may need the undo Secrets that the run's writes have made obsolete."""

    runs_after_failure: bool = True


Step = Union[CordonNodes, EmptyNodes, RestoreNodes, WriteBatch, AwaitRollouts, NameOldPods, RollBack, TidyUndoSecrets]


class Changes(NamedTuple):
    """The writes that some goals take at this moment."""

    # The rows are as they will stand once the writes are done. A goal that no longer applies has no row.
    rows: Sequence[Row]
    writes: Sequence[Write]
    # What the objects and their pods must show afterwards. Only a run that waits works that out.
    expectations: Sequence[Expectation] = ()


class Plan(NamedTuple):
    """All that the runner needs. A plan with a failed row has no steps but those that clean up."""

    changes: Changes
    steps: Sequence[Step]
    # What is wanted of each object that has a write, so that it can be planned again if it changes meanwhile.
    goals: Sequence[Goal] = ()
    uncovered: Sequence[Uncovered] = ()
    plan_id: str = ""
    # An object that is planned again must then get the same changes.
    is_approved: bool = False
    # Why nothing is written, where no one object is the reason.
    refusal: str = ""
