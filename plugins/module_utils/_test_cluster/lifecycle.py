"""Starts, updates or removes a test cluster, as the options of the test_cluster module say."""

from __future__ import annotations

import os
import shutil
import stat
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from .._errors import PodspecError, Warn
from .._objects.reference import Manifest
from . import supervisor
from .client import KubeError
from .control_plane import admin_kubeconfig, connect
from .locks import locked
from .nodes import read_nodes, sync_nodes
from .programs import find_programs


def ensure_cluster(options: dict[str, Any], check_mode: bool, warn: Warn) -> dict[str, Any]:
    """Bring the cluster into the state that the options ask for, and return the module's result."""
    if not options["dir"]:
        raise PodspecError("test_cluster_dir: it is empty; name a directory for the cluster's files")
    files = _ClusterFiles(Path(options["dir"]).absolute())
    try:
        if options["state"] == "absent":
            return {"changed": _remove(files, check_mode), "kubeconfig": ""}
        nodes = read_nodes(options["nodes"], "test_cluster_nodes", warn)
        changed = _ensure_running(files, nodes, options["bin_dir"], check_mode, warn)
    except KubeError as error:
        raise PodspecError(f"test_cluster_nodes: the API server refused a node: {error}") from None
    except OSError as error:
        raise PodspecError(f"test_cluster_dir: the cluster in {files.directory} cannot be used: {error}") from None
    return {"changed": changed, "kubeconfig": str(files.kubeconfig)}


class _ClusterFiles:
    """The cluster's state directory and kubeconfig, in a directory that may hold the user's own files too."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.state_directory = directory / ".podspec-cluster"
        self.kubeconfig = directory / "kubeconfig"

    def has_cluster(self) -> bool:
        """Return whether a cluster, running or not, has its state here. Another user's state is an error."""
        try:
            state = self.state_directory.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return False
        if stat.S_ISLNK(state.st_mode) or state.st_uid != os.geteuid():
            raise PodspecError(
                f"test_cluster_dir: {self.state_directory} is not this user's own; choose another directory"
            )
        return True

    def is_running(self) -> bool:
        """Return whether there is a cluster here that has started and not ended."""
        return self.has_cluster() and supervisor.is_running(self.state_directory)

    def clear(self) -> None:
        """Stop the cluster and delete its files."""
        supervisor.stop(self.state_directory)
        self.kubeconfig.unlink(missing_ok=True)
        shutil.rmtree(self.state_directory)


def _remove(files: _ClusterFiles, check_mode: bool) -> bool:
    """Remove the cluster, and return whether there was one."""
    if not files.has_cluster():
        return False
    if check_mode:
        return True
    with ExitStack() as stack:
        # Another run may remove the cluster, and its directory too, before this run gets the lock.
        try:
            stack.enter_context(locked(files.directory))
        except FileNotFoundError:
            return False
        if not files.has_cluster():
            return False
        files.clear()
    # The directory stays if the user keeps other files in it.
    with suppress(OSError):
        files.directory.rmdir()
    return True


def _ensure_running(
    files: _ClusterFiles, nodes: list[Manifest], bin_dir: str | None, check_mode: bool, warn: Warn
) -> bool:
    """Make sure that a cluster runs with these nodes, and return whether that takes a change."""
    if sys.platform != "linux":
        raise PodspecError("a test cluster needs Linux, because Kubernetes builds its control plane only for that")
    if os.path.lexists(files.kubeconfig) and not files.has_cluster():
        raise PodspecError(f"test_cluster_dir: {files.kubeconfig} is another cluster's; choose another directory")
    if check_mode:
        return not files.is_running() or _sync_kubeconfig_and_nodes(files, nodes, check_mode)
    files.directory.mkdir(parents=True, exist_ok=True)
    with locked(files.directory):
        is_new = not files.is_running()
        if is_new:
            _start(files, find_programs(bin_dir), warn)
        return _sync_kubeconfig_and_nodes(files, nodes, check_mode) or is_new


def _start(files: _ClusterFiles, programs: Path, warn: Warn) -> None:
    if files.has_cluster():
        warn(f"The cluster in {files.directory} was not running, so an empty one takes its place")
        files.clear()
    files.state_directory.mkdir(0o700)
    supervisor.start(files.state_directory, programs)


def _sync_kubeconfig_and_nodes(files: _ClusterFiles, nodes: list[Manifest], check_mode: bool) -> bool:
    """Give a running cluster its kubeconfig and its nodes, and return whether that takes a change."""
    original = admin_kubeconfig(files.state_directory)
    lacks_kubeconfig = not files.kubeconfig.exists()
    if lacks_kubeconfig and not check_mode:
        files.kubeconfig.touch(0o600, exist_ok=False)
        files.kubeconfig.write_bytes(original.read_bytes())
    return sync_nodes(connect(original), nodes, check_mode) or lacks_kubeconfig
