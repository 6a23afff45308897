"""Compares an object that was rendered with the one that was meant."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._objects.unknown_fields import Steps
from .._schema.changes import join_key


class Difference(NamedTuple):
    """A place where two values differ."""

    steps: Steps
    expected: Any
    found: Any

    @property
    def place(self) -> str:
        """The field, as a message names it. The values may be secret."""
        text = ""
        for step in self.steps:
            text = f"{text}[{step}]" if isinstance(step, int) else join_key(text, step)
        return text


def differences(expected: Any, found: Any, steps: Steps = ()) -> Iterator[Difference]:
    """Yield the innermost places where the values differ. Null and no value are the same, as for the API server."""
    if expected == found:
        return
    if isinstance(expected, dict) and isinstance(found, dict):
        for key in {**expected, **found}:
            yield from differences(expected.get(key), found.get(key), (*steps, key))
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for index, pair in enumerate(zip(expected, found)):
            yield from differences(*pair, (*steps, index))
    else:
        yield Difference(steps, expected, found)
