"""The node pool that a node's labels name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

# The first of these labels that a node has names its pool. The labels that people choose come before the providers'
# labels, because people select nodes by them.
_POOL_KEYS = (
    "pool",
    "nodepool",
    "node-pool",
    "nodegroup",
    "node-group",
    "karpenter.sh/nodepool",
    "karpenter.sh/provisioner-name",
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "kubernetes.azure.com/agentpool",
    "agentpool",
    "kops.k8s.io/instancegroup",
    "doks.digitalocean.com/node-pool",
    "lke.linode.com/pool-id",
    "k8s.scaleway.com/pool-name",
    "worker.gardener.cloud/pool",
    "hypershift.openshift.io/nodePool",
    "ibm-cloud.kubernetes.io/worker-pool-name",
)
_MOST_NAMED_NODES = 3
NO_POOL = "no pool"


def pool_of(labels: Mapping[str, str]) -> str | None:
    """Return the name of the pool of a node with these labels, or None."""
    return next((labels[key] for key in _POOL_KEYS if labels.get(key)), None)


def describe_by_pool(labels_by_node: Mapping[str, Mapping[str, str]]) -> str:
    """Return a short text that counts the nodes in every pool, such as "5 in general, 2 in spot".

    If there are only a few nodes, the text names them too.
    """
    if not labels_by_node:
        return ""
    node_names = sorted(labels_by_node)
    names_text = ", ".join(node_names) if len(node_names) <= _MOST_NAMED_NODES else ""
    counts = Counter(pool_of(labels_by_node[name]) for name in node_names)
    if not any(counts.keys()):
        return names_text or f"{len(node_names)} nodes"
    pools_text = ", ".join(f"{count} in {pool or NO_POOL}" for pool, count in counts.most_common())
    return f"{pools_text} ({names_text})" if names_text else pools_text
