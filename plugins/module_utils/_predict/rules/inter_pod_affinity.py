"""Required pod affinity and anti-affinity: the pod's own, and that of the pods already there."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from ..._objects.kinds import dig
from ..._schema.selectors import requirement_text, requirements_of, selector_matches
from ..model import HOSTNAME, Node, Pod, required_terms
from .rule import Reasons, Rule

Term = Mapping[str, Any]
# Pods by topology key, then by that key's value.
_Counts = dict[str, Counter[str]]
_NAME_LABEL = "kubernetes.io/metadata.name"
_AFFINITY = "node(s) didn't match pod affinity rules"
_ANTI_AFFINITY = "node(s) didn't match pod anti-affinity rules"
_EXISTING = "node(s) didn't satisfy existing pods anti-affinity rules"


class InterPodAffinity(Rule):
    def prepare(self) -> bool:
        pod, cluster = self.pod, self.cluster
        if pod.bypasses_scheduler:
            return False
        self._affinity = required_terms(pod.spec, "podAffinity") if cluster.read_pods() else ()
        self._wanted: _Counts = {term["topologyKey"]: Counter() for term in self._affinity}
        self._shunned: _Counts = defaultdict(Counter)
        self._shunning: _Counts = defaultdict(Counter)
        if self._affinity:
            companions = set.intersection(*map(self.selected, self._affinity))
            for key in self._wanted:
                self._tally(self._wanted, key, companions, 1)
        for term in pod.anti_affinity:
            self._tally(self._shunned, term["topologyKey"], self.selected(term), 1)
        for other in cluster.may_shun(pod.labels):
            self._count_shunning(other, 1)
        self._wants_itself = all(self._selects(term, pod, pod) for term in self._affinity)
        return bool(self._affinity or pod.anti_affinity or self._shunning)

    def count(self, other: Pod, change: int) -> None:
        if all(self._selects(term, self.pod, other) for term in self._affinity):
            for key in self._wanted:
                self._tally(self._wanted, key, [other], change)
        for term in self.pod.anti_affinity:
            if self._selects(term, self.pod, other):
                self._tally(self._shunned, term["topologyKey"], [other], change)
        self._count_shunning(other, change)

    def reasons(self, node: Node) -> Reasons:
        labels = node.labels
        for key, counts in self._wanted.items():
            # The first of a group that wants to be together may go anywhere.
            if key not in labels or (
                labels[key] not in counts and (not self._wants_itself or any(self._wanted.values()))
            ):
                return (_AFFINITY,)
        for key, counts in self._shunned.items():
            if labels.get(key) in counts:
                return (_ANTI_AFFINITY,)
        for key, counts in self._shunning.items():
            if labels.get(key) in counts:
                return (_EXISTING,)
        return ()

    def rules_out_new_nodes(self) -> bool:
        """Whether the pod must be on the node of another pod, or near a pod that runs nowhere."""
        if not self._affinity or self._wants_itself:
            return False
        return HOSTNAME in self._wanted or not any(self._wanted.values())

    def fix(self, nodes: list[Node]) -> str:
        node = nodes[0]
        reasons = self.reasons(node)
        if _AFFINITY in reasons:
            wishes = " and ".join(map(_spelled_term, self._affinity))
            return f"the pod must run beside {wishes}; start such a pod first, or make the affinity preferred"
        if _ANTI_AFFINITY in reasons:
            aversions = " or ".join(map(_spelled_term, self.pod.anti_affinity))
            return f"the pod must not run beside {aversions}; add nodes, or make the anti-affinity preferred"
        culprit = min(
            f"{other.namespace}/{other.name}"
            for other in self.cluster.may_shun(self.pod.labels)
            for key in self._shunning_keys(other)
            if key in node.labels and node.labels[key] == self.cluster.nodes[other.node_name].labels.get(key)
        )
        return f"the anti-affinity of pod {culprit} keeps it off {node.name}; change that rule or this pod's labels"

    def _count_shunning(self, other: Pod, change: int) -> None:
        for key in self._shunning_keys(other):
            self._tally(self._shunning, key, [other], change)

    def _shunning_keys(self, other: Pod) -> list[str]:
        return [term["topologyKey"] for term in other.anti_affinity if self._selects(term, other, self.pod)]

    def _tally(self, counts: _Counts, key: str, others: Any, change: int) -> None:
        """Counts pods in their domains. A domain that comes to zero is dropped, so `in` tells whether it holds one."""
        nodes, domains = self.cluster.nodes, counts[key]
        for other in others:
            if (value := nodes[other.node_name].labels.get(key)) is not None:
                domains[value] += change
                if not domains[value]:
                    del domains[value]

    def selected(self, term: Term) -> set[Pod]:
        if term.get("labelSelector") is None:
            return set()
        if term.get("namespaceSelector") is None:
            return self.cluster.select(term["labelSelector"], term.get("namespaces") or [self.pod.namespace])
        if self._reaches_all(term["namespaceSelector"]):
            return self.cluster.select(term["labelSelector"], None)
        namespaces = [name for name in self.cluster.namespaces if self._reaches(term, self.pod, name)]
        return self.cluster.select(term["labelSelector"], namespaces)

    def _selects(self, term: Term, owner: Pod, other: Pod) -> bool:
        selector = term.get("labelSelector")
        return (
            selector is not None
            and selector_matches(selector, other.labels)
            and self._reaches(term, owner, other.namespace)
        )

    def _reaches(self, term: Term, owner: Pod, namespace: str) -> bool:
        listed, selector = term.get("namespaces") or (), term.get("namespaceSelector")
        if selector is None:
            return namespace in (listed or (owner.namespace,))
        if namespace in listed or (owner is self.pod and self._reaches_all(selector)):
            return True
        return selector_matches(selector, self._namespace_labels(namespace, selector))

    def _reaches_all(self, selector: Term) -> bool:
        """For the new pod's own terms. Release 1.34 also tries them on no labels, so NotIn alone excludes nothing."""
        return selector_matches(selector, {}) and (not any(selector.values()) or self.cluster.release == (1, 34))

    def _namespace_labels(self, name: str, selector: Term) -> dict[str, str]:
        labels = {_NAME_LABEL: name}
        if all(each["key"] == _NAME_LABEL for each in requirements_of(selector)):
            return labels
        namespaces = self.cluster.objects("Namespace")
        if namespaces is None and (unknown := self.cluster.unknown_kind("Namespace", True)) not in self.pod.unknowns:
            self.pod.unknowns.append(unknown)
        return {**(dig(namespaces, name, "metadata", "labels") or {}), **labels}


def _spelled_term(term: Term) -> str:
    labels = ",".join(map(requirement_text, requirements_of(term.get("labelSelector") or {})))
    return f"a pod with {labels or 'any labels'} (by {term['topologyKey']})"
