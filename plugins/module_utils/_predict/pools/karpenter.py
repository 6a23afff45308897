"""Karpenter's NodePools, which EKS Auto Mode and AKS node auto-provisioning use too."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._objects.kinds import dig
from ..._objects.status import is_ready, is_terminating
from ..._schema.selectors import Requirement, as_requirements
from ..amounts import node_amounts
from ..cluster import Cluster
from ..model import taints_of
from .pool import WELL_KNOWN, Pool

_OPEN_KEYS = (*WELL_KNOWN, "karpenter.sh/capacity-type", "node.kubernetes.io/windows-build")
# The labels that each provider takes from the instance type, by the API group of its node class.
_PROVIDER_KEYS = {
    "karpenter.k8s.aws": ("karpenter.k8s.aws/*", "topology.k8s.aws/*", "nvidia.com/gpu.present"),
    "eks.amazonaws.com": ("eks.amazonaws.com/instance-*", "eks.amazonaws.com/compute-type", "topology.k8s.aws/*"),
    "karpenter.azure.com": ("karpenter.azure.com/*", "kubernetes.azure.com/*"),
}


def karpenter_pools(cluster: Cluster) -> Iterator[Pool]:
    for name, pool in (cluster.objects("NodePool.karpenter.sh") or {}).items():
        limits, used = (
            node_amounts({key: str(amount) for key, amount in (dig(pool, *path) or {}).items()})
            for path in (("spec", "limits"), ("status", "resources"))
        )
        room = {resource: max(0, limit - used.get(resource, 0)) for resource, limit in limits.items()}
        if not _is_active(pool) or any(room.get(resource) == 0 for resource in ("cpu", "memory", "nodes")):
            continue
        spec = dig(pool, "spec", "template", "spec") or {}
        labels = {**(dig(pool, "spec", "template", "metadata", "labels") or {}), "karpenter.sh/nodepool": name}
        group = dig(spec, "nodeClassRef", "group")
        if group:
            labels[f"{group}/{str(spec['nodeClassRef'].get('kind')).lower()}"] = spec["nodeClassRef"].get("name")
        yield Pool(
            name,
            [*as_requirements(labels), *map(_strict, spec.get("requirements") or ())],
            taints_of(spec),
            room,
            open_keys=(*_OPEN_KEYS, *_PROVIDER_KEYS.get(group, (f"{group}/*",))),
            ignores_named_nodes=True,
        )


def _is_active(pool: dict[str, Any]) -> bool:
    """A pool with `replicas` is static: pending pods never make it grow."""
    return is_ready(pool) and dig(pool, "spec", "replicas") is None and not is_terminating(pool)


def _strict(requirement: Requirement) -> Requirement:
    """Karpenter's own Gte and Lte, as the Gt and Lt of Kubernetes."""
    step = {"Gte": -1, "Lte": 1}.get(requirement["operator"])
    if not step:
        return requirement
    bounds = [str(int(value) + step) for value in requirement.get("values") or () if value.isdecimal()]
    return {**requirement, "operator": requirement["operator"][:2], "values": bounds}
