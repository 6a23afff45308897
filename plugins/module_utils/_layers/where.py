"""The place in a layer that an error is about."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from .._errors import PodspecError
from .._schema.changes import join_key

T = TypeVar("T")


class Where(NamedTuple):
    layer: str
    path: str = ""

    def key(self, key: str) -> Where:
        return Where(self.layer, join_key(self.path, key[:320]))

    def entry(self, label: object) -> Where:
        return Where(self.layer, f"{self.path}[{label}]")

    def message(self, problem: object) -> str:
        return f"{self.layer}: {self.path}: {problem}" if self.path else f"{self.layer}: {problem}"

    def error(self, problem: object) -> PodspecError:
        return PodspecError(self.message(problem))

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls a function whose errors do not know where they are."""
        try:
            return function(*arguments)
        except PodspecError as error:
            raise self.error(error) from None
