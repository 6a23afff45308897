"""Tries one pod against the cluster, through the rules in kube-scheduler's order."""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from .cluster import Cluster
from .model import NewPod, Node, Pod, required_terms
from .rules.inter_pod_affinity import InterPodAffinity
from .rules.node_affinity import NamedNodes, NodeAffinity
from .rules.node_name import NodeName
from .rules.node_ports import NodePorts
from .rules.node_resources_fit import NodeResourcesFit
from .rules.node_unschedulable import NodeUnschedulable
from .rules.pod_topology_spread import PodTopologySpread
from .rules.rule import Rule
from .rules.taint_toleration import CORDON_KEY, TaintToleration
from .rules.volume_binding import VolumeBinding
from .rules.volume_restrictions import VolumeRestrictions
from .rules.volume_zone import VolumeZone

# These rules look at the node alone, so the cluster's pods need not be read to apply them.
_NODE_RULES = (NamedNodes, NodeUnschedulable, NodeName, TaintToleration, NodeAffinity)
_LATER_RULES = (
    NodePorts,
    NodeResourcesFit,
    VolumeRestrictions,
    VolumeBinding,
    VolumeZone,
    PodTopologySpread,
    InterPodAffinity,
)


class Diagnosis(NamedTuple):
    """The nodes that pass, the nodes that each rule refused, and the number of nodes for each reason."""

    feasible: list[Node]
    refused: dict[Rule, list[Node]]
    reasons: Counter[str]


def filter_by_node(pod: NewPod, cluster: Cluster) -> Diagnosis:
    """Apply the rules that look at the node alone. Pods with the same settings share the answer."""
    settings = [pod.spec.get(field) for field in ("nodeName", "nodeSelector", "tolerations")]
    key = repr((settings, required_terms(pod.spec, "nodeAffinity"), pod.bypasses_scheduler))
    if key not in cluster.node_diagnoses:
        cluster.node_diagnoses[key] = _diagnose(_applying_rules(_NODE_RULES, pod, cluster), cluster.nodes.values())
    return cluster.node_diagnoses[key]


