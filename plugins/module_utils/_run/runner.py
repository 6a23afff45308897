"""The one runner: it carries out a plan's steps in order. A new kind of step is a record and a function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._errors import PodspecError
from .._plan.drain_steps import CordonNodes, EmptyNodes, RestoreNodes
from .._plan.plan import AwaitRollouts, NameOldPods, Plan, RollBack, TidyUndoSecrets, WriteBatch
from .._report.report import Report
from .._wording import abridged
from .await_rollouts import await_rollouts
from .drain.cordon_nodes import cordon_nodes
from .drain.empty_nodes import empty_nodes
from .drain.restore_nodes import restore_nodes
from .host import Host
from .name_old_pods import name_old_pods
from .roll_back import roll_back
from .state import RunState
from .undo_secrets import tidy_undo_secrets
from .write_batch import write_batch

_STEP_FUNCTIONS: dict[type, Callable[[Any, RunState], None]] = {
    WriteBatch: write_batch,
    AwaitRollouts: await_rollouts,
    NameOldPods: name_old_pods,
    RollBack: roll_back,
    TidyUndoSecrets: tidy_undo_secrets,
    CordonNodes: cordon_nodes,
    EmptyNodes: empty_nodes,
    RestoreNodes: restore_nodes,
}


def run_plan(host: Host, plan: Plan) -> Report:
    """Carry out the plan, and report how far it got.

    Once a row has failed, the steps that lack `runs_after_failure` are skipped. An error ends the run at once.
    """
    run = RunState(host, plan)
    error = plan.refusal
    try:
        for step in plan.steps:
            if step.runs_after_failure or not run.has_failed:
                _STEP_FUNCTIONS[type(step)](step, run)
    except PodspecError as problem:
        error = str(problem)
    if plan.uncovered:
        pods = abridged(f"{pod.namespace}/{pod.name}" for pod in plan.uncovered)
        host.warn(f"No setting reaches these pods, and the table says why: {pods}")
    return Report(list(run.rows.values()), host.check_mode, error, plan.uncovered, plan.plan_id)
