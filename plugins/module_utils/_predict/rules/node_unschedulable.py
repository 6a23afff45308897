"""Cordoned nodes."""

from __future__ import annotations

from ..._wording import abridged
from ..model import Node, Taint
from .rule import Reasons, Rule
from .taint_toleration import CORDON_KEY, tolerates

CORDON = Taint(CORDON_KEY, "", "NoSchedule")


class NodeUnschedulable(Rule):
    """Refuses a node that is cordoned."""

    def prepare(self) -> bool:
        """Return whether a cordon stops the pod. It does not stop a pod that tolerates it or that names its node."""
        return not self.pod.bypasses_scheduler and not tolerates(self.pod.spec["tolerations"], CORDON)

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if the node is cordoned."""
        return ("node(s) were unschedulable",) if node.cordoned else ()

    def fix(self, nodes: list[Node]) -> str:
        """Name the nodes to uncordon."""
        return f"uncordon {abridged((node.name for node in nodes), 3)}"
