"""`without_nodes`: which nodes are to go, and which pools go with them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ...._errors import Warn
from ...._layers.where import Where
from ...._predict.cluster import Cluster
from ...._predict.model import Node
from ...._predict.pools.growth import Pools
from ...._predict.pools.pool import Pool
from ...._predict.rules.node_affinity import explain_unmet_requirement
from ...._schema.selectors import requirement_matches, requirements_of
from ...._selection.label_selector import read_label_selector
from ...._selection.selector import read_names
from ...._wording import suggestion

_OPERATOR = re.compile(r"[=!(<>:]")


class RemovedNodes(NamedTuple):
    names: set[str]
    requirements: Sequence[dict[str, Any]] = ()  # If they were picked by label.


def read_removed_nodes(value: Any, where: Where, nodes: Mapping[str, Node], warn: Warn) -> RemovedNodes:
    """A word by itself is a node's name, or else the key of a label."""
    labels = [node.labels for node in nodes.values()]
    if not any(
        isinstance(each, dict) or _OPERATOR.search(str(each))
        for each in (value if isinstance(value, list) else [value])
    ):
        names = [name.removeprefix("node/") for name in read_names(value, where, warn)]
        missing = [name for name in names if name not in nodes]
        if not missing:
            return RemovedNodes(set(names))
        if not all(any(name in each for each in labels) for name in names):
            raise where.error(f"there is no node {missing[0][:80]!r}; {suggestion(missing[0], nodes)}")
    selector = read_label_selector(value, where, warn, may_compare=True)
    requirements = requirements_of(selector)
    found = {
        name for name, node in nodes.items() if all(requirement_matches(each, node.labels) for each in requirements)
    }
    if not found:
        unheld = (
            explain_unmet_requirement(each, labels)
            for each in requirements
            if not any(requirement_matches(each, one) for one in labels)
        )
        raise where.error(next(unheld, "no node has all of these labels; check the selector"))
    return RemovedNodes(found, requirements)


class RemainingPools(Pools):
    """A pool that the selector means is being retired, so it adds no node."""

    def __init__(self, cluster: Cluster, declared: Sequence[Pool], removed: RemovedNodes) -> None:
        super().__init__(cluster, declared)
        self._every, self._requirements = Pools(cluster, declared), removed.requirements

    @cached_property
    def all(self) -> list[Pool]:
        return [pool for pool in self._every.all if not self._is_removed(pool)]

    def _is_removed(self, pool: Pool) -> bool:
        values = [(each, list(pool.label_values(each["key"]))) for each in self._requirements]
        return bool(values) and all(
            own and all(requirement_matches(each, {each["key"]: one}) for one in own) for each, own in values
        )
