"""The machine groups of Cluster API and OpenShift that cluster-autoscaler may grow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._schema.selectors import as_requirements
from ..amounts import Amounts, node_amounts
from ..cluster import Cluster
from ..model import ARCHITECTURE, OS, Node, Taint, taints_of
from .pool import AUTOSCALER_LOWEST_PRIORITY, WELL_KNOWN_KEYS, Pool, pool_like_node, without_ignored_taints

_CLUSTER_API = "cluster.x-k8s.io"
_OPENSHIFT = "machine.openshift.io"
_GROUP_KINDS = (
    f"MachineDeployment.{_CLUSTER_API}",
    f"MachineSet.{_CLUSTER_API}",
    f"MachinePool.{_CLUSTER_API}",
    f"MachineSet.{_OPENSHIFT}",
)
# Annotations with this prefix tell cluster-autoscaler what the nodes of an empty group would be like.
_CAPACITY = "capacity.cluster-autoscaler.kubernetes.io"
_OPENSHIFT_AUTOSCALER = "ClusterAutoscaler.autoscaling.openshift.io"
# The annotations hold comma-separated lists of `key=value` and of `key=value:Effect`.
_ANNOTATED_LABEL = re.compile(r"([^,=]+)=([^,]*)")
_ANNOTATED_TAINT = re.compile(r"([^,=:]+)(?:=([^,:]*))?:(\w+)")


def machine_pools(cluster: Cluster) -> Iterator[Pool]:
    """Yield a pool for every machine group that may grow, modelled on one of its nodes or else on its template."""
    own_clusters = {node.annotations.get(f"{_CLUSTER_API}/cluster-name") for node in cluster.nodes.values()} - {None}
    for kind in _GROUP_KINDS:
        api_group = kind.partition(".")[2]
        for name, group in (cluster.objects(kind) or {}).items():
            # A management cluster also holds the groups of other clusters.
            is_foreign = own_clusters and api_group == _CLUSTER_API and group["spec"]["clusterName"] not in own_clusters
            if is_foreign or not _may_grow(group, api_group, cluster):
                continue
            member = next((node for node in cluster.nodes.values() if _is_member(node, name)), None)
            pool = pool_like_node(member, name) if member else _pool_from_template(name, group, api_group, cluster)
            if pool:
                yield pool


def _may_grow(group: dict[str, Any], api_group: str, cluster: Cluster) -> bool:
    annotations = group["metadata"].get("annotations") or {}
    # The autoscaler grows a MachineDeployment, and never the MachineSets that belong to it.
    owner_kinds = [owner["kind"] for owner in group["metadata"].get("ownerReferences") or ()]
    if "MachineDeployment" in owner_kinds or f"{_CLUSTER_API}/paused" in annotations:
        return False
    if api_group == _OPENSHIFT and _is_openshift_autoscaler_off(cluster):
        return False
    min_size = _size_annotation(annotations, f"{api_group}/cluster-api-autoscaler-node-group-min-size")
    max_size = _size_annotation(annotations, f"{api_group}/cluster-api-autoscaler-node-group-max-size")
    return min_size <= max_size and (dig(group, "spec", "replicas") or 0) < max_size


def _size_annotation(annotations: dict[str, str], key: str) -> int:
    text = annotations.get(key, "")
    return int(text) if text.isdecimal() else 0


def _is_openshift_autoscaler_off(cluster: Cluster) -> bool:
    """Return whether it is certain that the ClusterAutoscaler named `default`, the only one that counts, is missing."""
    if not cluster.reader.find_kind(_OPENSHIFT_AUTOSCALER):
        return False
    autoscalers = cluster.objects_if_readable(_OPENSHIFT_AUTOSCALER)
    return autoscalers is not None and "default" not in autoscalers


def _is_member(node: Node, group_name: str) -> bool:
    # A machine or a MachineSet has the name of its group, followed by one suffix.
    machine_name = node.annotations.get(f"{_OPENSHIFT}/machine", "").rpartition("/")[2]
    owner_name = node.annotations.get(f"{_CLUSTER_API}/owner-name", "")
    return group_name in (owner_name, owner_name.rpartition("-")[0], machine_name.rpartition("-")[0])


def _pool_from_template(name: str, group: dict[str, Any], api_group: str, cluster: Cluster) -> Pool | None:
    """Return the pool that a group declares. Return None for an empty group without a size, which never grows."""
    annotations = group["metadata"].get("annotations") or {}
    spec = dig(group, "spec", "template", "spec") or {}
    status = _infrastructure_status(spec.get("infrastructureRef") or {}, group["metadata"].get("namespace"), cluster)
    allocatable = _declared_allocatable(annotations, status.get("capacity") or {})
    has_size = "cpu" in allocatable and "memory" in allocatable
    is_empty = not dig(group, "spec", "replicas")
    if is_empty and not has_size:
        return None
    labels = {
        OS: dig(status, "nodeInfo", "operatingSystem") or "linux",
        ARCHITECTURE: dig(status, "nodeInfo", "architecture") or "amd64",
    }
    if api_group == _OPENSHIFT:
        labels.update(dig(spec, "metadata", "labels") or {})
    labels.update(_ANNOTATED_LABEL.findall(annotations.get(f"{_CAPACITY}/labels", "")))
    return Pool(
        name,
        requirements=as_requirements(labels),
        taints=_declared_taints(spec, annotations),
        allocatable=allocatable,
        lists_devices=has_size,
        # The autoscaler grows an empty group only for the labels that the group declares.
        open_keys=() if is_empty else WELL_KNOWN_KEYS,
        lowest_priority=AUTOSCALER_LOWEST_PRIORITY,
    )


def _declared_taints(spec: dict[str, Any], annotations: dict[str, str]) -> list[Taint]:
    """Return the template's taints and the annotated taints. For one key and effect, the annotation wins."""
    annotated = [Taint(*parts) for parts in _ANNOTATED_TAINT.findall(annotations.get(f"{_CAPACITY}/taints", ""))]
    taints = {(taint.key, taint.effect): taint for taint in (*taints_of(spec), *annotated)}
    return without_ignored_taints(taints.values())


