"""The supervisor, a process that keeps a test cluster running after the play has ended.

The cluster's programs are its children, and die with it.
"""

from __future__ import annotations

import os
import signal
import sys
import time
import traceback
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import NoReturn

from .._errors import PodspecError
from .client import KubeError, eventually
from .control_plane import ADMISSION_POLICY_FLAGS, ControlPlane
from .kubelet import Kubelet
from .locks import is_locked, locked
from .nodes import sync_cordon_taints
from .programs import minor_version
from .volumes import DEFAULT_CLASS, sync_volumes

_PID, _READY, _FAILURE = "supervisor.pid", "ready", "failure"
# The nodes send no heartbeat, so this admission plugin and this controller would mark them as not ready.
_API_FLAGS = ("--disable-admission-plugins=TaintNodesByCondition",)
_CONTROLLERS = ("*", "-nodelifecycle")
_MINOR_VERSIONS_WITH_BETA_POLICIES = (34, 35)
_INTERVAL = 0.5


def is_running(state: Path) -> bool:
    """Return whether the cluster with this state directory has started, and its supervisor is alive."""
    return is_locked(state / _PID) and (state / _READY).exists()


def start(state: Path, programs: Path) -> None:
    """Start a supervisor, and return when its cluster works. `state` must be an empty private directory."""
    flags: tuple[str, ...] = _API_FLAGS
    if minor_version(programs) in _MINOR_VERSIONS_WITH_BETA_POLICIES:
        flags += ADMISSION_POLICY_FLAGS
    # A new Python could not import this code, because Ansible deletes a module's files when the module ends.
    pid = os.fork()
    if pid == 0:
        _become_supervisor(state, programs, flags)
    while not (state / _READY).exists():
        ended_pid, _status = os.waitpid(pid, os.WNOHANG)
        if ended_pid:
            reason = (state / _FAILURE).read_text() if (state / _FAILURE).exists() else "it was ended"
            raise PodspecError(f"the cluster did not start; its logs are in {state}: {reason}")
        time.sleep(0.1)


def stop(state: Path) -> None:
    """Stop the supervisor, if it runs, and wait until it has stopped the cluster's programs."""
    # While the lock is held, the stored process id cannot have passed to another process.
    if is_locked(state / _PID):
        with suppress(ProcessLookupError):
            os.kill(int((state / _PID).read_text()), signal.SIGTERM)
        eventually(lambda: not is_locked(state / _PID), "the cluster to end")


def _become_supervisor(state: Path, programs: Path, flags: tuple[str, ...]) -> NoReturn:
    try:
        _detach(state)
        (state / _PID).write_text(str(os.getpid()))
        with locked(state / _PID), ExitStack() as stack:
            # SIGTERM becomes an exception, so that the stack stops the programs before the lock is dropped.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            _supervise(ControlPlane(state, stack, flags, programs.joinpath))
    except Exception as error:
        traceback.print_exc()
        (state / _FAILURE).write_text(str(error))
    finally:
        # Only the parent process may run the module's exit handlers.
        os._exit(0)


def _detach(state: Path) -> None:
    """Leave the module's session and close its files, since Ansible waits while anything holds its output open."""
    os.setsid()
    os.chdir(state)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    log = os.open("supervisor.log", os.O_WRONLY | os.O_CREAT, 0o600)
    for descriptor in (1, 2):
        os.dup2(log, descriptor)
    highest_descriptor = max(int(name) for name in os.listdir("/proc/self/fd"))
    os.closerange(3, highest_descriptor + 1)


def _supervise(plane: ControlPlane) -> None:
    """Finish the cluster's start, and then stand in for its kubelets and storage drivers until it is stopped."""
    plane.start_scheduler()
    plane.start_controllers(*_CONTROLLERS)
    plane.kube.create(DEFAULT_CLASS)
    account = plane.kube.path("v1", "ServiceAccount", "default", "default")
    plane.wait_for(lambda: plane.kube.request("GET", account), "the controllers")
    ready = plane.directory / _READY
    ready.touch()
    sync_steps = (
        Kubelet(plane.kube, finishes_jobs=True).sync,
        partial(sync_volumes, plane.kube),
        partial(sync_cordon_taints, plane.kube),
    )
    # The cluster ends if someone removes its directory, because no play could stop it after that.
    while ready.exists():
        plane.check_programs()
        for sync in sync_steps:
            try:
                sync()
            except (KubeError, OSError, HTTPException) as error:
                sys.stderr.write(f"{error}\n")
        time.sleep(_INTERVAL)
