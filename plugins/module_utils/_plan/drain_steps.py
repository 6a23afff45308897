"""The steps of a drain, as plain data."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from .._cluster.drain_writes import DrainWrite
from .._findings.check import Check
from .._findings.departures import Departure
from .._objects.drain_marks import Headcount


class DrainRequest(NamedTuple):
    """The checked options of a drain."""

    # These are names or a label selector as the user gave them. In the steps of a plan they are `RemovedNodes`.
    nodes: Any
    serial: int
    surges: bool
    timeout: float
    uncordons_on_failure: bool
    check: Check
    # The user writes this before the options' names.
    prefix: str = ""


class Duty(NamedTuple):
    """What a drain must do for one controller: move its pods, and see as many of them ready as there were."""

    departure: Departure
    headcount: Headcount
    # These pods on other nodes were not ready before the drain.
    unready_uids: Collection[str] = ()
    # A drain that was killed has begun this.
    is_inherited: bool = False
    # The user accepts that successors start on the drained nodes again.
    may_stay: bool = False


class CordonNodes(NamedTuple):
    """The step that announces what will go down, and cordons all the nodes."""

    writes: Sequence[DrainWrite]
    duties: Sequence[Duty]
    # These other nodes were cordoned when the drain was judged.
    closed_nodes: Collection[str]
    runs_after_failure: bool = False


class EmptyNodes(NamedTuple):
    """The step that moves the pods off a batch of nodes, and waits for their successors."""

    node_names: Sequence[str]
    request: DrainRequest
    run_id: str
    runs_after_failure: bool = False


class RestoreNodes(NamedTuple):
    """The last step. It gives released pods back to their ReplicaSets, uncordons, and removes the marks."""

    node_names: Sequence[str]
    uncordons: Sequence[str] = ()
    # Without this, the marks stay after a failure, and so tell the next run what it must finish.
    uncordons_after_failure: Sequence[str] | None = None
    runs_after_failure: bool = True
