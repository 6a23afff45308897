"""The pods that a selection passes over, each with the reason."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._cluster.kinds import WORKLOAD_KINDS, ServedKind
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef


class Uncovered(NamedTuple):
    """A pod that a component means, and that no setting will reach."""

    namespace: str
    name: str
    node: str | None
    reason: str


def why_uncovered(
    chain: Sequence[Manifest], searched: Sequence[ServedKind], is_all: bool, left_alone: Mapping[ObjectRef, str]
) -> str | None:
    """`chain` goes from the pod up to its topmost owner. None for a static pod, which belongs to its node."""
    top = ObjectRef.of(chain[-1])
    if len(chain) == 1:
        return "no controller owns it"
    if top.kind == "Node":
        return None
    if reason := next(filter(None, (left_alone.get(ObjectRef.of(each)) for each in chain)), None):
        return reason
    if top.kind == "DaemonSet" and is_all:
        return f"{top} owns it, and `all` leaves out DaemonSets unless `kind` names them"
    if any(is_workload(each) and WORKLOAD_KINDS[each["kind"]] in searched for each in chain):
        return f"{top} owns it, and is not selected"
    return f"{top} owns it, and that kind is searched only when `kind` names it"
