"""Claims that only one pod may use."""

from __future__ import annotations

from ..model import Node, Resident
from .rule import Reasons, Rule

_IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)


class VolumeRestrictions(Rule):
    def prepare(self) -> bool:
        self._users = 0
        if self.pod.exclusive_claims:
            for resident in self.cluster.select({}, [self.pod.namespace]):
                self.count(resident, 1)
        return bool(self.pod.exclusive_claims)

    def count(self, resident: Resident, change: int) -> None:
        if resident.namespace == self.pod.namespace and not self.pod.exclusive_claims.isdisjoint(resident.claims):
            self._users += change

    def reasons(self, node: Node) -> Reasons:
        return (_IN_USE,) if self._users else ()

    def mend(self, nodes: list[Node]) -> str:
        return f"only one pod may use {', '.join(sorted(self.pod.exclusive_claims))}; give each pod a claim of its own"
