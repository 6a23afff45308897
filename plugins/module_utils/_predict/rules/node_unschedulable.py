"""Cordoned nodes."""

from __future__ import annotations

from ..._wording import abridged
from ..model import Node, Taint
from .rule import Reasons, Rule
from .taint_toleration import tolerates


class NodeUnschedulable(Rule):
    def prepare(self) -> bool:
        cordon = Taint("node.kubernetes.io/unschedulable", "", "NoSchedule")
        return not self.pod.bypasses_scheduler and not tolerates(self.pod.spec["tolerations"], cordon)

    def reasons(self, node: Node) -> Reasons:
        return ("node(s) were unschedulable",) if node.cordoned else ()

    def fix(self, nodes: list[Node]) -> str:
        return f"uncordon {abridged((node.name for node in nodes), 3)}"
