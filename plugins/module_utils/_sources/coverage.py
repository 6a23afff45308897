"""Which of a custom resource's pods an owner's settings reach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Unreached(NamedTuple):
    """Pods that no field of the resource reaches."""

    pods: str
    label_selector: str  # What the admission role finds them by.


class Coverage(NamedTuple):
    parts: Sequence[str]
    parts_left: Sequence[str]
    unreached: Sequence[Unreached]

    @property
    def gaps(self) -> list[str]:
        left = [f"not set, since a new block may switch a component on: {', '.join(self.parts_left)}"]
        return [
            *(left if self.parts_left else ()),
            *(f"no field reaches {pods}; use admission_label_selector: {labels}" for pods, labels in self.unreached),
        ]
