"""The cluster's nodes: plain objects, made from a short list."""

from __future__ import annotations

import os
import re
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
_ROOM = {"cpu": "8", "memory": "32Gi", "ephemeral-storage": "100Gi", "pods": "110"}
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
# Tells the list's nodes from those that a scenario creates itself.
_LISTED = "podspec.core/test-cluster"


def node(name: str, labels: dict[str, str], taints: list[dict[str, str]], room: dict[str, str]) -> Manifest:
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **labels}},
        "spec": {"taints": taints},
        "status": {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]},
    }


def read_nodes(value: Any, variable: str, warn: Warn) -> list[Manifest]:
    reader, where = LayerReader(warn), Where(variable)
    value = reader.parsed(value, where)
    if value is BLANK or is_empty(value):
        return []
    if not isinstance(value, list):
        raise where.error(f"expected a list such as [{{name: node-1}}]; got {type_name(value)}")
    nodes = [_read_node(reader, entry, Where(f"{variable}[{index}]")) for index, entry in enumerate(value)]
    names = [each["metadata"]["name"] for each in nodes]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise where.error(f"two nodes are named {repeated[0]}; give each a name of its own")
    return nodes


def sync_nodes(kube: Kube, wanted: list[Manifest], check_mode: bool) -> bool:
    """True if a node had to be created, changed or deleted."""
    stored = {each["metadata"]["name"]: each for each in kube.items("v1", "Node")}
    pairs = [(stored.pop(each["metadata"]["name"], None), each) for each in wanted]
    outdated = [(old, new) for old, new in pairs if old is None or _essence(old) != _essence(new)]
    dropped = [each for each in stored.values() if dig(each, "metadata", "annotations", _LISTED)]
    if not check_mode:
        for old, new in outdated:
            _write(kube, old, new)
        for each in dropped:
            kube.delete(each)
    return bool(outdated or dropped)


def _write(kube: Kube, old: Manifest | None, new: Manifest) -> None:
    metadata = {**new["metadata"], "annotations": {_LISTED: "true"}}
    if old is None:
        kube.create({**new, "metadata": metadata})
        return
    labels = {**dict.fromkeys(old["metadata"].get("labels", ())), **metadata["labels"]}
    kube.patch(old, {"metadata": {**metadata, "labels": labels}, "spec": new["spec"]})
    kube.patch(old, {"status": new["status"]}, "status")


def _essence(manifest: Manifest) -> list[Any]:
    taints = [[taint.get(key) for key in TAINT_KEYS] for taint in dig(manifest, "spec", "taints") or ()]
    return [manifest["metadata"].get("labels"), taints, [dig(manifest, "status", "allocatable", key) for key in _ROOM]]


def _read_node(reader: LayerReader, entry: Any, where: Where) -> Manifest:
    given = read_node(reader, entry, where, **_SHAPES)
    if not re.fullmatch(r"[a-z0-9]+((-+|\.)[a-z0-9]+)*", given.get("name", "")):
        raise where.key("name").error("give a name of lower-case letters, digits, '-' and '.', such as node-1")
    machine = os.uname().machine
    labels = {"kubernetes.io/arch": _ARCHITECTURES.get(machine, machine), **given.get("labels", {})}
    return node(given["name"], labels, given["taints"], {key: given.get(key, usual) for key, usual in _ROOM.items()})
