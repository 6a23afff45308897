"""Platforms that make nodes to order, and show no pool for them."""

from __future__ import annotations

from collections.abc import Iterator

from ..._schema.selectors import as_requirements
from ..cluster import Cluster
from ..model import NewPod
from .pool import WELL_KNOWN, Pool

FARGATE = Pool("Fargate", open_keys=("*",))
_GKE_KEYS = (*WELL_KNOWN, "cloud.google.com/*", "iam.gke.io/*", "sandbox.gke.io/*")
# A pool that GKE makes gets a name of GKE's choosing.
_GKE_POOL = as_requirements({"cloud.google.com/gke-nodepool": "(a new pool)"})
_COMPUTE_CLASS = "cloud.google.com/compute-class"


def platform_pools(cluster: Cluster) -> Iterator[Pool]:
    for name in cluster.objects("ComputeClass.cloud.google.com") or ():
        yield Pool(name, [*_GKE_POOL, *as_requirements({_COMPUTE_CLASS: name})], open_keys=_GKE_KEYS)
    if cluster.reader.find_kind("AllowlistedWorkload.auto.gke.io") or any(name[:4] == "gk3-" for name in cluster.nodes):
        yield Pool("GKE Autopilot", _GKE_POOL, open_keys=_GKE_KEYS, is_made_to_order=True)
    elif "-gke." in cluster.reader.version:
        # Nothing in the cluster says whether it is switched on.
        yield Pool("GKE node auto-provisioning", _GKE_POOL, open_keys=_GKE_KEYS, is_made_to_order=True)


def is_for_fargate(pod: NewPod, cluster: Cluster) -> bool:
    """A webhook hands such a pod to Fargate's scheduler. Without a dry run, its neighbours are the only sign."""
    if "schedulerName" in pod.spec:
        return pod.spec["schedulerName"] == "fargate-scheduler"
    nodes = [node for node in cluster.nodes.values() if node.labels.get("eks.amazonaws.com/compute-type") == "fargate"]
    return bool(nodes and cluster.read_pods()) and any(
        other.namespace == pod.namespace for node in nodes for other in node.pods
    )
