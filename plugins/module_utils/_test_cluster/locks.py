"""Locks on files and directories.

The kernel drops a lock when its holder dies, so a lock is never stale, as a stored process id can be.
"""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    """Hold an exclusive lock until the block ends. Without `wait`, a lock that is taken raises BlockingIOError."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    """Return whether some process holds the lock on a file."""
    try:
        with locked(path, wait=False):
            return False
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
