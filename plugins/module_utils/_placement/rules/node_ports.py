"""Host ports that another pod holds."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import ANY_ADDRESS, Node, Pod
from .rule import Reasons, Rule


class NodePorts(Rule):
    def prepare(self) -> bool:
        return bool(self.pod.ports)

    def reasons(self, node: Node) -> Reasons:
        return ("node(s) didn't have free ports for the requested pod ports",) if any(self._clashes(node)) else ()

    def fix(self, nodes: list[Node]) -> str:
        port, holder = min(self._clashes(nodes[0]), key=lambda clash: (clash[0], clash[1].name))
        return f"host port {port} is taken, on {nodes[0].name} by {holder.namespace}/{holder.name}; use another port"

    def _clashes(self, node: Node) -> Iterator[tuple[str, Pod]]:
        for other in node.pods:
            for number, protocol, address in other.ports:
                for wanted in self.pod.ports:
                    if wanted[:2] == (number, protocol) and (
                        address == wanted[2] or ANY_ADDRESS in (address, wanted[2])
                    ):
                        yield f"{number}/{protocol}", other
