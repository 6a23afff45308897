"""From the test_cluster role's variables to a cluster that runs, or to none."""

from __future__ import annotations

import os
import shutil
import sys
from contextlib import suppress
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
    if not options["dir"]:
        raise PodspecError("test_cluster_dir: it is empty; name a directory for the cluster's files")
    home = _Home(Path(options["dir"]).absolute())
    try:
        if options["state"] == "absent":
            return {"changed": _remove(home, check_mode), "kubeconfig": ""}
        nodes = read_nodes(options["nodes"], "test_cluster_nodes", warn)
        changed = _provide(home, nodes, options["bin_dir"], check_mode, warn)
    except KubeError as error:
        raise PodspecError(f"test_cluster_nodes: the API server refused a node: {error}") from None
    except OSError as error:
        raise PodspecError(f"test_cluster_dir: the cluster in {home.directory} cannot be used: {error}") from None
    return {"changed": changed, "kubeconfig": str(home.kubeconfig)}


class _Home:
    """The two entries that are ours, in a directory that may hold the user's files too."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.state = directory / ".podspec-cluster"
        self.kubeconfig = directory / "kubeconfig"

    def has_cluster(self) -> bool:
        if not os.path.lexists(self.state):
            return False
        if self.state.is_symlink() or self.state.stat().st_uid != os.geteuid():
            raise PodspecError(f"test_cluster_dir: {self.state} is not this user's own; choose another directory")
        return True

    def clear(self) -> None:
        supervisor.stop(self.state)
        self.kubeconfig.unlink(missing_ok=True)
        shutil.rmtree(self.state)


def _remove(home: _Home, check_mode: bool) -> bool:
    if not home.has_cluster():
        return False
    if not check_mode:
        with locked(home.directory):
            home.clear()
        with suppress(OSError):  # It holds other files.
            home.directory.rmdir()
    return True


def _provide(home: _Home, nodes: list[Manifest], bin_dir: str | None, check_mode: bool, warn: Warn) -> bool:
    if sys.platform != "linux":
        raise PodspecError("a test cluster needs Linux, for which alone Kubernetes builds its control plane")
    if os.path.lexists(home.kubeconfig) and not home.has_cluster():
        raise PodspecError(f"test_cluster_dir: {home.kubeconfig} is another cluster's; choose another directory")
    if check_mode:
        return not (home.has_cluster() and supervisor.is_running(home.state)) or _sync(home, nodes, check_mode)
    home.directory.mkdir(parents=True, exist_ok=True)
    with locked(home.directory):
        is_new = not (home.has_cluster() and supervisor.is_running(home.state))
        if is_new:
            _start(home, find_programs(bin_dir), warn)
        return _sync(home, nodes, check_mode) or is_new


def _start(home: _Home, programs: Path, warn: Warn) -> None:
    if home.has_cluster():
        warn(f"The cluster in {home.directory} was not running, so an empty one takes its place")
        home.clear()
    home.state.mkdir(0o700)
    supervisor.start(home.state, programs)


def _sync(home: _Home, nodes: list[Manifest], check_mode: bool) -> bool:
    source = admin_kubeconfig(home.state)
    lacks_kubeconfig = not home.kubeconfig.exists()
    if lacks_kubeconfig and not check_mode:
        home.kubeconfig.touch(0o600, exist_ok=False)
        home.kubeconfig.write_bytes(source.read_bytes())
    return sync_nodes(connect(source), nodes, check_mode) or lacks_kubeconfig