class Scheduler:
    """All the rules, prepared for one pod.

    The rules keep counts of other pods. While a scheduler is in use, add and remove pods only through it.
    """

    def __init__(self, pod: NewPod, cluster: Cluster, only: list[Node] | None = None) -> None:
        """Try the pod on all nodes, or `only` on some, as for a DaemonSet, whose pods are made for certain nodes."""
        self.pod = pod
        self.cluster = cluster
        self._node_diagnosis = filter_by_node(pod, cluster)
        # The candidates have passed the rules that look at the node alone.
        self.candidates = self._node_diagnosis.feasible
        if only is not None:
            passing = set(self.candidates)
            self.candidates = [node for node in only if node in passing]
        self._later_rules = []
        if self.candidates:
            cluster.read_pods()
            self._later_rules = _applying_rules(_LATER_RULES, pod, cluster)

    def passes(self, node: Node) -> bool:
        """Return whether a node can take the pod now. The node must be one of `candidates`."""
        return not any(rule.reasons(node) for rule in self._later_rules)

    def diagnose(self, nodes: list[Node] | None = None) -> Diagnosis:
        """Return which of these nodes, or of all, can take the pod now, and why the others cannot."""
        if nodes is not None:
            return _diagnose([*_applying_rules(_NODE_RULES, self.pod, self.cluster), *self._later_rules], nodes)
        first, later = self._node_diagnosis, _diagnose(self._later_rules, self.candidates)
        return Diagnosis(later.feasible, {**first.refused, **later.refused}, first.reasons + later.reasons)

    def add(self, other: Pod) -> None:
        """Put a pod on its node, and have the rules count it."""
        self.cluster.add(other)
        for rule in self._later_rules:
            rule.count(other, 1)

    def remove(self, other: Pod) -> None:
        """Take a pod off its node, and have the rules stop counting it."""
        self.cluster.remove(other)
        for rule in self._later_rules:
            rule.count(other, -1)

    def place(self, count: int, nodes: list[Node] | None = None) -> list[Pod]:
        """Add up to `count` replicas to the cluster, and return them.

        Every round offers one replica to each of these candidates. By default those are all, the emptiest first.
        """
        if nodes is None:
            nodes = emptiest_first(self.candidates)
        placed: list[Pod] = []
        while True:
            placed_before_round = len(placed)
            for node in nodes:
                if self.passes(node):
                    replica = self.pod.bound_to(node)
                    if self.pod.unbound_claims:
                        for rule in self._later_rules:
                            rule.reserve(replica, node)
                    self.add(replica)
                    placed.append(replica)
                    if len(placed) == count:
                        return placed
            if len(placed) == placed_before_round:
                return placed
            if self.pod.is_daemon:
                nodes = nodes_not_hosting(nodes, placed)

    def rules_out_new_nodes(self) -> bool:
        """Return whether the pod is refused for a reason that one more node would not remove."""
        if not (self.pod.exclusive_claims or self.pod.unbound_claims or required_terms(self.pod.spec, "podAffinity")):
            return False
        self.cluster.read_pods()
        rules = _applying_rules((VolumeRestrictions, VolumeBinding, InterPodAffinity), self.pod, self.cluster)
        return any(rule.rules_out_new_nodes() for rule in rules)

    @cached_property
    def all_rules(self) -> list[Rule]:
        """Every rule that could refuse a node, in order, even if no node passes the first ones."""
        self.cluster.read_pods()
        later_rules = self._later_rules or _applying_rules(_LATER_RULES, self.pod, self.cluster)
        return [*_applying_rules(_NODE_RULES, self.pod, self.cluster), *later_rules]

    def refusing_rules(self, nodes: Iterable[Node]) -> dict[tuple[Rule, ...], list[Node]]:
        """Return the refused nodes, grouped by all the rules that refuse them and not only by the first."""
        groups = defaultdict(list)
        for node in nodes:
            rules = [rule for rule in self.all_rules if rule.reasons(node)]
            if any(isinstance(rule, NodeUnschedulable) for rule in rules):
                # A cordon brings a taint with it, and takes it away again.
                uncordoned = copy.copy(node)
                uncordoned.taints = tuple(taint for taint in node.taints if taint.key != CORDON_KEY)
                rules = [rule for rule in rules if not isinstance(rule, TaintToleration) or rule.reasons(uncordoned)]
            if rules:
                groups[tuple(rules)].append(node)
        return groups


def nodes_not_hosting(nodes: list[Node], pods: Iterable[Pod]) -> list[Node]:
    """Return the nodes that none of these pods is on."""
    hosts = {pod.node_name for pod in pods}
    return [node for node in nodes if node.name not in hosts]


def emptiness(node: Node) -> float:
    """Return the free share of a node's CPU plus that of its memory: 0 for a full node, and 2 for an empty one."""
    free, size = node.free, node.allocatable
    return free.get("cpu", 0) / (size.get("cpu") or 1) + free.get("memory", 0) / (size.get("memory") or 1)


def emptiest_first(nodes: list[Node]) -> list[Node]:
    """Return the nodes in the order that the scheduler's default scoring prefers."""
    return sorted(nodes, key=emptiness, reverse=True)


def _applying_rules(rule_classes: Iterable[type[Rule]], pod: NewPod, cluster: Cluster) -> list[Rule]:
    """Prepare the rules for the pod, and return those that could refuse a node."""
    rules = (rule_class(pod, cluster) for rule_class in rule_classes)
    return [rule for rule in rules if rule.applies]


def _diagnose(rules: list[Rule], nodes: Iterable[Node]) -> Diagnosis:
    """Apply the rules in order. As in kube-scheduler, a node reports only the first rule that it fails."""
    remaining = list(nodes)
    refused = {}
    reason_counts: Counter[str] = Counter()
    for rule in rules:
        reasons_by_node = list(map(rule.reasons, remaining))
        if any(reasons_by_node):
            reason_counts.update(reason for reasons in reasons_by_node for reason in reasons)
            refused[rule] = [node for node, reasons in zip(remaining, reasons_by_node) if reasons]
            remaining = [node for node, reasons in zip(remaining, reasons_by_node) if not reasons]
    return Diagnosis(remaining, refused, reason_counts)
