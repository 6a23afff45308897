"""The test cluster's nodes, which are Node objects with no machine behind them."""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import Any

from .._errors import Warn
from .._layers.layers import is_empty
from .._layers.nodes import TAINT_KEYS, read_node
from .._layers.reader import BLANK, LayerReader
from .._layers.where import Where
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.shapes import shape_of
from .._wording import type_name
from .client import Kube

_SHAPES = {"name": shape_of("label"), "cpu": shape_of("quantity"), "memory": shape_of("quantity")}
_DEFAULT_CAPACITY = {"cpu": "8", "memory": "32Gi", "ephemeral-storage": "100Gi", "pods": "110"}
_CORDON_TAINT = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
# This annotation marks the nodes that come from the user's list. Nodes that a scenario creates are never deleted.
_LISTED_ANNOTATION = "podspec.core/test-cluster"


def node(name: str, labels: dict[str, str], taints: list[dict[str, str]], capacity: dict[str, str]) -> Manifest:
    """Return the manifest of a ready Linux node, all of whose capacity is allocatable."""
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **labels}},
        "spec": {"taints": taints},
        "status": {"capacity": capacity, "allocatable": capacity, "conditions": [{"type": "Ready", "status": "True"}]},
    }


def read_nodes(value: Any, variable: str, warn: Warn) -> list[Manifest]:
    """Return the manifests for the user's list of nodes. Errors name `variable`."""
    reader, where = LayerReader(warn), Where(variable)
    value = reader.parsed(value, where)
    if value is BLANK or is_empty(value):
        return []
    if not isinstance(value, list):
        raise where.error(f"expected a list such as [{{name: node-1}}]; got {type_name(value)}")
    nodes = [_read_node(reader, entry, Where(f"{variable}[{index}]")) for index, entry in enumerate(value)]
    name_counts = Counter(manifest["metadata"]["name"] for manifest in nodes)
    for name, count in name_counts.items():
        if count > 1:
            raise where.error(f"two nodes are named {name}; give each a name of its own")
    return nodes


def sync_nodes(kube: Kube, nodes: list[Manifest], check_mode: bool) -> bool:
    """Make the cluster's nodes match the list, and return whether one had to be created, changed or deleted."""
    unlisted = {stored["metadata"]["name"]: stored for stored in kube.items("v1", "Node")}
    outdated = []
    for new in nodes:
        old = unlisted.pop(new["metadata"]["name"], None)
        if old is None or _managed_values(old) != _managed_values(new):
            outdated.append((old, new))
    dropped = [stored for stored in unlisted.values() if dig(stored, "metadata", "annotations", _LISTED_ANNOTATION)]
    if not check_mode:
        for old, new in outdated:
            _write_node(kube, old, new)
        for stored in dropped:
            kube.delete(stored)
    return bool(outdated or dropped)


def sync_cordon_taint(kube: Kube, stored: Manifest) -> None:
    """Taint a cordoned node, and untaint an open one. The controller that does so would find no kubelet here."""
    taints = stored["spec"].get("taints") or []
    others = [taint for taint in taints if taint["key"] != _CORDON_TAINT["key"]]
    is_cordoned = bool(stored["spec"].get("unschedulable"))
    if is_cordoned != (others != taints):
        lock = {"resourceVersion": stored["metadata"]["resourceVersion"]}
        kube.patch(stored, {"metadata": lock, "spec": {"taints": [*others, _CORDON_TAINT] if is_cordoned else others}})


def sync_cordon_taints(kube: Kube) -> None:
    """Do as `sync_cordon_taint` does for every node."""
    for stored in kube.items("v1", "Node"):
        sync_cordon_taint(kube, stored)


def _write_node(kube: Kube, old: Manifest | None, new: Manifest) -> None:
    metadata = {**new["metadata"], "annotations": {_LISTED_ANNOTATION: "true"}}
    if old is None:
        kube.create({**new, "metadata": metadata})
        return
    # In a merge patch, null removes a label that the list no longer has.
    labels = {**dict.fromkeys(old["metadata"].get("labels", ())), **metadata["labels"]}
    kube.patch(old, {"metadata": {**metadata, "labels": labels}, "spec": new["spec"]})
    kube.patch(old, {"status": new["status"]}, "status")


def _managed_values(manifest: Manifest) -> list[Any]:
    """Return the values that the list decides, in a form in which two nodes can be compared."""
    listed_taints = [taint for taint in dig(manifest, "spec", "taints") or () if taint["key"] != _CORDON_TAINT["key"]]
    taints = [[taint.get(key) for key in TAINT_KEYS] for taint in listed_taints]
    allocatable = [dig(manifest, "status", "allocatable", resource) for resource in _DEFAULT_CAPACITY]
    return [manifest["metadata"].get("labels"), taints, allocatable]


def _read_node(reader: LayerReader, entry: Any, where: Where) -> Manifest:
    fields = read_node(reader, entry, where, **_SHAPES)
    if not re.fullmatch(r"[a-z0-9]+((-+|\.)[a-z0-9]+)*", fields.get("name", "")):
        raise where.key("name").error("give a name of lower-case letters, digits, '-' and '.', such as node-1")
    machine = os.uname().machine
    labels = {"kubernetes.io/arch": _ARCHITECTURES.get(machine, machine), **fields.get("labels", {})}
    capacity = {resource: fields.get(resource, default) for resource, default in _DEFAULT_CAPACITY.items()}
    return node(fields["name"], labels, fields["taints"], capacity)
