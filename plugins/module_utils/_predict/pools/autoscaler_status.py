"""The node groups in cluster-autoscaler's status. It gives their sizes, but no labels and no taints."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..._cluster.errors import tolerating
from ..._errors import PodspecError
from ..._objects.kinds import dig
from ..._yaml import load_documents
from ..cluster import Cluster
from ..model import Node
from ..pool_labels import pool_of
from .pool import AUTOSCALER_CUTOFF, Pool, like

# Before 1.30 the status is free text.
_OLD_FORM = re.compile(r"Name: +(\S+)\n.*?cloudProviderTarget=([0-9]+) \(minSize=[0-9]+, maxSize=([0-9]+)\)")


class _Group(NamedTuple):
    name: str
    size: int
    most: int


def status_pools(cluster: Cluster, described: Collection[str]) -> Iterator[Pool]:
    """Leaves out the groups that are named after a pool which is `described` elsewhere."""
    config_map = None
    with tolerating(403):
        config_map = cluster.reader.get("ConfigMap", "kube-system", "cluster-autoscaler-status")
    groups = _groups(dig(config_map, "data", "status") or "") if config_map else []
    members = {each.name: [node for node in cluster.nodes.values() if _is_member(node, each.name)] for each in groups}
    claimed = {node for nodes in members.values() for node in nodes}
    strays = [node for node in cluster.nodes.values() if node not in claimed]
    for group in groups:
        if group.size >= group.most or any(_is_named_after(group.name, name) for name in described):
            continue
        if group.size and (nodes := members[group.name] or strays):
            yield from (like(node, group.name) for node in nodes)
        else:
            yield Pool(group.name, open_keys=("*",), lowest_priority=AUTOSCALER_CUTOFF)


def _groups(status: str) -> list[_Group]:
    found = _OLD_FORM.findall(status)
    try:
        documents = [] if found else load_documents(status)
    except PodspecError:
        documents = []
    for group in (dig(documents[0], "nodeGroups") or ()) if documents else ():
        sizes = (dig(group, "health", key) or 0 for key in ("cloudProviderTarget", "maxSize"))
        found.append((str(dig(group, "name")), *sizes))
    # On GCE a group's name is a URL.
    return [_Group(name.rpartition("/")[2], int(size), int(most)) for name, size, most in found]


def _is_member(node: Node, group: str) -> bool:
    return node.name.startswith(group.removesuffix("grp")) or _is_named_after(group, pool_of(node.labels))


def _is_named_after(group: str, pool: str | None) -> bool:
    """Providers put the pool's name between a prefix and a suffix, as in eks-gpu-1a2b."""
    return bool(pool) and f"-{pool}-" in f"-{group}-"
