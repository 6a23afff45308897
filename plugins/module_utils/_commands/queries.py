"""Runs a query on the task's host. The internal module and the controller's own process both come through here."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.connection import connect
from .._cluster.reader import ClusterReader
from .._errors import PodspecError
from .._garbage_collection import garbage_collection_paused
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
def reply_to(packed_call: str, queries: list[Callable[..., Any]], connection_options: Mapping[str, Any]) -> str:
    """Run the one of `queries` that a packed `Call` names, and return the packed `Reply`."""
    call: Call = unpack(packed_call)
    query = {query.__name__: query for query in queries}[call.name]
    if call.directory:
        # With `become`, the user may have no access to the directory. Absolute paths must still work then.
        with suppress(OSError):
            os.chdir(call.directory)
    warnings: list[str] = []
    reader = ClusterReader(connect(connection_options, call.request_timeout))
    try:
        answer = query(ClusterAccess(reader, warnings.append, call.check_mode), *call.arguments)
    except PodspecError as error:
        return pack(Reply(None, str(error), warnings))
    return pack(Reply(answer, None, warnings))


def read_reply(packed_reply: str, warn: Callable[[str], None]) -> Any:
    """Give the warnings of a packed `Reply`, and then return its answer or raise its error."""
    reply: Reply = unpack(packed_reply)
    for message in dict.fromkeys(reply.warnings):
        warn(message)
    if reply.error is not None:
        raise PodspecError(reply.error)
    return reply.answer
