"""What one owner wants of one object."""

from __future__ import annotations

from typing import NamedTuple

from .layers import Layer


class Settings(NamedTuple):
    layers: list[Layer]
    parts: dict[str, list[Layer]] = {}  # For a custom resource: by part, over `layers`.
    container: str | None = None  # The main container, where the pod itself leaves that open.
    is_recorded: bool = False  # From the undo record: the object may since have lost a container that they name.

    @property
    def is_empty(self) -> bool:
        return not (self.layers or any(self.parts.values()))
