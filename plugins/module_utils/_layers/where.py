"""Names the place in a user's input that an error or a warning is about."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from .._errors import PodspecError
from .._schema.changes import join_key

T = TypeVar("T")

# No valid key is longer than this, and a longer one would flood the message.
_LONGEST_KEY_SHOWN = 320


class Where(NamedTuple):
    """A place in a user's input: the name of a layer or an option, and a path inside it."""

    layer: str
    path: str = ""

    def key(self, key: str) -> Where:
        """Return the place of this key in the mapping here."""
        return Where(self.layer, join_key(self.path, key[:_LONGEST_KEY_SHOWN]))

    def entry(self, label: object) -> Where:
        """Return the place of an entry in the list here. The label is the entry's index or its name."""
        return Where(self.layer, f"{self.path}[{label}]")

    def message(self, problem: object) -> str:
        """Return the problem with this place in front of it."""
        return f"{self.layer}: {self.path}: {problem}" if self.path else f"{self.layer}: {problem}"

    def error(self, problem: object) -> PodspecError:
        """Return an error about this place, for the caller to raise."""
        return PodspecError(self.message(problem))

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call the function, and put this place in front of any PodspecError that it raises."""
        try:
            return function(*arguments)
        except PodspecError as error:
            raise self.error(error) from None
