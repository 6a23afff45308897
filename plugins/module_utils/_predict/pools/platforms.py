"""Platforms that make nodes to order, and show no pool for them."""

from __future__ import annotations

from collections.abc import Iterator

from ..._schema.selectors import as_requirements
from ..cluster import Cluster
from ..model import NewPod
from .pool import ANY_LABEL, WELL_KNOWN_KEYS, Pool

FARGATE = Pool("Fargate", open_keys=(ANY_LABEL,))
_GKE_KEYS = (*WELL_KNOWN_KEYS, "cloud.google.com/*", "iam.gke.io/*", "sandbox.gke.io/*")
# A pool that GKE makes gets a name of GKE's choosing.
_GKE_POOL = as_requirements({"cloud.google.com/gke-nodepool": "(a new pool)"})
_COMPUTE_CLASS = "cloud.google.com/compute-class"


def platform_pools(cluster: Cluster) -> Iterator[Pool]:
    """Yield pools that stand for GKE's compute classes, and for Autopilot or node auto-provisioning."""
    for name in cluster.objects("ComputeClass.cloud.google.com") or ():
        yield Pool(name, [*_GKE_POOL, *as_requirements({_COMPUTE_CLASS: name})], open_keys=_GKE_KEYS)
    if _is_autopilot(cluster):
        yield Pool("GKE Autopilot", _GKE_POOL, open_keys=_GKE_KEYS, is_made_to_order=True)
    elif "-gke." in cluster.reader.version:
        # Nothing in the cluster says whether node auto-provisioning is switched on, so it is taken to be.
        yield Pool("GKE node auto-provisioning", _GKE_POOL, open_keys=_GKE_KEYS, is_made_to_order=True)


def is_for_fargate(pod: NewPod, cluster: Cluster) -> bool:
    """Return whether EKS would run the pod on Fargate.

    A webhook gives such a pod Fargate's scheduler. Without a dry run, the only sign is that other pods of its
    namespace run on Fargate.
    """
    if "schedulerName" in pod.spec:
        return pod.spec["schedulerName"] == "fargate-scheduler"
    nodes = [node for node in cluster.nodes.values() if node.labels.get("eks.amazonaws.com/compute-type") == "fargate"]
    if not nodes or not cluster.read_pods():
        return False
    return any(other.namespace == pod.namespace for node in nodes for other in node.pods)


def _is_autopilot(cluster: Cluster) -> bool:
    if cluster.reader.find_kind("AllowlistedWorkload.auto.gke.io"):
        return True
    return any(name.startswith("gk3-") for name in cluster.nodes)
