"""Runs the test cluster's control plane with the checkout's own programs, for tests and tools."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from plugins.module_utils._test_cluster import control_plane as shipped
from plugins.module_utils._test_cluster.control_plane import ADMISSION_POLICY_FLAGS, free_port, running
from tools.binaries import program

__all__ = ["ADMISSION_POLICY_FLAGS", "CONTROLLERS", "ControlPlane", "control_plane", "free_port", "running"]

CONTROLLERS = "deployment,replicaset,statefulset,daemonset,job,cronjob,garbagecollector,namespace"
_DISABLE = "--disable-admission-plugins"
# These admission plugins would make pods and nodes wait for controllers that do not run here.
_WITHOUT_CONTROLLERS = f"{_DISABLE}=ServiceAccount,TaintNodesByCondition"


class ControlPlane(shipped.ControlPlane):
    """A control plane that takes its programs from a toolset, and runs only the controllers that workloads need."""

    def __init__(self, directory: Path, stack: ExitStack, api_flags: Sequence[str], toolset: str) -> None:
        self.toolset = toolset
        if not any(flag.startswith(_DISABLE) for flag in api_flags):
            api_flags = (_WITHOUT_CONTROLLERS, *api_flags)
        super().__init__(directory, stack, api_flags, self._program)

    def start_controllers(self, *more: str) -> None:
        """Start the controllers that workloads need, and those named in `more`."""
        super().start_controllers(CONTROLLERS, *more)

    def _program(self, name: str) -> Path:
        return program(name) if name == "etcd" else program(name, self.toolset)


@contextmanager
def control_plane(
    api_flags: Sequence[str] = ADMISSION_POLICY_FLAGS, toolset: str = "kubernetes"
) -> Iterator[ControlPlane]:
    """Run etcd and an API server in a temporary directory until the block ends."""
    with ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="podspec-"))
        yield ControlPlane(Path(directory), stack, api_flags, toolset)
