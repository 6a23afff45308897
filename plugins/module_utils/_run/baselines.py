"""What an object has just before a write, to tell afterwards what the write has brought about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .._rollouts.operators import DueWorkload, due_workloads
from .._rollouts.reader import Awaited, RolloutReader
from .host import Host

BeforeAndAfter = tuple[Manifest, Manifest]


class Baseline(NamedTuple):
    """The workloads that an operator is due to change, and the pods that are there already."""

    due_workloads: list[DueWorkload]
    # None means that the pods cannot be listed.
    pod_uids: list[str] | None


def take_baselines(host: Host, changes: Sequence[BeforeAndAfter]) -> dict[ObjectRef, Baseline]:
    """Return the baseline of every object that is about to change."""
    baselines = host.query(read_baselines, list(changes)) if changes else []
    return {ObjectRef.of(before): baseline for (before, _after), baseline in zip(changes, baselines)}


def read_baselines(access: ClusterAccess, changes: Sequence[BeforeAndAfter]) -> list[Baseline]:
    """Read the baselines from the cluster. This is a query."""
    rollouts = RolloutReader(access.reader)
    baselines = []
    for before, after in changes:
        pods = rollouts.pods(Awaited(ObjectRef.of(before), before["apiVersion"]))
        due = [] if is_workload(before) else due_workloads(before, after, rollouts.context)
        baselines.append(Baseline(due, None if pods is None else [pod["metadata"]["uid"] for pod in pods]))
    return baselines
