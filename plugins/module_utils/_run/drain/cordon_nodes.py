"""The first step of a drain, which cordons all its nodes."""

from __future__ import annotations

from ..._cluster.drain_writes import Refusal, send_drain_writes
from ..._errors import PodspecError
from ..._plan.drain_steps import CordonNodes
from ..._report.rows import Action
from ..downtime import announce_downtime
from ..state import RunState
from .rows import add_problem, update_row


def cordon_nodes(step: CordonNodes, run: RunState) -> None:
    """Announce each downtime, and then cordon the nodes, so that no successor starts on one of them."""
    run.duties = {duty.departure.controller: duty for duty in step.duties}
    run.closed_nodes = set(step.closed_nodes)
    announce_downtime(run.host, run.rows.values())
    try:
        refusals = run.host.query(send_drain_writes, step.writes)
    except PodspecError as error:
        refusals = [Refusal(0, str(error))] * len(step.writes)
    for write, refusal in zip(step.writes, refusals):
        if refusal:
            add_problem(run, write.ref, f"it could not be cordoned: {refusal.message}")
        if refusal is None or not refusal.status:
            update_row(run, write.ref, action=Action.UNCONFIRMED if refusal else Action.CORDONED)
