"""Topology spread constraints that say DoNotSchedule."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..._schema.selectors import selector_matches
from ..._wording import abridged
from ..cluster import Cluster
from ..model import NewPod, Node, Pod, hard_spread_constraints
from .node_affinity import NodeAffinity, hint_for_missing_label
from .rule import Reasons, Rule
from .taint_toleration import TaintToleration

_REASON = "node(s) didn't match pod topology spread constraints"


class PodTopologySpread(Rule):
    """Refuses a node that lacks a constraint's label, or on which the pod would make the skew too large."""

    def prepare(self) -> bool:
        """Count the selected pods in the domains of every constraint."""
        constraints = hard_spread_constraints(self.pod.spec)
        if not constraints or self.pod.bypasses_scheduler:
            return False
        labelled_nodes = _labelled_nodes(self.pod, self.cluster)
        self._spreads = [_Spread(constraint, labelled_nodes, self.pod, self.cluster) for constraint in constraints]
        return True

    def count(self, other: Pod, change: int) -> None:
        """Update the counts for a pod that arrives or leaves. Only pods of the same namespace count."""
        if other.namespace == self.pod.namespace:
            for spread in self._spreads:
                spread.count(other, change)

    def reasons(self, node: Node) -> Reasons:
        """Return the reason for the first constraint that the node breaks."""
        for spread in self._spreads:
            if spread.key not in node.labels:
                return (f"{_REASON} (missing required label)",)
            if spread.skew(node) > spread.max_skew:
                return (_REASON,)
        return ()

    def fix(self, nodes: list[Node]) -> str:
        """Name the skew that is too large, or else the label that the first node lacks."""
        for spread in self._spreads:
            skews = [spread.skew(node) for node in nodes if spread.key in node.labels]
            if excessive_skews := [skew for skew in skews if skew > spread.max_skew]:
                fix = "raise it, or use whenUnsatisfiable: ScheduleAnyway"
                if closed_domains := self._closed_domains_in_the_way(spread, nodes):
                    fix = (
                        f"it still counts {abridged(closed_domains, 3)} despite a cordon or a taint, so give the "
                        "constraint `nodeTaintsPolicy: Honor`"
                    )
                return (
                    f"the spread over {spread.key} would have a skew of {min(excessive_skews)}, and maxSkew is "
                    f"{spread.max_skew}; {fix}"
                )
        key = next(spread.key for spread in self._spreads if spread.key not in nodes[0].labels)
        node_labels = [node.labels for node in self.cluster.nodes.values()]
        if any(key in labels for labels in node_labels):
            return f"the pods spread over {key}; give {nodes[0].name} that label"
        return f"the pods spread over {key}, which no node has; {hint_for_missing_label(key, node_labels)}"

    def _closed_domains_in_the_way(self, spread: _Spread, nodes: list[Node]) -> list[str]:
        """Return the domains that only have nodes with untolerated taints, if ignoring those opens one of `nodes`."""
        constraint = {**spread.constraint, "nodeTaintsPolicy": "Honor"}
        honouring = _Spread(constraint, _labelled_nodes(self.pod, self.cluster), self.pod, self.cluster)
        if not any(spread.key in node.labels and honouring.skew(node) <= spread.max_skew for node in nodes):
            return []
        return sorted(spread.domains - honouring.domains)


