"""Makes all that Ansible will show of a task's result safe for a terminal."""

from __future__ import annotations

from typing import Any

from ..module_utils._terminal import printable

# A task's other keys are data for the playbook, which Ansible prints by default only if the task fails.
_KEYS_FOR_PEOPLE = ("msg", "table", "diff", "stdout")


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
