"""Which of a cluster's pools may add a node for a pod."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from ..._schema.selectors import Requirement, requirement_matches, requirement_text
from ..._wording import nearest
from ..cluster import Cluster
from ..model import NewPod
from ..workload import Workload
from .autoscaler_status import status_pools
from .daemons import Daemons
from .karpenter import karpenter_pools
from .machines import machine_pools
from .platforms import FARGATE, is_for_fargate, platform_pools
from .pool import Pool


class Pools:
    """The pools that can grow. They are read only when a pod needs one, since most pods fit today's nodes."""

    def __init__(self, cluster: Cluster, declared: Sequence[Pool] = (), judged: Sequence[Workload] = ()) -> None:
        self._cluster = cluster
        self._declared = declared
        self._daemons = Daemons(cluster, judged)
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

    def obstacle(self, pool: Pool, pod: NewPod) -> str:
        """Say what keeps the pod off a new node that has its labels, apart from taints. It is empty if nothing does."""
        # The DaemonSets are read only where they could tip the balance.
        if (obstacle := pool.obstacle(pod, {})) or pod.is_daemon or not pool.allocatable:
            return obstacle
        return pool.obstacle(pod, self._daemons.requests_on(pool, pod))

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
        open_pools = [pool for pool in self.all if not pool.untolerated(pod) and pool.has_labels_for(pod)]
        return [pool for pool in open_pools if not self.obstacle(pool, pod)]
