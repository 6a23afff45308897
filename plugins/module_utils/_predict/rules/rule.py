"""The interface that every scheduler rule has."""

from __future__ import annotations

from ..cluster import Cluster
from ..model import NewPod, Node, Pod

Reasons = tuple[str, ...]


class Rule:
    """One of kube-scheduler's filters, prepared for one pod. A subclass has the name of the upstream plugin."""

    def __init__(self, pod: NewPod, cluster: Cluster) -> None:
        self.pod = pod
        self.cluster = cluster
        self.applies = self.prepare()

    def prepare(self) -> bool:
        """Work out what is the same for every node, and return whether the rule could refuse any node."""
        return True

    def reasons(self, node: Node) -> Reasons:
        """Return why the node is refused, in the scheduler's words. Return nothing if the node passes."""
        raise NotImplementedError

    def fix(self, nodes: list[Node]) -> str:
        """Return what would let the pod onto one of these nodes, all of which this rule has refused."""
        raise NotImplementedError

    def rules_out_new_nodes(self) -> bool:
        """Return whether other pods would also keep the pod off a node that is yet to be added."""
        return False

    def count(self, other: Pod, change: int) -> None:
        """Update the counts that `prepare` made, when another pod arrives (1) or leaves (-1)."""

    def reserve(self, replica: Pod, node: Node) -> None:
        """Note on a replica what it takes on a node that has passed, before it is added to the cluster."""
