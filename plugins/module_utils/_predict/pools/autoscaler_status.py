"""The node groups in cluster-autoscaler's status, which gives their sizes but no labels and no taints."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ..._cluster.errors import tolerating
from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._yaml import load_documents
from ..cluster import Cluster
from ..model import Node
from ..pool_labels import pool_of
from .pool import ANY_LABEL, AUTOSCALER_LOWEST_PRIORITY, Pool, pool_like_node

STATUS_CONFIG_MAP = ("kube-system", "cluster-autoscaler-status")

# Before version 1.30 of cluster-autoscaler, the status is free text and not YAML.
_GROUP_IN_TEXT = re.compile(r"Name: +(\S+)\n.*?cloudProviderTarget=([0-9]+) \(minSize=[0-9]+, maxSize=([0-9]+)\)")


class _NodeGroup(NamedTuple):
    name: str
    size: int
    max_size: int


def status_pools(cluster: Cluster, described_names: Collection[str]) -> Iterator[Pool]:
    """Yield pools for the node groups that may grow, except those named after a pool that is described elsewhere.

    A group that has nodes yields one pool for every node, since a new node may be like any of them.
    """
    groups = _read_groups(cluster)
    members = {group.name: _members(group, cluster) for group in groups}
    grouped_nodes = {node for nodes in members.values() for node in nodes}
    ungrouped_nodes = [node for node in cluster.nodes.values() if node not in grouped_nodes]
    for group in groups:
        if group.size >= group.max_size or any(_is_named_after(group.name, name) for name in described_names):
            continue
        # If no node is recognised as a member, the group's nodes must be among those that belong to no group.
        model_nodes = members[group.name] or ungrouped_nodes
        if group.size and model_nodes:
            yield from (pool_like_node(node, group.name) for node in model_nodes)
        else:
            yield Pool(group.name, open_keys=(ANY_LABEL,), lowest_priority=AUTOSCALER_LOWEST_PRIORITY)


def _read_groups(cluster: Cluster) -> list[_NodeGroup]:
    config_map = None
    with tolerating(403):
        config_map = cluster.reader.get("ConfigMap", *STATUS_CONFIG_MAP)
    if not config_map:
        return []
    status = dig(config_map, "data", "status") or ""
    rows = _GROUP_IN_TEXT.findall(status) or _rows_from_yaml(status)
    # On GCE a group's name is a URL.
    return [_NodeGroup(name.rpartition("/")[2], int(size), int(max_size)) for name, size, max_size in rows]


def _rows_from_yaml(status: str) -> list[tuple[str, Any, Any]]:
    """Return the name, the size and the maximum size of every group."""
    try:
        documents = load_documents(status)
    except PodspecError:
        return []
    if not documents:
        return []
    rows = []
    for group in dig(documents[0], "nodeGroups") or ():
        health = dig(group, "health")
        rows.append((str(dig(group, "name")), dig(health, "cloudProviderTarget") or 0, dig(health, "maxSize") or 0))
    return rows


def _members(group: _NodeGroup, cluster: Cluster) -> list[Node]:
    """Return the nodes that are named after the group, or after whose pool the group is named."""
    # GKE names a group "...-grp", and its nodes have other letters in place of "grp".
    name_prefix = group.name.removesuffix("grp")
    return [
        node
        for node in cluster.nodes.values()
        if node.name.startswith(name_prefix) or _is_named_after(group.name, pool_of(node.labels))
    ]


def _is_named_after(group_name: str, pool_name: str | None) -> bool:
    # Providers put the pool's name between a prefix and a suffix, as in eks-gpu-1a2b.
    return bool(pool_name) and f"-{pool_name}-" in f"-{group_name}-"