class _Spread:
    """One constraint, with the number of pods that it selects in every domain."""

    def __init__(self, constraint: dict[str, Any], nodes: list[Node], pod: NewPod, cluster: Cluster) -> None:
        self.constraint = constraint
        self.key: str = constraint["topologyKey"]
        self.max_skew: int = constraint["maxSkew"]
        selector = constraint.get("labelSelector")
        selects_own_pod = selector is not None and selector_matches(selector, pod.labels)
        self._added_by_own_pod = 1 if selects_own_pod else 0
        # In a spread constraint, unlike anywhere else, an empty selector counts no pods.
        self._selector = selector if selector and any(selector.values()) else None
        # A DaemonSet's pod is tied to its node by node affinity, so that node is the only domain which the pod sees.
        self._sees_only_own_node = pod.is_daemon and _honours_node_affinity(constraint)

        self._domains_by_node = {
            node.name: node.name if self._sees_only_own_node else node.labels[self.key]
            for node in _eligible_nodes(constraint, nodes, pod, cluster)
        }
        self._pod_counts = dict.fromkeys(self._domains_by_node.values(), 0)
        if self._selector:
            for other in cluster.select(self._selector, [pod.namespace]):
                if other.node_name in self._domains_by_node and not other.terminating:
                    self._pod_counts[self._domains_by_node[other.node_name]] += 1
        domain_count = 1 if self._sees_only_own_node else len(self._pod_counts)
        self._has_too_few_domains = domain_count < constraint.get("minDomains", 1)
        # Knowing how many domains hold each number of pods, `count` finds the lowest without visiting every domain.
        self._histogram = Counter(self._pod_counts.values())
        self._lowest_count = min(self._histogram, default=0)

    @property
    def domains(self) -> set[str]:
        """The values of the constraint's label that count as domains."""
        return set(self._pod_counts)

    def count(self, other: Pod, change: int) -> None:
        """Update the count of the other pod's domain, if the constraint selects that pod."""
        # A terminating pod is not passed over here. When the scheduler looks for pods to preempt, it too subtracts a
        # terminating pod that it never counted.
        domain = self._domains_by_node.get(other.node_name)
        if domain is None or not self._selector or not selector_matches(self._selector, other.labels):
            return
        old_count = self._pod_counts[domain]
        new_count = self._pod_counts[domain] = old_count + change
        self._histogram[old_count] -= 1
        self._histogram[new_count] += 1
        if new_count < self._lowest_count or not self._histogram[self._lowest_count]:
            self._lowest_count = new_count

    def skew(self, node: Node) -> int:
        """Return by how many pods the node's domain would exceed the emptiest domain, with the new pod in it."""
        count = self._pod_counts.get(node.name if self._sees_only_own_node else node.labels[self.key], 0)
        if self._has_too_few_domains:
            lowest_count = 0
        elif self._sees_only_own_node:
            lowest_count = count
        else:
            lowest_count = self._lowest_count
        return count + self._added_by_own_pod - lowest_count


def counted_pods_by_domain(constraint: dict[str, Any], pod: NewPod, cluster: Cluster) -> dict[str, list[Pod]]:
    """Return every domain of one of a pod's hard constraints, with the pods that the constraint counts there."""
    nodes = _eligible_nodes(constraint, _labelled_nodes(pod, cluster), pod, cluster)
    domains_by_node = {node.name: node.labels[constraint["topologyKey"]] for node in nodes}
    pods_by_domain: dict[str, list[Pod]] = {domain: [] for domain in domains_by_node.values()}
    selector = constraint.get("labelSelector") or {}
    for other in cluster.select(selector, [pod.namespace]) if any(selector.values()) else ():
        if other.node_name in domains_by_node and not other.terminating:
            pods_by_domain[domains_by_node[other.node_name]].append(other)
    return pods_by_domain


def _labelled_nodes(pod: NewPod, cluster: Cluster) -> list[Node]:
    """Return the nodes that have the labels of all the pod's hard constraints."""
    keys = {constraint["topologyKey"] for constraint in hard_spread_constraints(pod.spec)}
    return [node for node in cluster.nodes.values() if keys <= node.labels.keys()]


def _honours_node_affinity(constraint: dict[str, Any]) -> bool:
    return constraint.get("nodeAffinityPolicy", "Honor") == "Honor"


def _eligible_nodes(constraint: dict[str, Any], nodes: list[Node], pod: NewPod, cluster: Cluster) -> list[Node]:
    """Return the nodes that form the constraint's domains, as its two node policies say."""
    if _honours_node_affinity(constraint):
        affinity = NodeAffinity(pod, cluster)
        if affinity.applies:
            nodes = list(filter(affinity.matches, nodes))
    if constraint.get("nodeTaintsPolicy") == "Honor":
        taint_rule = TaintToleration(pod, cluster)
        nodes = [node for node in nodes if not taint_rule.untolerated(node)]
    return nodes
