"""Host ports that another pod holds."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import ANY_ADDRESS, HostPort, Node, Pod
from .rule import Reasons, Rule


class NodePorts(Rule):
    def prepare(self) -> bool:
        self._wanted = self._ports_of(self.pod)
        return bool(self._wanted)

    def reasons(self, node: Node) -> Reasons:
        return ("node(s) didn't have free ports for the requested pod ports",) if any(self._clashes(node)) else ()

    def fix(self, nodes: list[Node]) -> str:
        port, holder = min(self._clashes(nodes[0]), key=lambda clash: (clash[0], clash[1].name))
        return f"host port {port} is taken, on {nodes[0].name} by {holder.namespace}/{holder.name}; use another port"

    def _clashes(self, node: Node) -> Iterator[tuple[str, Pod]]:
        for other in node.pods:
            for held in self._ports_of(other):
                for wanted in self._wanted:
                    is_same_port = (held.number, held.protocol) == (wanted.number, wanted.protocol)
                    if is_same_port and (
                        held.address == wanted.address or ANY_ADDRESS in (held.address, wanted.address)
                    ):
                        yield f"{held.number}/{held.protocol}", other

    def _ports_of(self, pod: Pod) -> tuple[HostPort, ...]:
        """Before 1.34 the scheduler overlooks the ports of sidecars."""
        return pod.ports + pod.sidecar_ports if pod.sidecar_ports and self.cluster.release >= (1, 34) else pod.ports
