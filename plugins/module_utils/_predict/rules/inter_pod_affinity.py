"""Required pod affinity and anti-affinity: the pod's own, and that of the pods already there."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..._objects.kinds import dig
from ..._schema.selectors import requirement_text, requirements_of, selector_matches
from ..model import HOSTNAME, Node, Pod, required_terms
from .rule import Reasons, Rule

_Term = Mapping[str, Any]
# Pods are counted by topology key, and then by domain. A domain is the nodes that share one value of the key.
_PodCounts = dict[str, Counter[str]]
_NAMESPACE_NAME_LABEL = "kubernetes.io/metadata.name"
_AFFINITY = "node(s) didn't match pod affinity rules"
_ANTI_AFFINITY = "node(s) didn't match pod anti-affinity rules"
_EXISTING_ANTI_AFFINITY = "node(s) didn't satisfy existing pods anti-affinity rules"


class InterPodAffinity(Rule):
    """Refuses a node whose domain lacks a pod that this pod must be near, or holds one that it must be apart from."""

    def prepare(self) -> bool:
        """Count, by domain, the pods that this pod must join, those that it avoids, and those that repel it."""
        pod, cluster = self.pod, self.cluster
        if pod.bypasses_scheduler:
            return False
        # Without the cluster's pods, affinity would refuse every node for no good reason.
        self._affinity_terms = required_terms(pod.spec, "podAffinity") if cluster.read_pods() else ()
        self._companions: _PodCounts = {term["topologyKey"]: Counter() for term in self._affinity_terms}
        self._avoided: _PodCounts = defaultdict(Counter)
        self._repelling: _PodCounts = defaultdict(Counter)
        if self._affinity_terms:
            self._count_companions(set.intersection(*map(self.pods_selected_by, self._affinity_terms)), 1)
        for term in pod.anti_affinity:
            self._tally(self._avoided, term["topologyKey"], self.pods_selected_by(term), 1)
        for other in cluster.pods_that_may_repel(pod.labels):
            self._count_if_repelling(other, 1)
        self._is_own_companion = self._is_companion(pod)
        return bool(self._affinity_terms or pod.anti_affinity or self._repelling)

    def count(self, other: Pod, change: int) -> None:
        """Update the three counts for a pod that arrives or leaves."""
        if self._is_companion(other):
            self._count_companions([other], change)
        for term in self.pod.anti_affinity:
            if self._selects(term, self.pod, other):
                self._tally(self._avoided, term["topologyKey"], [other], change)
        self._count_if_repelling(other, change)

    def reasons(self, node: Node) -> Reasons:
        """Return the first that the node breaks of: affinity, anti-affinity, and other pods' anti-affinity."""
        labels = node.labels
        for key, domains in self._companions.items():
            if key not in labels:
                return (_AFFINITY,)
            if labels[key] not in domains and not self._is_first_of_its_group():
                return (_AFFINITY,)
        for key, domains in self._avoided.items():
            if labels.get(key) in domains:
                return (_ANTI_AFFINITY,)
        for key, domains in self._repelling.items():
            if labels.get(key) in domains:
                return (_EXISTING_ANTI_AFFINITY,)
        return ()

    def rules_out_new_nodes(self) -> bool:
        """Return whether the pod must be on the node of another pod, or near a pod that runs nowhere."""
        if not self._affinity_terms or self._is_own_companion:
            return False
        return HOSTNAME in self._companions or not any(self._companions.values())

    def fix(self, nodes: list[Node]) -> str:
        """Name the terms, or the other pod, that keep the pod off the first node."""
        node = nodes[0]
        reasons = self.reasons(node)
        if _AFFINITY in reasons:
            companions = " and ".join(map(_describe_term, self._affinity_terms))
            return f"the pod must run beside {companions}; start such a pod first, or make the affinity preferred"
        if _ANTI_AFFINITY in reasons:
            avoided = " or ".join(map(_describe_term, self.pod.anti_affinity))
            return f"the pod must not run beside {avoided}; add nodes, or make the anti-affinity preferred"
        suspects = self.cluster.pods_that_may_repel(self.pod.labels)
        culprit = min(f"{other.namespace}/{other.name}" for other in suspects if self._repels_from(other, node))
        return f"the anti-affinity of pod {culprit} keeps it off {node.name}; change that rule or this pod's labels"

    def pods_selected_by(self, term: _Term) -> set[Pod]:
        """Return the pods on nodes that one of this pod's own terms selects."""
        label_selector = term.get("labelSelector")
        if label_selector is None:
            return set()
        if term.get("namespaceSelector") is None:
            return self.cluster.select(label_selector, term.get("namespaces") or [self.pod.namespace])
        if self._covers_all_namespaces(term["namespaceSelector"]):
            return self.cluster.select(label_selector, None)
        namespaces = [name for name in self.cluster.namespaces if self._covers_namespace(term, self.pod, name)]
        return self.cluster.select(label_selector, namespaces)

    def _is_companion(self, other: Pod) -> bool:
        """Return whether a pod satisfies this pod's affinity, for which it must match all of the terms."""
        return all(self._selects(term, self.pod, other) for term in self._affinity_terms)

    def _is_first_of_its_group(self) -> bool:
        """Return whether the pod is the first of pods that want to be together. Such a pod may go to any domain."""
        return self._is_own_companion and not any(self._companions.values())

    def _count_companions(self, companions: set[Pod] | list[Pod], change: int) -> None:
        for key in self._companions:
            self._tally(self._companions, key, companions, change)

    def _count_if_repelling(self, other: Pod, change: int) -> None:
        for key in self._repelling_keys(other):
            self._tally(self._repelling, key, [other], change)

    def _repelling_keys(self, other: Pod) -> list[str]:
        """Return the topology keys of the other pod's anti-affinity terms that select this pod."""
        return [term["topologyKey"] for term in other.anti_affinity if self._selects(term, other, self.pod)]

    def _repels_from(self, other: Pod, node: Node) -> bool:
        host_labels = self.cluster.nodes[other.node_name].labels
        return any(
            key in node.labels and node.labels[key] == host_labels.get(key) for key in self._repelling_keys(other)
        )

    def _tally(self, counts: _PodCounts, key: str, pods: Iterable[Pod], change: int) -> None:
        """Count pods in their domains. A domain that comes to zero is dropped, so `in` tells whether it holds a pod."""
        nodes, domains = self.cluster.nodes, counts[key]
        for pod in pods:
            domain = nodes[pod.node_name].labels.get(key)
            if domain is not None:
                domains[domain] += change
                if not domains[domain]:
                    del domains[domain]

    def _selects(self, term: _Term, term_owner: Pod, other: Pod) -> bool:
        selector = term.get("labelSelector")
        return (
            selector is not None
            and selector_matches(selector, other.labels)
            and self._covers_namespace(term, term_owner, other.namespace)
        )

    def _covers_namespace(self, term: _Term, term_owner: Pod, namespace: str) -> bool:
        listed, selector = term.get("namespaces") or (), term.get("namespaceSelector")
        if selector is None:
            return namespace in listed if listed else namespace == term_owner.namespace
        if namespace in listed:
            return True
        if term_owner is self.pod and self._covers_all_namespaces(selector):
            return True
        return selector_matches(selector, self._namespace_labels(namespace, selector))

    def _covers_all_namespaces(self, selector: _Term) -> bool:
        """Return whether a namespaceSelector in one of the new pod's own terms covers every namespace.

        An empty selector does. Kubernetes 1.34 also tries the selector on an empty set of labels, so on that version a
        selector that has only NotIn or DoesNotExist excludes nothing.
        """
        if not selector_matches(selector, {}):
            return False
        return not any(selector.values()) or self.cluster.kubernetes_version == (1, 34)

    def _namespace_labels(self, name: str, selector: _Term) -> dict[str, str]:
        """Return the labels of a namespace. The namespaces are read only if the selector needs more than the name."""
        name_label = {_NAMESPACE_NAME_LABEL: name}
        if all(requirement["key"] == _NAMESPACE_NAME_LABEL for requirement in requirements_of(selector)):
            return name_label
        namespaces = self.cluster.objects("Namespace")
        if namespaces is None:
            self.pod.add_unknown(self.cluster.unknown_about("Namespace", may_help=True))
        return {**(dig(namespaces, name, "metadata", "labels") or {}), **name_label}


def _describe_term(term: _Term) -> str:
    labels = ",".join(map(requirement_text, requirements_of(term.get("labelSelector") or {})))
    return f"a pod with {labels or 'any labels'} (by {term['topologyKey']})"
