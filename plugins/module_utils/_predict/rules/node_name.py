"""A pod that names its node."""

from __future__ import annotations

from ..._wording import nearest
from ..model import Node
from .rule import Reasons, Rule


class NodeName(Rule):
    """Refuses every node but the one in the pod's `nodeName`."""

    def prepare(self) -> bool:
        """Return whether the pod names a node."""
        return bool(self.pod.node_name)

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if the node has another name."""
        return () if node.name == self.pod.node_name else ("node(s) didn't match the requested node name",)

    def fix(self, nodes: list[Node]) -> str:
        """Say which node the pod is tied to, or that there is no such node."""
        name = self.pod.node_name
        if name in self.cluster.nodes:
            return f"nodeName ties the pod to {name}"
        if name in self.cluster.removed_nodes:
            return f"nodeName ties the pod to {name}, which is to go; remove that field"
        guess = nearest(name, self.cluster.nodes)
        return f"no node is named {name}; did you mean {guess}?" if guess else f"no node is named {name}"
