"""Tries one pod against the cluster, through the rules in kube-scheduler's order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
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
from .rules.taint_toleration import TaintToleration
from .rules.volume_binding import VolumeBinding
from .rules.volume_restrictions import VolumeRestrictions
from .rules.volume_zone import VolumeZone

# These look at the node alone, so no pod needs to be read to apply them.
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
    """The nodes that pass, those that each rule refused, and the number of nodes for each reason."""

    feasible: list[Node]
    refused: dict[Rule, list[Node]]
    reasons: Counter[str]


def filter_by_node(pod: NewPod, cluster: Cluster) -> Diagnosis:
    """Applies the rules about nodes alone. Workloads with the same settings share the answer."""
    settings = [pod.spec.get(key) for key in ("nodeName", "nodeSelector", "tolerations")]
    key = repr((settings, required_terms(pod.spec, "nodeAffinity"), pod.bypasses_scheduler))
    if key not in cluster.node_verdicts:
        cluster.node_verdicts[key] = _diagnose(_prepared(_NODE_RULES, pod, cluster), cluster.nodes.values())
    return cluster.node_verdicts[key]


class Scheduler:
    """The rules, prepared for one pod. They keep counts, so add and remove pods only through this object."""

    def __init__(self, pod: NewPod, cluster: Cluster, only: list[Node] | None = None) -> None:
        """A DaemonSet's pods are made for certain nodes, and are tried on those `only`."""
        self.pod = pod
        self.cluster = cluster
        self._by_node = filter_by_node(pod, cluster)
        self.candidates = self._by_node.feasible
        if only is not None:
            passing = set(self.candidates)
            self.candidates = [node for node in only if node in passing]
        self._rules = []
        if self.candidates:
            cluster.read_pods()
            self._rules = _prepared(_LATER_RULES, pod, cluster)

    def passes(self, node: Node) -> bool:
        """Whether a node, which must be one of `candidates`, can take the pod now."""
        return not any(rule.reasons(node) for rule in self._rules)

    def diagnose(self, nodes: list[Node] | None = None) -> Diagnosis:
        """Tries these nodes, or all."""
        if nodes is not None:
            return _diagnose([*_prepared(_NODE_RULES, self.pod, self.cluster), *self._rules], nodes)
        first, later = self._by_node, _diagnose(self._rules, self.candidates)
        return Diagnosis(later.feasible, {**first.refused, **later.refused}, first.reasons + later.reasons)

    def add(self, other: Pod) -> None:
        self.cluster.add(other)
        for rule in self._rules:
            rule.count(other, 1)

    def remove(self, other: Pod) -> None:
        self.cluster.remove(other)
        for rule in self._rules:
            rule.count(other, -1)

    def place(self, count: int, nodes: list[Node] | None = None) -> list[Pod]:
        """Adds up to `count` replicas to the cluster, going round these candidates, or all from the emptiest."""
        nodes = sorted(self.candidates, key=free_share, reverse=True) if nodes is None else nodes
        placed: list[Pod] = []
        while True:
            before = len(placed)
            for node in nodes:
                if self.passes(node):
                    placed.append(self.pod.on(node))
                    self.add(placed[-1])
                    if len(placed) == count:
                        return placed
            if len(placed) == before:
                return placed
            if self.pod.is_daemon:
                nodes = without_hosts(nodes, placed)

    def rules_out_new_nodes(self) -> bool:
        """Whether the pod is refused for a reason that one more node would not remove."""
        if self.pod.exclusive_claims or required_terms(self.pod.spec, "podAffinity"):
            self.cluster.read_pods()
            rules = _prepared((VolumeRestrictions, InterPodAffinity), self.pod, self.cluster)
            return any(rule.rules_out_new_nodes() for rule in rules)
        return False

    def fixes(self, diagnosis: Diagnosis) -> list[str]:
        """What would help on the nodes that the pod asks for, starting with those that came closest."""
        affinity, named = NodeAffinity(self.pod, self.cluster), self.pod.node_name
        if named and named not in self.cluster.nodes:
            return [NodeName(self.pod, self.cluster).fix([])]
        asked_for = {node for node in self.cluster.nodes.values() if affinity.matches(node)}
        if not asked_for:
            return [affinity.fix([])]
        if self.pod.is_daemon and asked_for.isdisjoint(node for nodes in diagnosis.refused.values() for node in nodes):
            return ["admission narrows the pod's node selector; give the DaemonSet's template the same one"]
        if named and self.cluster.nodes[named] in asked_for:
            asked_for = {self.cluster.nodes[named]}
        refusals = [(rule, [node for node in nodes if node in asked_for]) for rule, nodes in diagnosis.refused.items()]
        return [rule.fix(nodes) for rule, nodes in reversed(refusals) if nodes]


def without_hosts(nodes: list[Node], others: Iterable[Pod]) -> list[Node]:
    hosts = {other.node_name for other in others}
    return [node for node in nodes if node.name not in hosts]


def _prepared(kinds: Iterable[type[Rule]], pod: NewPod, cluster: Cluster) -> list[Rule]:
    return [rule for kind in kinds if (rule := kind(pod, cluster)).applies]


def _diagnose(rules: list[Rule], nodes: Iterable[Node]) -> Diagnosis:
    """A node reports only the first rule that it fails."""
    remaining, refused = list(nodes), {}
    counts: Counter[str] = Counter()
    for rule in rules:
        answers = list(map(rule.reasons, remaining))
        if any(answers):
            counts.update(reason for reasons in answers for reason in reasons)
            refused[rule] = [node for node, reasons in zip(remaining, answers) if reasons]
            remaining = [node for node, reasons in zip(remaining, answers) if not reasons]
    return Diagnosis(remaining, refused, counts)


def free_share(node: Node) -> float:
    free, size = node.free, node.allocatable
    return free.get("cpu", 0) / (size.get("cpu") or 1) + free.get("memory", 0) / (size.get("memory") or 1)
