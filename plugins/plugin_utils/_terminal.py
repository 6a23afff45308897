"""Keeps text from annotations, manifests and file names from giving orders to the user's terminal."""

from __future__ import annotations

import re
from typing import Any

# These are the control characters but for tab and newline, the marks that reorder a line, and undecodable bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A task's other keys are data for the playbook, which Ansible prints by default only if the task fails.
_KEYS_FOR_PEOPLE = ("msg", "table", "diff", "stdout")


def printable(text: str) -> str:
    r"""Return the text with every character that a terminal would act on spelled out, as in `\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_result(result: dict[str, Any]) -> dict[str, Any]:
    """Return a task's result with all that Ansible will show of it made printable."""
    shown_keys = result if result.get("failed") else _KEYS_FOR_PEOPLE
    return {key: _printable_value(value) if key in shown_keys else value for key, value in result.items()}


def _printable_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {_printable_value(key): _printable_value(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_printable_value, value))
    return printable(value) if isinstance(value, str) else value
