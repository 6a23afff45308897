"""The last step of a drain, and the only one of `state: schedulable`."""

from __future__ import annotations

import time

from ..._cluster.drain_writes import Deed, node_ref, send_drain_writes
from ..._errors import PodspecError
from ..._plan.drain_steps import RestoreNodes
from ..._plan.restoration import Restoration, are_adopted, plan_restoration
from ..._report.rows import Action
from ..._wording import abridged
from ..state import RunState
from .rows import add_problem, update_row

# A ReplicaSet adopts a pod within milliseconds, unless the controllers are down.
_SECONDS_FOR_ADOPTION, _PAUSE = 10, 0.1
_WHAT_TO_DO = "once the cause is gone, run the drain again, or run it with `state: schedulable`"


def restore_nodes(step: RestoreNodes, run: RunState) -> None:
    """Put the released pods back, and then uncordon and unmark the nodes as far as the step says."""
    uncordons = (step.uncordons_after_failure or ()) if run.has_failed else step.uncordons
    removes_marks = not run.has_failed or step.uncordons_after_failure is not None
    try:
        restoration = run.host.query(plan_restoration, step.node_names, uncordons, removes_marks)
        for name in step.node_names:
            update_row(run, node_ref(name), pods_left=restoration.pods_left.get(name, ()))
        _put_pods_back(restoration, step, run)
        _open_nodes(restoration, run)
    except PodspecError as error:
        add_problem(run, node_ref(step.node_names[0]), f"the drain could not clean up: {error}; {_WHAT_TO_DO}")


def _put_pods_back(restoration: Restoration, step: RestoreNodes, run: RunState) -> None:
    writes, first_node = restoration.pod_writes, node_ref(step.node_names[0])
    if not writes:
        return
    returned = []
    for write, refusal in zip(writes, run.host.query(send_drain_writes, writes)):
        if refusal:
            add_problem(run, first_node, f"{write.ref} is left with no controller: {refusal.message}; {_WHAT_TO_DO}")
        elif write.deed is Deed.PUT_BACK:
            returned.append(write.ref)
    if not run.rows[first_node].action.is_write:
        update_row(run, first_node, action=Action.CHANGED)
    deadline = time.monotonic() + _SECONDS_FOR_ADOPTION
    while returned and not run.host.query(are_adopted, returned) and time.monotonic() < deadline:
        time.sleep(_PAUSE)
    if returned:
        names = abridged(f"{ref.namespace}/{ref.name}" for ref in returned)
        run.host.show(f"Gave these old pods back to their ReplicaSets: {names}")


def _open_nodes(restoration: Restoration, run: RunState) -> None:
    writes = restoration.node_writes
    for write, refusal in zip(writes, run.host.query(send_drain_writes, writes) if writes else ()):
        if refusal:
            add_problem(run, write.ref, f"the drain could not {write.deed} it: {refusal.message}; {_WHAT_TO_DO}")
        elif write.deed is Deed.UNCORDON:
            update_row(run, write.ref, action=Action.UNCORDONED)
        elif not run.rows[write.ref].action.is_write:
            update_row(run, write.ref, action=Action.CHANGED)
