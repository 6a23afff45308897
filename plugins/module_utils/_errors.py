"""The collection's one error root, and the type of what takes warnings."""

from __future__ import annotations

from collections.abc import Callable

Warn = Callable[[str], None]


class PodspecError(Exception):
    """Something the user can mend. The message says where, what is wrong and what would be right."""


def no_warning(_message: str) -> None:
    """For work that is done again, or on another owner's behalf: its warnings have been shown already."""
