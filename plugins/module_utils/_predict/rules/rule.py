"""The shape that every rule has."""

from __future__ import annotations

from ..cluster import Cluster
from ..model import NewPod, Node, Pod

Reasons = tuple[str, ...]


class Rule:
    """One of kube-scheduler's filters, prepared for one pod."""

    def __init__(self, pod: NewPod, cluster: Cluster) -> None:
        self.pod = pod
        self.cluster = cluster
        self.applies = self.prepare()

    def prepare(self) -> bool:
        """Works out what is the same for every node. False if the rule cannot refuse any."""
        return True

    def reasons(self, node: Node) -> Reasons:
        """Why the node is refused, in the scheduler's words. Empty if it passes."""
        raise NotImplementedError

    def fix(self, nodes: list[Node]) -> str:
        """What would let the pod onto one of these nodes, all of which this rule refused."""
        raise NotImplementedError

    def rules_out_new_nodes(self) -> bool:
        """Whether other pods would keep this one off a node that is yet to be added, too."""
        return False

    def count(self, other: Pod, change: int) -> None:
        """Keeps what `prepare` counted true when a pod arrives (1) or leaves (-1)."""
