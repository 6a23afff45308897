"""The node pool that a node's labels name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

# The first that a node has counts. A label that people chose comes first, since it is the one that they select by.
_POOL_KEYS = (
    *("pool", "nodepool", "node-pool", "nodegroup", "node-group"),
    *("karpenter.sh/nodepool", "karpenter.sh/provisioner-name", "cloud.google.com/gke-nodepool"),
    *("eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "kubernetes.azure.com/agentpool", "agentpool"),
    *("kops.k8s.io/instancegroup", "doks.digitalocean.com/node-pool", "lke.linode.com/pool-id"),
    *("k8s.scaleway.com/pool-name", "worker.gardener.cloud/pool", "hypershift.openshift.io/nodePool"),
    "ibm-cloud.kubernetes.io/worker-pool-name",
)
_MOST_NAMED = 3


def pool_of(labels: Mapping[str, str]) -> str | None:
    return next((labels[key] for key in _POOL_KEYS if labels.get(key)), None)


def describe_by_pool(nodes: Mapping[str, Mapping[str, str]]) -> str:
    """Nodes, given as labels by name, in words that leave out no pool: "5 in general, 2 in spot"."""
    names = ", ".join(sorted(nodes)) if len(nodes) <= _MOST_NAMED else ""
    counts = Counter(pool_of(nodes[name]) for name in sorted(nodes))
    if counts.keys() <= {None}:
        return names or (f"{len(nodes)} nodes" if nodes else "")
    pools = ", ".join(f"{count} in {pool or 'no pool'}" for pool, count in counts.most_common())
    return f"{pools} ({names})" if names else pools
