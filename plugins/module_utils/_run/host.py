"""What the runner needs of Ansible."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

Answer = TypeVar("Answer")


class Host(Protocol):
    """The host that reaches the cluster. Its queries and its writes use the same connection options."""

    check_mode: bool
    request_timeout: float

    @property
    def context(self) -> str | None:
        """The kubeconfig's context, if the task names one."""

    def query(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call a function on the host, with a `ClusterAccess` before the arguments, and return its answer."""

    def write(self, module: str, options: dict[str, Any], time_limit: float) -> dict[str, Any]:
        """Run a module of kubernetes.core with these options and the connection's, and return its result.

        A module that passes the time limit is ended, and its result has `timed_out`.
        """

    def write_at_once(self, module: str, runs: Sequence[dict[str, Any]], time_limit: float) -> list[dict[str, Any]]:
        """Do as `write` does for the options of each run, all at the same time."""

    def runs_worth_starting(self, requests: int) -> int:
        """Return among how many runs of a module these requests should be shared, given the API server's distance."""

    def warn(self, message: str) -> None:
        """Give the user a warning."""

    def show(self, text: str) -> None:
        """Print a line at once, while the task runs."""
