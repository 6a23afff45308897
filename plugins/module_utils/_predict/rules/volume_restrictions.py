"""Claims that only one pod may use."""

from __future__ import annotations

from ..model import Node, Pod
from .rule import Reasons, Rule

_IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)


class VolumeRestrictions(Rule):
    """Refuses every node while another pod uses one of the pod's ReadWriteOncePod claims."""

    def prepare(self) -> bool:
        """Count the pod's exclusive claims that are in use. The rule applies if the pod has such claims."""
        self._claims_in_use = 0
        if not self.pod.exclusive_claims:
            return False
        used_claims = (claim for other in self.cluster.pods_in(self.pod.namespace) for claim in other.claims)
        self._claims_in_use = len(self.pod.exclusive_claims.intersection(used_claims))
        return True

    def count(self, other: Pod, change: int) -> None:
        """Update the count for a pod that arrives or leaves."""
        # When the scheduler looks for pods to preempt, it goes by a claim's name alone, in any namespace.
        self._claims_in_use += change * len(self.pod.exclusive_claims.intersection(other.claims))

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if a claim is in use, whatever the node."""
        return (_IN_USE,) if self._claims_in_use > 0 else ()

    def rules_out_new_nodes(self) -> bool:
        """Return whether a claim is in use, which a new node would not change."""
        return self._claims_in_use > 0

    def fix(self, nodes: list[Node]) -> str:
        """Name the claims that cannot be shared."""
        return f"only one pod may use {', '.join(sorted(self.pod.exclusive_claims))}; give each pod a claim of its own"
