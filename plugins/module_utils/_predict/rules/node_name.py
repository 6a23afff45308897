"""A pod that names its node."""

from __future__ import annotations

from ..._wording import nearest
from ..model import Node
from .rule import Reasons, Rule


class NodeName(Rule):
    def prepare(self) -> bool:
        return bool(self.pod.node_name)

    def reasons(self, node: Node) -> Reasons:
        return () if node.name == self.pod.node_name else ("node(s) didn't match the requested node name",)

    def fix(self, nodes: list[Node]) -> str:
        name = self.pod.node_name
        if name in self.cluster.nodes:
            return f"nodeName ties the pod to {name}"
        guess = nearest(name, self.cluster.nodes)
        return f"no node is named {name}" + (f"; did you mean {guess}?" if guess else "")
