"""The records that pass between the loop, which runs on the controller, and the steps that read the cluster."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Optional

from .._cluster.access import ClusterAccess
from .._objects.reference import Manifest, ObjectRef
from .._report.rows import Row
from .._selection.uncovered import Uncovered


class Write(NamedTuple):
    verb: str  # create, patch or delete
    body: Manifest  # The new object, or the patch with its lock.
    patch: Manifest = {}  # A JSON merge patch.
    json_patch: Sequence[dict[str, Any]] = ()  # If given, it is sent in place of the body.
    release: dict[str, Any] | None = None  # Fields whose ownership this write gives up.
    has_sequel: bool = False  # Once it is stored, a new plan has one more write for the object.
    before: Manifest | None = None  # The object as it was read, to tell later what has happened and to go back.
    after: Manifest = {}  # As the dry run gave it.

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef.of(self.body)


class Plan(NamedTuple):
    rows: list[Row]  # As they will stand once the writes are done.
    writes: list[Write]
    order: Sequence[ObjectRef] = ()  # The objects that have pods, as they are to be moved.
    request: Any = None  # For planning some of them again, where the first request will not do.
    uncovered: Sequence[Uncovered] = ()
    # Each is a custom resource with those of its workloads that are selected too. They move and go back as one.
    families: Sequence[Sequence[ObjectRef]] = ()


# A step that takes a role's request and, on a retry, the objects to plan again.
Planner = Callable[[ClusterAccess, Any, Optional[Collection[ObjectRef]]], Plan]
