"""The base of the enums whose values users see."""

from __future__ import annotations

from enum import Enum


class TextEnum(str, Enum):
    """An enum that prints as its value and equals it, as StrEnum does from Python 3.11 on."""

    def __str__(self) -> str:
        return self.value
