"""How many volumes a node can attach. The limit is not modelled, but it cannot matter on a node that is far from it."""

from __future__ import annotations

from typing import Any

from ..._objects.kinds import dig
from ..cluster import Cluster
from ..model import NewPod, Node, Unknown


def attach_limit_unknowns(pod: NewPod, nodes: list[Node], cluster: Cluster) -> list[Unknown]:
    """Return an unknown if the limit may matter, that is, if none of these nodes is sure to stay within it."""
    drivers = {dig(volume, "spec", "csi", "driver") for volume in pod.volumes}
    drivers = {*drivers, *(claim.provisioner for claim in pod.unbound_claims)} - {None, ""}
    if not drivers or not nodes:
        return []
    csi_nodes = cluster.objects("CSINode")
    if csi_nodes is None:
        return [cluster.unknown_about("CSINode")]
    if any(_stays_within_limits(pod, drivers, node, csi_nodes.get(node.name)) for node in nodes):
        return []
    return [Unknown("the number of volumes that a node can attach")]


def _stays_within_limits(pod: NewPod, drivers: set[str], node: Node, csi_node: Any) -> bool:
    """Return whether the node could take the pod even if all the claims on it used the same driver."""
    claims = {(user.namespace, claim) for user in (pod, *node.pods) for claim in user.claims}
    installed_drivers = dig(csi_node, "spec", "drivers") or ()
    limits = [dig(driver, "allocatable", "count") for driver in installed_drivers if driver.get("name") in drivers]
    return all(limit is None or len(claims) <= limit for limit in limits)
