"""What every benchmark shares: a row of the table, and the cost of a command."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tools.environment import isolated_environment

# A process inherits its parent's peak memory, so a small go-between starts the command and reports on it.
_GO_BETWEEN = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
sys.exit(code)
"""


class Row(NamedTuple):
    """A row of the table in docs/internals/proofs.md. `measured` gives the ratios in the words of the target."""

    work: str
    peer: str
    target: str
    measured: str
    meets_target: bool

    @classmethod
    def of_ratio(cls, work: str, peer: str, ratio: float, limit: float) -> Row:
        """Return the row of a target that is one upper limit."""
        return cls(work, peer, f"at most {limit}x", f"{ratio:.2f}x", ratio <= limit)


class Cost(NamedTuple):
    """The seconds that a command and all its children took, and the peak memory of the largest of them."""

    wall: float
    cpu: float
    peak_mib: float


def measure(
    command: Sequence[object], environment: Mapping[str, str] | None = None, cwd: Path | None = None, runs: int = 1
) -> Cost:
    """Return the cost of the quickest of `runs` runs. A command that fails is an error."""
    costs = []
    for _ in range(runs):
        process = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _GO_BETWEEN, *map(str, command)],
            env=environment,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if process.returncode:
            raise RuntimeError(f"{command[0]} failed:\n{process.stderr[-4000:]}")
        costs.append(Cost(*json.loads(process.stdout)))
    return min(costs)


def measure_play(
    tasks: list[dict[str, Any]], home: Path, kubeconfig: Path | None = None, runs: int = 1, programs: Path | None = None
) -> Cost:
    """Return the cost of a whole ansible-playbook run, Ansible's start included. `programs` comes first on its PATH."""
    playbook = home / "play.yml"
    playbook.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    command = [Path(sys.executable).parent / "ansible-playbook", playbook]
    environment = isolated_environment(home, kubeconfig)
    if programs:
        environment["PATH"] = f"{programs}{os.pathsep}{environment['PATH']}"
    return measure(command, environment, home, runs)
