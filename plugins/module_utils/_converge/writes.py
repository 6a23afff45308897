"""Sends writes through kubernetes.core.k8s, and reads from its result what became of each."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

from .._k8s.api import ApiError
from .._redact import redacted_message, secrets_in
from .plan import Host, Write

DELETED = "it was deleted between the read and the write"
_STATUS_OF_PHRASE = {status.phrase: status.value for status in HTTPStatus}


class Outcome(NamedTuple):
    write: Write
    error: ApiError | None = None


def send(host: Host, writes: Sequence[Write]) -> list[Outcome]:
    verbs = {write.verb for write in writes}
    options = {
        "definition": [write.body for write in writes],
        "state": "absent" if "delete" in verbs else "present" if "create" in verbs else "patched",
        # With more than one type, the module falls back to a patch that deletes sidecars.
        "merge_type": ["merge"],
        "continue_on_error": True,
    }
    result = host.write("kubernetes.core.k8s", options)
    if "result" not in result:
        problem = result.get("module_stderr") or result.get("msg") or "it gave no result"
        return [Outcome(write, ApiError(0, f"kubernetes.core.k8s broke off: {problem[-500:]}")) for write in writes]
    # The module gives a list of one a different shape from a longer one.
    results = result["result"]["results"] if len(writes) > 1 else [result]
    return [Outcome(write, _error(write, each)) for write, each in zip(writes, results)]


def _error(write: Write, result: dict[str, Any]) -> ApiError | None:
    if "error" not in result:
        return None if result.get("method") else ApiError(404, DELETED)
    status, message = _STATUS_OF_PHRASE.get(result["error"].get("reason"), 0), str(result["error"].get("msg"))
    if status:
        body: Any = message.partition(": ")[2]
        with suppress(ValueError, SyntaxError):  # Older clients put the body's bytes literal in the message.
            body = ast.literal_eval(body) if re.match("b['\"]", body) else body
        message = str(ApiError.from_body(status, body))
    return ApiError(status, redacted_message(message, secrets_in(write.body)))