def template_kind(reference: dict[str, Any]) -> str:
    """Return the kind that a group's `infrastructureRef` names, with its API group, or empty text."""
    api_group = reference.get("apiGroup") or str(reference.get("apiVersion", "")).rpartition("/")[0]
    return f"{reference.get('kind')}.{api_group}" if api_group else ""


def _infrastructure_status(reference: dict[str, Any], namespace: str | None, cluster: Cluster) -> dict[str, Any]:
    """Return the status of the provider's machine template, which may tell the size and the architecture."""
    kind = template_kind(reference)
    templates = cluster.objects_if_readable(kind, namespace) if kind else None
    return dig(templates, reference.get("name", ""), "status") or {}


def _declared_allocatable(annotations: dict[str, str], capacity: dict[str, Any]) -> Amounts:
    """Return the size of a new node.

    The sources, of which a later one wins, are the provider's status, OpenShift's annotations and the autoscaler's.
    """
    memory_in_mebibytes = annotations.get(f"{_OPENSHIFT}/memoryMb")
    quantities = [
        *capacity.items(),
        ("cpu", annotations.get(f"{_OPENSHIFT}/vCPU")),
        ("memory", f"{memory_in_mebibytes}Mi"),
        ("nvidia.com/gpu", annotations.get(f"{_OPENSHIFT}/GPU")),
        ("cpu", annotations.get(f"{_CAPACITY}/cpu")),
        ("memory", annotations.get(f"{_CAPACITY}/memory")),
        ("ephemeral-storage", annotations.get(f"{_CAPACITY}/ephemeral-disk")),
        (annotations.get(f"{_CAPACITY}/gpu-type"), annotations.get(f"{_CAPACITY}/gpu-count")),
    ]
    amounts: Amounts = {}
    for resource, quantity in quantities:
        if resource:
            with suppress(PodspecError):  # The annotation is missing, or it is not a quantity.
                amounts.update(node_amounts({resource: str(quantity)}))
    return amounts
