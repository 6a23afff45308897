"""What the loop needs of Ansible."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class Host(Protocol):
    """The host that reaches the cluster. Its reads and its writes share one connection."""

    check_mode: bool
    request_timeout: float

    def read(self, step: Callable[..., T], *arguments: Any) -> T: ...

    def write(self, module: str, options: dict[str, Any], time_limit: float) -> dict[str, Any]:
        """Runs a module of kubernetes.core with these options and the connection's, and no others.

        A module that passes the time limit is ended, and its result has `timed_out`.
        """

    def warn(self, message: str) -> None: ...

    def show(self, text: str) -> None:
        """At once, while the task runs."""
