"""The nodes that are to go, and the pools that go with them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..._errors import Warn
from ..._layers.where import Where
from ..._schema.selectors import requirement_matches, requirements_of
from ..._selection.label_selector import read_label_selector
from ..._selection.selector import read_names
from ..._wording import suggestion
from ..cluster import Cluster
from ..model import Node
from ..pools.growth import Pools
from ..pools.pool import Pool
from ..rules.node_affinity import explain_unmet_requirement

_SELECTOR_OPERATOR = re.compile(r"[=!(<>:]")


class RemovedNodes(NamedTuple):
    """The nodes that are to go."""

    names: set[str]
    # The requirements of the label selector that chose the nodes. There are none if the nodes were named.
    requirements: Sequence[dict[str, Any]] = ()


def read_removed_nodes(value: Any, where: Where, nodes: Mapping[str, Node], warn: Warn) -> RemovedNodes:
    """Return the nodes that names or a label selector mean. A bare word is a node's name, or else a label's key."""
    if not nodes:
        raise where.error("the cluster has no nodes, or this account may not list them; grant it that right")
    if _has_only_bare_words(value):
        words = [word.removeprefix("node/") for word in read_names(value, where, warn)]
        if not words:
            raise where.error("it names no node; give names, or a selector such as pool=old")
        unknown_names = [word for word in words if word not in nodes]
        if not unknown_names:
            return RemovedNodes(set(words))
        label_keys = {key for node in nodes.values() for key in node.labels}
        if not label_keys.issuperset(words):
            raise where.error(f"there is no node {unknown_names[0][:80]!r}; {suggestion(unknown_names[0], nodes)}")
    requirements = requirements_of(read_label_selector(value, where, warn, may_compare=True))
    names = {name for name, node in nodes.items() if _meets_all(requirements, node)}
    if not names:
        raise where.error(_why_no_node_matches(requirements, nodes))
    return RemovedNodes(names, requirements)


def batches_of(node_names: Iterable[str], serial: int) -> list[list[str]]:
    """Return the nodes in the batches in which a drain empties them."""
    names = sorted(node_names)
    return [names[start : start + serial] for start in range(0, len(names), serial)]


class RemainingPools(Pools):
    """The pools that can still grow. A pool that the selector of the removed nodes matches is being retired."""

    def __init__(self, cluster: Cluster, declared: Sequence[Pool], removed: RemovedNodes) -> None:
        super().__init__(cluster, declared)
        self._with_retired = Pools(cluster, declared)
        self._requirements = removed.requirements

    @cached_property
    def all(self) -> list[Pool]:
        """Every pool that is not being retired."""
        return [pool for pool in self._with_retired.all if not self._is_retired(pool)]

    def _is_retired(self, pool: Pool) -> bool:
        """Return whether the selector would match every node that the pool could add."""
        if not self._requirements:
            return False
        return all(_always_meets(requirement, pool) for requirement in self._requirements)


def _has_only_bare_words(value: Any) -> bool:
    entries = value if isinstance(value, list) else [value]
    return not any(isinstance(entry, dict) or _SELECTOR_OPERATOR.search(str(entry)) for entry in entries)


def _meets_all(requirements: Sequence[dict[str, Any]], node: Node) -> bool:
    return all(requirement_matches(requirement, node.labels) for requirement in requirements)


def _always_meets(requirement: dict[str, Any], pool: Pool) -> bool:
    key = requirement["key"]
    values = pool.label_values(key)
    return bool(values) and all(requirement_matches(requirement, {key: value}) for value in values)


def _why_no_node_matches(requirements: Sequence[dict[str, Any]], nodes: Mapping[str, Node]) -> str:
    node_labels = [node.labels for node in nodes.values()]
    for requirement in requirements:
        if not any(requirement_matches(requirement, labels) for labels in node_labels):
            return explain_unmet_requirement(requirement, node_labels)
    return "no node has all of these labels; check the selector"
