"""How a workload's newest revision differs from the last healthy one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._wording import abridged

_MOST_FIELDS_IN_TEXT = 10


class ChangedField(NamedTuple):
    """One field's two values, where None stands for absent, with its field manager and that manager's last write."""

    field: str
    before: str | None
    after: str | None
    manager: str | None
    time: str | None

    def __str__(self) -> str:
        writer = " ".join(filter(None, (self.manager and f"by {self.manager}", self.time and f"at {self.time}")))
        values = f"{self.field}: {self.before or '(none)'} -> {self.after or '(none)'}"
        return f"{values}, {writer}" if writer else values


class LastChange(NamedTuple):
    """The change that came before a workload's trouble."""

    revision: int
    earlier_revision: int
    was_earlier_healthy: bool
    fields: Sequence[ChangedField]
    # These differ too. Their values may be secrets, and do not decide where a pod runs.
    other_fields: Sequence[str]
    way_back: str

    def lines(self) -> list[str]:
        """Return a heading, and indented lines for the fields and the way back."""
        earlier = "the last healthy one" if self.was_earlier_healthy else "the one before it"
        lines = list(map(str, self.fields[:_MOST_FIELDS_IN_TEXT])) or ["No placement or resource field differs."]
        others = [*(field.field for field in self.fields[_MOST_FIELDS_IN_TEXT:]), *self.other_fields]
        if others:
            lines.append(f"Also changed: {abridged(others)}")
        heading = f"revision {self.revision} against revision {self.earlier_revision}, {earlier}:"
        return [heading, *(f"  {line}" for line in (*lines, f"To go back: {self.way_back}"))]

    def result(self) -> dict[str, Any]:
        """Return the plain mapping that a task returns."""
        return {**self._asdict(), "fields": [field._asdict() for field in self.fields]}
