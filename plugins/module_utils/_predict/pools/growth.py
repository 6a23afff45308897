"""Which of a cluster's pools may add a node for a pod."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from ..._schema.selectors import Requirement, as_requirements, requirement_matches, requirement_text
from ..._wording import nearest
from ..cluster import Cluster
from ..model import NewPod, required_terms
from .autoscaler_status import status_pools
from .karpenter import karpenter_pools
from .machines import machine_pools
from .platforms import FARGATE, is_for_fargate, platform_pools
from .pool import Pool


class Pools:
    """They are read when a pod first needs one, since most pods fit the nodes that are there."""

    def __init__(self, cluster: Cluster, declared: Sequence[Pool] = ()) -> None:
        self._cluster = cluster
        self._declared = declared
        self._matches: dict[NewPod, list[Pool]] = {}

    @cached_property
    def all(self) -> list[Pool]:
        cluster = self._cluster
        described = [*self._declared, *karpenter_pools(cluster), *machine_pools(cluster)]
        return [*described, *status_pools(cluster, {pool.name for pool in described}), *platform_pools(cluster)]

    def matching(self, pod: NewPod) -> list[Pool]:
        if pod not in self._matches:
            if pod.node_name:
                found = []
            elif not pod.is_daemon and is_for_fargate(pod, self._cluster):
                found = [FARGATE]
            else:
                found = [pool for pool in self.all if not pool.obstacle(pod) and pool.has_labels_for(pod)]
            self._matches[pod] = list({pool.name: pool for pool in found}.values())
        return self._matches[pod]

    def fixes(self, pod: NewPod) -> list[str]:
        """What would let a pool take a pod that none matches."""
        obstacles = [fix for pool in self.all if (fix := pool.obstacle(pod)) and pool.has_labels_for(pod)]
        terms = (required_terms(pod.spec, "nodeAffinity") or {}).get("nodeSelectorTerms", ())
        wishes = as_requirements(pod.spec.get("nodeSelector") or {})
        wishes += [each for term in terms for each in term.get("matchExpressions", ())]
        return obstacles[:1] or [fix for wish in wishes for fix in self.respellings(wish)][:1]

    def respellings(self, wish: Requirement) -> Iterator[str]:
        """For a label that nothing has: the nearest spelling, if it is a pool's and no node's."""
        key, nodes = wish["key"], self._cluster.nodes.values()
        if wish["operator"] != "In" or any(requirement_matches(wish, node.labels) for node in nodes):
            return
        fault = f"no node or pool has {requirement_text(wish)}"
        on_nodes = {node.labels[key] for node in nodes if key in node.labels}
        in_pools = {value: pool.name for pool in self.all for value in pool.label_values(key)}
        if not (on_nodes or in_pools):
            keys = {each["key"]: pool.name for pool in self.all for each in pool.requirements}
            if guess := nearest(key, keys, cutoff=0.8):
                yield f"{fault}; did you mean the label {guess} (pool {keys[guess]})?"
        elif in_pools.keys().isdisjoint(wish.get("values", ())):
            for value in wish.get("values", ()):
                guess = nearest(value, [*on_nodes, *in_pools])
                if guess in in_pools and guess not in on_nodes:
                    yield f"{fault}; did you mean {guess} (pool {in_pools[guess]})?"
