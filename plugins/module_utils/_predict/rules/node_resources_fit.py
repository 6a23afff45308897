"""Room for the pod's requests, and for one more pod."""

from __future__ import annotations

from ..amounts import Amounts, format_amount
from ..model import Node
from .rule import Reasons, Rule


class NodeResourcesFit(Rule):
    """Refuses a node that has less of a resource free than the pod requests."""

    def prepare(self) -> bool:
        """Pair every request with the reason for a node that lacks it. The rule always applies."""
        self._requests = [
            (resource, amount, "Too many pods" if resource == "pods" else f"Insufficient {resource}")
            for resource, amount in self.pod.requests.items()
        ]
        return True

    def reasons(self, node: Node) -> Reasons:
        """Return one reason for every resource that the node lacks."""
        free = node.free
        reasons: Reasons = ()
        for resource, amount, reason in self._requests:
            if amount > free.get(resource, 0) and not self._is_left_to_device_class(resource, node):
                reasons += (reason,)
        return reasons

    def fix(self, nodes: list[Node]) -> str:
        """Say what is lacking on the node that comes closest to fitting."""
        requests = self.pod.requests
        best_node = min(nodes, key=self._relative_shortage)
        shortages = self._shortages(best_node)
        parts = []
        for resource, shortage in shortages.items():
            if resource != "pods":
                requested = format_amount(resource, requests[resource])
                parts.append(f"{format_amount(resource, shortage)} of {resource} (the pod requests {requested})")
        if "pods" in shortages:
            parts.append(f"room for another pod (its limit is {best_node.allocatable.get('pods', 0)})")
        return f"the best node, {best_node.name}, lacks {' and '.join(parts)}"

    def could_ever_fit(self, node: Node) -> bool:
        """Return whether the node would have room for the pod if it were empty."""
        return not self.reasons(node.without_pods())

    def _shortages(self, node: Node) -> Amounts:
        shortages = {}
        for resource, amount in self.pod.requests.items():
            shortage = amount - node.free.get(resource, 0)
            if shortage > 0 and not self._is_left_to_device_class(resource, node):
                shortages[resource] = shortage
        return shortages

    def _relative_shortage(self, node: Node) -> float:
        return sum(shortage / self.pod.requests[resource] for resource, shortage in self._shortages(node).items())

    def _is_left_to_device_class(self, resource: str, node: Node) -> bool:
        """Return whether the node does not list the resource, so that a DeviceClass may provide it instead."""
        return resource in self.pod.device_resources and not node.allocatable.get(resource)
