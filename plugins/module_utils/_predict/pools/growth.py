"""Which of a cluster's pools may add a node for a pod."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from ..._schema.selectors import Requirement, as_requirements, requirement_matches, requirement_text
from ..._wording import nearest
from ..cluster import Cluster
from ..model import NewPod, node_selector_terms
from .autoscaler_status import status_pools
from .karpenter import karpenter_pools
from .machines import machine_pools
from .platforms import FARGATE, is_for_fargate, platform_pools
from .pool import Pool


class Pools:
    """The pools that can grow. They are read only when a pod needs one, since most pods fit today's nodes."""

    def __init__(self, cluster: Cluster, declared: Sequence[Pool] = ()) -> None:
        self._cluster = cluster
        self._declared = declared
        self._matches_by_pod: dict[NewPod, list[Pool]] = {}

    @cached_property
    def all(self) -> list[Pool]:
        """Every pool, from all sources. A name occurs several times if the pool's nodes differ."""
        cluster = self._cluster
        described = [*self._declared, *karpenter_pools(cluster), *machine_pools(cluster)]
        return [*described, *status_pools(cluster, {pool.name for pool in described}), *platform_pools(cluster)]

    def matching(self, pod: NewPod) -> list[Pool]:
        """Return the pools whose new nodes could take the pod, with no name twice."""
        if pod not in self._matches_by_pod:
            pools_by_name = {pool.name: pool for pool in self._find_matching(pod)}
            self._matches_by_pod[pod] = list(pools_by_name.values())
        return self._matches_by_pod[pod]

    def fixes(self, pod: NewPod) -> list[str]:
        """Return at most one change that would let a pool take a pod which no pool matches."""
        for pool in self.all:
            obstacle = pool.obstacle(pod)
            if obstacle and pool.has_labels_for(pod):
                return [obstacle]
        requirements = as_requirements(pod.spec.get("nodeSelector") or {})
        for term in node_selector_terms(pod.spec):
            requirements += term.get("matchExpressions", ())
        for requirement in requirements:
            if hint := self.spelling_hint(requirement):
                return [hint]
        return []

    def spelling_hint(self, requirement: Requirement) -> str:
        """Return a "did you mean" for a label that nothing has, if the nearest spelling is a pool's and no node's."""
        key, nodes = requirement["key"], self._cluster.nodes.values()
        if requirement["operator"] != "In" or any(requirement_matches(requirement, node.labels) for node in nodes):
            return ""
        fault = f"no node or pool has {requirement_text(requirement)}"
        node_values = {node.labels[key] for node in nodes if key in node.labels}
        pool_names_by_value = {value: pool.name for pool in self.all for value in pool.label_values(key)}
        if not node_values and not pool_names_by_value:
            pool_names_by_key = {stated["key"]: pool.name for pool in self.all for stated in pool.requirements}
            guess = nearest(key, pool_names_by_key, cutoff=0.8)
            return f"{fault}; did you mean the label {guess} (pool {pool_names_by_key[guess]})?" if guess else ""
        wanted_values = requirement.get("values", ())
        if any(value in pool_names_by_value for value in wanted_values):
            return ""
        for value in wanted_values:
            guess = nearest(value, [*node_values, *pool_names_by_value])
            if guess in pool_names_by_value and guess not in node_values:
                return f"{fault}; did you mean {guess} (pool {pool_names_by_value[guess]})?"
        return ""

    def _find_matching(self, pod: NewPod) -> list[Pool]:
        if pod.node_name:
            return []
        if not pod.is_daemon and is_for_fargate(pod, self._cluster):
            return [FARGATE]
        return [pool for pool in self.all if not pool.obstacle(pod) and pool.has_labels_for(pod)]
