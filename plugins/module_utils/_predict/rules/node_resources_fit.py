"""Room for the pod's requests, and for one more pod."""

from __future__ import annotations

from ..amounts import spelled
from ..model import Node
from .rule import Reasons, Rule


class NodeResourcesFit(Rule):
    def prepare(self) -> bool:
        self._needs = [
            (name, amount, "Too many pods" if name == "pods" else f"Insufficient {name}")
            for name, amount in self.pod.requests.items()
        ]
        return True

    def reasons(self, node: Node) -> Reasons:
        free = node.free
        found: Reasons = ()
        for name, amount, reason in self._needs:
            if amount > free.get(name, 0) and not self._is_left_to_devices(name, node):
                found += (reason,)
        return found

    def fix(self, nodes: list[Node]) -> str:
        requests = self.pod.requests
        best = min(nodes, key=lambda node: sum(short / requests[name] for name, short in self._lacks(node).items()))
        lacks = self._lacks(best)
        parts = [
            f"{spelled(name, short)} of {name} (the pod requests {spelled(name, requests[name])})"
            for name, short in lacks.items()
            if name != "pods"
        ]
        if "pods" in lacks:
            parts.append(f"room for another pod (its limit is {best.allocatable.get('pods', 0)})")
        return f"the best node, {best.name}, lacks {' and '.join(parts)}"

    def _lacks(self, node: Node) -> dict[str, int]:
        shortages = {name: amount - node.free.get(name, 0) for name, amount in self.pod.requests.items()}
        return {
            name: short for name, short in shortages.items() if short > 0 and not self._is_left_to_devices(name, node)
        }

    def _is_left_to_devices(self, name: str, node: Node) -> bool:
        return name in self.pod.device_resources and not node.allocatable.get(name)
