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
from ..model import ARCHITECTURE, Node, Taint, taints_of
from .pool import AUTOSCALER_CUTOFF, OS, Pool, lasting, like

_CLUSTER_API, _OPENSHIFT = "cluster.x-k8s.io", "machine.openshift.io"
_KINDS = (*(f"Machine{word}.{_CLUSTER_API}" for word in ("Deployment", "Set", "Pool")), f"MachineSet.{_OPENSHIFT}")
_CAPACITY = "capacity.cluster-autoscaler.kubernetes.io"
_AUTOSCALER = "ClusterAutoscaler.autoscaling.openshift.io"


def machine_pools(cluster: Cluster) -> Iterator[Pool]:
    # A management cluster also holds the groups of other clusters.
    own_clusters = {node.annotations.get(f"{_CLUSTER_API}/cluster-name") for node in cluster.nodes.values()} - {None}
    for kind in _KINDS:
        api_group = kind.partition(".")[2]
        for name, group in (cluster.objects(kind) or {}).items():
            is_foreign = own_clusters and api_group == _CLUSTER_API and group["spec"]["clusterName"] not in own_clusters
            if is_foreign or not _may_grow(group, api_group, cluster):
                continue
            if member := next((node for node in cluster.nodes.values() if _is_member(node, name)), None):
                yield like(member, name)
            elif pool := _from_template(name, group, api_group, cluster):
                yield pool


def _may_grow(group: dict[str, Any], api_group: str, cluster: Cluster) -> bool:
    annotations = group["metadata"].get("annotations") or {}
    texts = (annotations.get(f"{api_group}/cluster-api-autoscaler-node-group-{end}-size", "") for end in ("min", "max"))
    least, most = (int(text) if text.isdecimal() else 0 for text in texts)
    is_owned = any(owner["kind"] == "MachineDeployment" for owner in group["metadata"].get("ownerReferences") or ())
    if is_owned or f"{_CLUSTER_API}/paused" in annotations:
        return False
    if api_group == _OPENSHIFT and cluster.reader.find_kind(_AUTOSCALER):
        autoscalers = cluster.objects_if_readable(_AUTOSCALER)
        if autoscalers is not None and "default" not in autoscalers:
            return False
    return least <= most and (dig(group, "spec", "replicas") or 0) < most


def _is_member(node: Node, name: str) -> bool:
    """A machine or a MachineSet is named after its group, with one suffix."""
    machine = node.annotations.get(f"{_OPENSHIFT}/machine", "").rpartition("/")[2]
    owner = node.annotations.get(f"{_CLUSTER_API}/owner-name", "")
    return name in (owner, owner.rpartition("-")[0], machine.rpartition("-")[0])


def _from_template(name: str, group: dict[str, Any], api_group: str, cluster: Cluster) -> Pool | None:
    annotations, spec = group["metadata"].get("annotations") or {}, dig(group, "spec", "template", "spec") or {}
    status = _infrastructure_status(spec.get("infrastructureRef") or {}, group["metadata"].get("namespace"), cluster)
    allocatable = _sizes(annotations, status.get("capacity") or {})
    is_sized = {"cpu", "memory"} <= allocatable.keys()
    is_empty = not dig(group, "spec", "replicas")
    if is_empty and not is_sized:
        return None
    labels = {
        OS: dig(status, "nodeInfo", "operatingSystem") or "linux",
        ARCHITECTURE: dig(status, "nodeInfo", "architecture") or "amd64",
        **((dig(spec, "metadata", "labels") or {}) if api_group == _OPENSHIFT else {}),
        **dict(re.findall(r"([^,=]+)=([^,]*)", annotations.get(f"{_CAPACITY}/labels", ""))),
    }
    annotated = re.findall(r"([^,=:]+)(?:=([^,:]*))?:(\w+)", annotations.get(f"{_CAPACITY}/taints", ""))
    taints = {(each.key, each.effect): each for each in (*taints_of(spec), *map(Taint._make, annotated))}
    pool = Pool(name, as_requirements(labels), lasting(taints.values()), allocatable, is_sized)
    # An empty group wakes only for the labels that it declares.
    return pool._replace(open_keys=() if is_empty else pool.open_keys, lowest_priority=AUTOSCALER_CUTOFF)


def _infrastructure_status(reference: dict[str, Any], namespace: str | None, cluster: Cluster) -> dict[str, Any]:
    api_group = reference.get("apiGroup") or str(reference.get("apiVersion", "")).rpartition("/")[0]
    templates = cluster.objects_if_readable(f"{reference.get('kind')}.{api_group}", namespace) if api_group else None
    return dig(templates, reference.get("name", ""), "status") or {}


def _sizes(annotations: dict[str, str], capacity: dict[str, Any]) -> Amounts:
    """Later sources win: the infrastructure's status, OpenShift's older annotations, the autoscaler's own."""
    sizes = [
        *capacity.items(),
        ("cpu", annotations.get(f"{_OPENSHIFT}/vCPU")),
        ("memory", f"{annotations.get(f'{_OPENSHIFT}/memoryMb')}Mi"),
        ("nvidia.com/gpu", annotations.get(f"{_OPENSHIFT}/GPU")),
        *((name, annotations.get(f"{_CAPACITY}/{name}")) for name in ("cpu", "memory")),
        ("ephemeral-storage", annotations.get(f"{_CAPACITY}/ephemeral-disk")),
        (annotations.get(f"{_CAPACITY}/gpu-type"), annotations.get(f"{_CAPACITY}/gpu-count")),
    ]
    amounts: Amounts = {}
    for name, size in sizes:
        with suppress(PodspecError):  # The annotation is missing, or is no quantity.
            amounts.update(node_amounts({name: str(size)}) if name else {})
    return amounts
