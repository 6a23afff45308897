"""How many volumes a node can attach. Not modelled, but it cannot matter far from the limit."""

from __future__ import annotations

from ..._objects.kinds import dig
from ..cluster import Cluster
from ..model import NewPod, Node, Unknown


def attach_limit_unknowns(pod: NewPod, nodes: list[Node], cluster: Cluster) -> list[Unknown]:
    """Unknown unless one of the nodes would stay within its limits even if all its claims used the same driver."""
    drivers = {driver for volume in pod.volumes if (driver := dig(volume, "spec", "csi", "driver"))}
    if not drivers or not nodes:
        return []
    csi_nodes = cluster.objects("CSINode")
    if csi_nodes is None:
        return [cluster.unknown_kind("CSINode")]
    for node in nodes:
        claims = {(each.namespace, claim) for each in (pod, *node.pods) for claim in each.claims}
        installed = dig(csi_nodes.get(node.name), "spec", "drivers") or ()
        limits = [dig(each, "allocatable", "count") for each in installed if each.get("name") in drivers]
        if all(limit is None or len(claims) <= limit for limit in limits):
            return []
    return [Unknown("the number of volumes that a node can attach")]
