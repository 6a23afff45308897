"""Runs a query on the task's host. The internal module and the task's own process both come through here."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.connection import Connection
from .._cluster.reader import ClusterReader
from .._errors import PodspecError
from .._garbage_collection import garbage_collection_paused
from .._redact import redacted_message, secrets_in
from .._transport import pack, unpack


class Call(NamedTuple):
    """What the controller sends to have a query run. `directory` is where relative paths start, if it matters."""

    name: str
    arguments: tuple[Any, ...]
    request_timeout: float
    check_mode: bool
    directory: str | None = None


class Reply(NamedTuple):
    """What comes back from a query: its answer or its error, and its warnings in either case."""

    answer: Any
    error: str | None
    warnings: list[str]


@garbage_collection_paused()
def reply_to(packed_call: str, queries: Sequence[Callable[..., Any]], connection: Connection) -> str:
    """Run the one of `queries` that a packed `Call` names, and return the packed `Reply`."""
    call: Call = unpack(packed_call)
    if call.directory:
        # With `become`, the user may have no access to the directory. Absolute paths must still work then.
        with suppress(OSError):
            os.chdir(call.directory)
    warnings: list[str] = []
    access = ClusterAccess(ClusterReader(connection.api(call.request_timeout)), warnings.append, call.check_mode)
    try:
        query = {query.__name__: query for query in queries}[call.name]
        return pack(Reply(query(access, *call.arguments), None, warnings))
    except PodspecError as error:
        return pack(Reply(None, str(error), warnings))
    except Exception as error:
        # Under no_log Ansible would hide the reason, and a run that has written must still report its rows.
        return pack(Reply(None, _crash_message(call, error), warnings))


def _crash_message(call: Call, error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    file = place.filename.rpartition("/plugins/")[2]
    reason = redacted_message(f"{type(error).__name__}: {error}", secrets_in(call.arguments))
    return f"podspec.core crashed in {call.name} ({reason}, at {file}:{place.lineno}); please report this"
