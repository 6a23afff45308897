"""Reads why a module has failed from its result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from .._redact import redacted_message


def failure_reason(result: Mapping[str, Any], secrets: Iterable[str] = ()) -> str:
    """Return the module's message, and the last line of its error output if it has crashed."""
    # For a crash, newer versions of ansible-core give only an exception, and older ones only the error output.
    message = str(result.get("msg") or _last_line(result.get("exception")))
    crash = _last_line(result.get("module_stderr"))
    reason = message if crash in message else f"{message} {crash}".strip()
    return redacted_message(reason, secrets) or "the module failed and gave no reason"


def _last_line(output: Any) -> str:
    return str(output or "").strip().rpartition("\n")[2]
