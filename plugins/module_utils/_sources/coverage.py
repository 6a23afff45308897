"""Which of a custom resource's pods an owner's settings reach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Unreached(NamedTuple):
    """Pods that no field of the resource reaches, with the label selector by which the admission role finds them."""

    pods: str
    label_selector: str


class Coverage(NamedTuple):
    """The parts that an owner's settings reach, the parts that they leave, and the pods that belong to no part."""

    parts: Sequence[str]
    parts_left: Sequence[str]
    unreached: Sequence[Unreached]
    # `all` leaves these parts alone, since their fields reach a DaemonSet.
    daemon_set_parts: Sequence[str] = ()

    @property
    def gaps(self) -> list[str]:
        """One line for the parts that were left, and one for each group of unreached pods."""
        lines = []
        if self.parts_left:
            lines.append(f"not set, since adding a block could start new pods: {', '.join(self.parts_left)}")
        if self.daemon_set_parts:
            lines.append(f"not set, since `all` leaves out DaemonSets: {', '.join(self.daemon_set_parts)}")
        for pods, label_selector in self.unreached:
            lines.append(f"no field reaches {pods}; use admission_label_selector: {label_selector}")
        return lines
