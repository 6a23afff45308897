"""A DaemonSet leaves nodes."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._wording import counted
from ..pool_labels import describe_by_pool
from ..updates.simulation import running_pods
from .move import Move

LOSES_NODES = FindingKind(Code.LOSES_NODES, Stops.NEVER, is_announced=True)


def loses_nodes(move: Move) -> Iterator[Finding]:
    """Yield a finding if a DaemonSet no longer selects some of the nodes that it runs on."""
    prediction = move.prediction
    if not prediction.workload.is_daemon:
        return
    nodes = prediction.cluster.nodes
    hosts = {pod.node_name for pod in running_pods(prediction) if pod.node_name in nodes}
    lost_hosts = hosts - {node.name for node in prediction.daemon_nodes}
    if lost_hosts:
        where = describe_by_pool({name: nodes[name].labels for name in lost_hosts})
        yield LOSES_NODES.finding(
            f"It leaves {counted(len(lost_hosts), 'node')} of the {len(hosts)} that it runs on: {where}."
        )
