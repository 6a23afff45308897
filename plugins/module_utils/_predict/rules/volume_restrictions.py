"""Claims that only one pod may use."""

from __future__ import annotations

from ..model import Node, Pod
from .rule import Reasons, Rule

_IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)


class VolumeRestrictions(Rule):
    def prepare(self) -> bool:
        exclusive = self.pod.exclusive_claims
        neighbours = self.cluster.select({}, [self.pod.namespace]) if exclusive else ()
        self._in_use = len(exclusive.intersection(claim for each in neighbours for claim in each.claims))
        return bool(exclusive)

    def count(self, other: Pod, change: int) -> None:
        # When it looks for pods to preempt, the scheduler goes by a claim's name alone, in any namespace.
        self._in_use += change * len(self.pod.exclusive_claims.intersection(other.claims))

    def reasons(self, node: Node) -> Reasons:
        return (_IN_USE,) if self._in_use > 0 else ()

    def rules_out_new_nodes(self) -> bool:
        return self._in_use > 0

    def fix(self, nodes: list[Node]) -> str:
        return f"only one pod may use {', '.join(sorted(self.pod.exclusive_claims))}; give each pod a claim of its own"
