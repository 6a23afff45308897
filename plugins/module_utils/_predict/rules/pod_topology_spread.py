"""Topology spread constraints that say DoNotSchedule."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..._schema.selectors import selector_matches
from ..cluster import Cluster
from ..model import NewPod, Node, Pod
from .node_affinity import NodeAffinity, missing_label
from .rule import Reasons, Rule
from .taint_toleration import TaintToleration

_SKEW = "node(s) didn't match pod topology spread constraints"


class PodTopologySpread(Rule):
    def prepare(self) -> bool:
        constraints = self.pod.spec.get("topologySpreadConstraints", ())
        hard = [each for each in constraints if each["whenUnsatisfiable"] == "DoNotSchedule"]
        if not hard or self.pod.bypasses_scheduler:
            return False
        keys = {each["topologyKey"] for each in hard}
        labelled = [node for node in self.cluster.nodes.values() if keys <= node.labels.keys()]
        self._spreads = [_Spread(each, labelled, self.pod, self.cluster) for each in hard]
        return True

    def count(self, other: Pod, change: int) -> None:
        if other.namespace == self.pod.namespace:
            for spread in self._spreads:
                spread.count(other, change)

    def reasons(self, node: Node) -> Reasons:
        for spread in self._spreads:
            if spread.key not in node.labels:
                return (f"{_SKEW} (missing required label)",)
            if spread.skew(node) > spread.max_skew:
                return (_SKEW,)
        return ()

    def fix(self, nodes: list[Node]) -> str:
        labels = [node.labels for node in self.cluster.nodes.values()]
        for spread in self._spreads:
            skews = [spread.skew(node) for node in nodes if spread.key in node.labels]
            if too_high := [skew for skew in skews if skew > spread.max_skew]:
                return (
                    f"the spread over {spread.key} would have a skew of {min(too_high)}, and maxSkew is "
                    f"{spread.max_skew}; raise it, or use whenUnsatisfiable: ScheduleAnyway"
                )
        key = next(spread.key for spread in self._spreads if spread.key not in nodes[0].labels)
        if any(key in each for each in labels):
            return f"the pods spread over {key}; give {nodes[0].name} that label"
        return f"the pods spread over {key}, which no node has; {missing_label(key, labels)}"


class _Spread:
    """One constraint, with the number of pods that it selects in each domain."""

    def __init__(self, constraint: dict[str, Any], nodes: list[Node], pod: NewPod, cluster: Cluster) -> None:
        self.key: str = constraint["topologyKey"]
        self.max_skew: int = constraint["maxSkew"]
        selector = constraint.get("labelSelector")
        self._itself = int(selector is not None and selector_matches(selector, pod.labels))
        # Here, unlike anywhere else, an empty selector counts no pods.
        self._selector = selector if selector and any(selector.values()) else None
        honours_affinity = constraint.get("nodeAffinityPolicy", "Honor") == "Honor"
        # A DaemonSet's pod is tied to its node by affinity, so that node is the only domain.
        self._node_alone = honours_affinity and pod.is_daemon
        if honours_affinity and (affinity := NodeAffinity(pod, cluster)).applies:
            nodes = list(filter(affinity.matches, nodes))
        if constraint.get("nodeTaintsPolicy") == "Honor":
            taints = TaintToleration(pod, cluster)
            nodes = [node for node in nodes if not taints.untolerated(node)]
        self._domains = {node.name: node.name if self._node_alone else node.labels[self.key] for node in nodes}
        self._counts = dict.fromkeys(self._domains.values(), 0)
        for other in cluster.select(self._selector, [pod.namespace]) if self._selector else ():
            if other.node_name in self._domains and not other.terminating:
                self._counts[self._domains[other.node_name]] += 1
        self._too_few_domains = (1 if self._node_alone else len(self._counts)) < constraint.get("minDomains", 1)
        # How many domains have each count, so that the lowest is found without visiting them all.
        self._histogram = Counter(self._counts.values())
        self._lowest = min(self._histogram, default=0)

    def count(self, other: Pod, change: int) -> None:
        domain = self._domains.get(other.node_name)
        # When it looks for pods to preempt, the scheduler also takes off a terminating pod that it never counted.
        if domain is None or not self._selector:
            return
        if selector_matches(self._selector, other.labels):
            self._histogram[self._counts[domain]] -= 1
            self._counts[domain] += change
            self._histogram[self._counts[domain]] += 1
            if self._counts[domain] < self._lowest or not self._histogram[self._lowest]:
                self._lowest = self._counts[domain]

    def skew(self, node: Node) -> int:
        count = self._counts.get(node.name if self._node_alone else node.labels[self.key], 0)
        lowest = 0 if self._too_few_domains else count if self._node_alone else self._lowest
        return count + self._itself - lowest
