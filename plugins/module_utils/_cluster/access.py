"""What a query is given to do its work."""

from __future__ import annotations

from typing import NamedTuple

from .._errors import Warn
from .reader import ClusterReader


class ClusterAccess(NamedTuple):
    """The first argument of every query.

    A query is a function that runs on the task's host. It reads the cluster and makes dry runs. Only
    `send_drain_writes` writes to the cluster. `write_manifests` and `save_snapshot` write files.
    """

    reader: ClusterReader
    warn: Warn
    check_mode: bool = False
