"""The error that the collection raises, and the type of a function that takes warnings."""

from __future__ import annotations

from collections.abc import Callable

Warn = Callable[[str], None]


class PodspecError(Exception):
    """A problem that the user can fix. The message says where it is, what is wrong and what would be right."""


def no_warning(_message: str) -> None:
    """Discard a warning, for work that is repeated or done for another owner, whose warnings were shown already."""
