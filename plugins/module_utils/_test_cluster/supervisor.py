"""The one process that outlives the play. The cluster's programs are its children, and die with it."""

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
from .programs import minor_release
from .volumes import DEFAULT_CLASS, sync_volumes

_PID, _READY, _FAILURE = "supervisor.pid", "ready", "failure"
# Nodes send no heartbeat, so these two would mark them as not ready.
_API_FLAGS = ("--disable-admission-plugins=TaintNodesByCondition",)
_CONTROLLERS = ("*", "-nodelifecycle")
_ADMISSION_POLICY_IN_BETA = (34, 35)
_INTERVAL = 0.5


def is_running(state: Path) -> bool:
    return is_locked(state / _PID) and (state / _READY).exists()


def start(state: Path, programs: Path) -> None:
    """Returns when the cluster works. `state` is an empty private directory."""
    flags = (*_API_FLAGS, *(ADMISSION_POLICY_FLAGS if minor_release(programs) in _ADMISSION_POLICY_IN_BETA else ()))
    # A fork and not a new Python, because a module's files are gone once the module has ended.
    if not (pid := os.fork()):
        _become_supervisor(state, programs, flags)
    while not (state / _READY).exists():
        if os.waitpid(pid, os.WNOHANG)[0]:
            reason = (state / _FAILURE).read_text() if (state / _FAILURE).exists() else "it was ended"
            raise PodspecError(f"the cluster did not start; its logs are in {state}: {reason}")
        time.sleep(0.1)


def stop(state: Path) -> None:
    """The lock proves that the process id is still the supervisor's."""
    if is_locked(state / _PID):
        with suppress(ProcessLookupError):
            os.kill(int((state / _PID).read_text()), signal.SIGTERM)
        eventually(lambda: not is_locked(state / _PID), "the cluster to end")


def _become_supervisor(state: Path, programs: Path, flags: tuple[str, ...]) -> NoReturn:
    try:
        _detach(state)
        (state / _PID).write_text(str(os.getpid()))
        with locked(state / _PID), ExitStack() as stack:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the stack ends the programs first.
            _supervise(ControlPlane(state, stack, flags, programs.joinpath))
    except Exception as error:
        traceback.print_exc()
        (state / _FAILURE).write_text(str(error))
    finally:
        os._exit(0)  # The module's own clean-up is the parent's.


def _detach(state: Path) -> None:
    """Ansible waits for as long as anything holds the module's output open."""
    os.setsid()
    os.chdir(state)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    log = os.open("supervisor.log", os.O_WRONLY | os.O_CREAT, 0o600)
    for descriptor in (1, 2):
        os.dup2(log, descriptor)
    os.closerange(3, 1 + max(map(int, os.listdir("/proc/self/fd"))))


def _supervise(plane: ControlPlane) -> None:
    plane.start_scheduler()
    plane.start_controllers(*_CONTROLLERS)
    plane.kube.create(DEFAULT_CLASS)
    account = plane.kube.path("v1", "ServiceAccount", "default", "default")
    plane.wait_for(lambda: plane.kube.request("GET", account), "the controllers")
    ready = plane.directory / _READY
    ready.touch()
    rounds = (Kubelet(plane.kube, finishes_jobs=True).sync, partial(sync_volumes, plane.kube))
    # A cluster whose directory someone has removed could never be ended.
    while ready.exists():
        plane.check_programs()
        for one_round in rounds:
            try:
                one_round()
            except (KubeError, OSError, HTTPException) as error:
                sys.stderr.write(f"{error}\n")
        time.sleep(_INTERVAL)
