"""Karpenter's NodePools, which EKS Auto Mode and AKS node auto-provisioning use too."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._objects.kinds import dig
from ..._objects.status import is_ready, is_terminating
from ..._schema.selectors import Requirement, as_requirements
from ..amounts import Amounts, node_amounts
from ..cluster import Cluster
from ..model import taints_of
from .pool import WELL_KNOWN_KEYS, Pool

_OPEN_KEYS = (*WELL_KNOWN_KEYS, "karpenter.sh/capacity-type", "node.kubernetes.io/windows-build")
# A provider takes these labels from the instance type. It is known by the API group of the pool's node class.
_PROVIDER_KEYS = {
    "karpenter.k8s.aws": ("karpenter.k8s.aws/*", "topology.k8s.aws/*", "nvidia.com/gpu.present"),
    "eks.amazonaws.com": ("eks.amazonaws.com/instance-*", "eks.amazonaws.com/compute-type", "topology.k8s.aws/*"),
    "karpenter.azure.com": ("karpenter.azure.com/*", "kubernetes.azure.com/*"),
}

_PREFIXES = tuple(key.rstrip("*") for keys in _PROVIDER_KEYS.values() for key in keys)
_INSTANCE_LABELS = (
    "category family generation size hypervisor cpu cpu-manufacturer cpu-sustained-clock-speed-mhz memory local-nvme "
    "ebs-bandwidth network-bandwidth encryption-in-transit-supported capability-flex tenancy gpu-name gpu-manufacturer "
    "gpu-count gpu-memory accelerator-name accelerator-manufacturer accelerator-count"
)
_KNOWN_KEYS = (
    *(
        f"{group}/instance-{name}"
        for group in ("karpenter.k8s.aws", "eks.amazonaws.com")
        for name in _INSTANCE_LABELS.split()
    ),
    *(f"karpenter.k8s.aws/capacity-reservation-{name}" for name in ("id", "type", "interruptible")),
    *(
        "karpenter.k8s.aws/placement-group-id",
        "karpenter.k8s.aws/placement-group-partition",
        "topology.k8s.aws/zone-id",
    ),
)


def karpenter_pools(cluster: Cluster) -> Iterator[Pool]:
    """Yield a pool for every NodePool that is active and has not reached its limits."""
    for name, node_pool in (cluster.objects("NodePool.karpenter.sh") or {}).items():
        room = _room_within_limits(node_pool)
        is_full = any(room.get(resource) == 0 for resource in ("cpu", "memory", "nodes"))
        if _is_active(node_pool) and not is_full:
            # A label that a node has is no typo, however new it is.
            on_nodes = {key for node in cluster.nodes.values() for key in node.labels if key.startswith(_PREFIXES)}
            yield _as_pool(name, node_pool, room)._replace(known_keys=[*_KNOWN_KEYS, *sorted(on_nodes)])


def _as_pool(name: str, node_pool: dict[str, Any], room: Amounts) -> Pool:
    template = dig(node_pool, "spec", "template")
    spec = dig(template, "spec") or {}
    labels = {**(dig(template, "metadata", "labels") or {}), "karpenter.sh/nodepool": name}
    provider_group = dig(spec, "nodeClassRef", "group")
    if provider_group:
        node_class = spec["nodeClassRef"]
        labels[f"{provider_group}/{str(node_class.get('kind')).lower()}"] = node_class.get("name")
    return Pool(
        name,
        requirements=[*as_requirements(labels), *map(_with_kubernetes_operator, spec.get("requirements") or ())],
        taints=taints_of(spec),
        allocatable=room,
        open_keys=(*_OPEN_KEYS, *_PROVIDER_KEYS.get(provider_group, (f"{provider_group}/*",))),
        ignores_named_nodes=True,
    )


def _room_within_limits(node_pool: dict[str, Any]) -> Amounts:
    limits = _amounts(dig(node_pool, "spec", "limits"))
    used = _amounts(dig(node_pool, "status", "resources"))
    return {resource: max(0, limit - used.get(resource, 0)) for resource, limit in limits.items()}


def _amounts(quantities: dict[str, Any] | None) -> Amounts:
    return node_amounts({resource: str(quantity) for resource, quantity in (quantities or {}).items()})


def _is_active(node_pool: dict[str, Any]) -> bool:
    # A pool with `replicas` is static, so Pending pods never make it grow.
    return is_ready(node_pool) and dig(node_pool, "spec", "replicas") is None and not is_terminating(node_pool)


def _with_kubernetes_operator(requirement: Requirement) -> Requirement:
    """Return the requirement with Karpenter's own Gte or Lte expressed as the Gt or Lt of Kubernetes."""
    if requirement["operator"] == "Gte":
        operator, step = "Gt", -1
    elif requirement["operator"] == "Lte":
        operator, step = "Lt", 1
    else:
        return requirement
    bounds = [str(int(value) + step) for value in requirement.get("values") or () if value.isdecimal()]
    return {**requirement, "operator": operator, "values": bounds}
