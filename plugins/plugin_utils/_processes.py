"""Keeps the processes that write from outliving their time or the run, and runs several of them at once."""

from __future__ import annotations

import json
import multiprocessing
import os
from collections.abc import Callable, Sequence
from typing import Any

# This program runs on the module's host, because a module that the controller merely left behind could go on writing.
_WATCHDOG = """
import os, subprocess, sys, time

deadline = time.monotonic() + float(sys.argv[1])
playbook_pid = int(sys.argv[2])
module = subprocess.Popen(sys.argv[3:])
while time.monotonic() < deadline:
    try:
        sys.exit(module.wait(0.01))
    except subprocess.TimeoutExpired:
        pass
    try:
        playbook_pid and os.getpgid(playbook_pid)
    except ProcessLookupError:
        break
module.kill()
sys.exit(1)
"""


def watchdog_arguments(seconds: float, playbook_pid: int | None) -> list[str]:
    """Return arguments for Python that run the command after them, until the time is up or that process is gone."""
    # Some login shells cannot quote a line break, so the program is given in one line.
    return ["-c", f"exec({json.dumps(_WATCHDOG)})", str(seconds), str(playbook_pid or 0)]


def playbook_pid() -> int:
    """Return the id of the ansible-playbook process that has started this task's worker."""
    parent = multiprocessing.parent_process()
    return parent.pid if parent and parent.pid else os.getppid()


def stop_if_playbook_is_gone() -> None:
    """End this worker if ansible-playbook has been killed, or has lost its terminal. Ansible lets workers live on."""
    if os.getppid() != playbook_pid():
        # No handler of errors may catch this and go on to another write, but the `finally` blocks still clean up.
        raise SystemExit("ansible-playbook is gone")


def in_forked_processes(function: Callable[[Any], dict[str, Any]], items: Sequence[Any]) -> list[dict[str, Any]]:
    """Call a function that runs a module on every item at once, and return the modules' results in order.

    Each call gets a fork of this process, as Ansible's own workers do, because Ansible's objects are not for threads.
    """
    forking = multiprocessing.get_context("fork")

    def send_result(item: Any, pipe: Any) -> None:
        try:
            result = function(item)
        except Exception as error:
            result = {"failed": True, "msg": str(error)}
        pipe.send_bytes(json.dumps(result, default=str).encode())

    children = []
    for item in items:
        receiver, sender = forking.Pipe(duplex=False)
        child = forking.Process(target=send_result, args=(item, sender))
        child.start()
        sender.close()
        children.append((child, receiver))
    results = []
    for child, receiver in children:
        try:
            results.append(json.loads(receiver.recv_bytes()))
        except (EOFError, OSError):
            results.append({"failed": True, "msg": "the process that ran the module was ended"})
        receiver.close()
        child.join()
    return results
