"""The records that pass between the loop, which runs on the controller, and the steps that read the cluster."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, Optional, Protocol, TypeVar

from .._errors import Warn
from .._k8s.api import Api
from .._objects.reference import Manifest, ObjectRef
from .._report.rows import Row

T = TypeVar("T")


class Run(NamedTuple):
    """The first argument of every step. A step only reads, and makes dry runs."""

    api: Api
    warn: Warn
    check_mode: bool = False


class Write(NamedTuple):
    verb: str  # create, patch or delete
    body: Manifest  # The new object, or a JSON merge patch with its lock.

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef.of(self.body)


class Plan(NamedTuple):
    rows: list[Row]  # As they will stand once the writes are done.
    writes: list[Write]


# A step that takes a role's request and, on a retry, the objects to plan again.
Planner = Callable[[Run, Any, Optional[Collection[ObjectRef]]], Plan]


class Host(Protocol):
    """The host that reaches the cluster. Its reads and its writes share one connection."""

    check_mode: bool

    def read(self, step: Callable[..., T], *arguments: Any) -> T: ...

    def write(self, module: str, options: dict[str, Any]) -> dict[str, Any]:
        """Runs a module of kubernetes.core with these options and the connection's, and no others."""

    def warn(self, message: str) -> None: ...
