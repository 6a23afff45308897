"""Host ports that another pod holds."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import ANY_ADDRESS, HostPort, Node, Pod
from .rule import Reasons, Rule


class NodePorts(Rule):
    """Refuses a node on which another pod holds one of the pod's host ports."""

    def prepare(self) -> bool:
        """Collect the pod's host ports. The rule applies if there are any."""
        self._requested_ports = self._ports_of(self.pod)
        return bool(self._requested_ports)

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if a port is taken on the node."""
        return ("node(s) didn't have free ports for the requested pod ports",) if any(self._taken_ports(node)) else ()

    def fix(self, nodes: list[Node]) -> str:
        """Name a port that is taken on the first node, and the pod that holds it."""
        node = nodes[0]
        port, holder = min(self._taken_ports(node), key=lambda taken: (taken[0], taken[1].name))
        return f"host port {port} is taken, on {node.name} by {holder.namespace}/{holder.name}; use another port"

    def _taken_ports(self, node: Node) -> Iterator[tuple[str, Pod]]:
        """Yield every requested port that is taken, spelled as in 80/TCP, with the pod that holds it."""
        for holder in node.pods:
            for held in self._ports_of(holder):
                for requested in self._requested_ports:
                    if _do_clash(held, requested):
                        yield f"{held.number}/{held.protocol}", holder

    def _ports_of(self, pod: Pod) -> tuple[HostPort, ...]:
        # Before 1.34 the scheduler overlooks the ports of sidecars.
        if pod.sidecar_ports and self.cluster.kubernetes_version >= (1, 34):
            return pod.ports + pod.sidecar_ports
        return pod.ports


def _do_clash(first: HostPort, second: HostPort) -> bool:
    if first.number != second.number or first.protocol != second.protocol:
        return False
    return first.address == second.address or ANY_ADDRESS in (first.address, second.address)
