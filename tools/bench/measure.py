"""What every benchmark shares: a row of the table, and the cost of a command."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tools.binaries import BUILD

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
    work: str
    peer: str
    target: str
    measured: str  # The ratio or ratios, in the words of the target.
    held: bool


class Cost(NamedTuple):
    wall: float  # Seconds.
    cpu: float  # Seconds, of the command and all that it started.
    memory: float  # MiB, the peak of its largest process.


def measure(
    command: Sequence[object], environment: Mapping[str, str] | None = None, cwd: Path | None = None, runs: int = 1
) -> Cost:
    """The cost of the quickest of `runs` runs. A command that fails is an error."""
    # The checkout's packages are installed without bytecode. Users have it, so let the first run write it.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(BUILD / "bytecode")}
    costs = []
    for _ in range(runs):
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _GO_BETWEEN, *map(str, command)],
            env={**(environment or os.environ), **bytecode},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{command[0]} failed:\n{done.stderr[-4000:]}")
        costs.append(Cost(*json.loads(done.stdout)))
    return min(costs)
