"""The node selector and required node affinity."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import Any

from ..._schema.selectors import Requirement, as_requirements, requirement_matches, requirement_text, term_matches
from ..._wording import abridged, counted, nearest, nearest_first
from ..model import Node, required_terms
from .rule import Reasons, Rule


class NodeAffinity(Rule):
    """Refuses a node that fails the node selector, or that matches no term of the required node affinity."""

    def prepare(self) -> bool:
        """Read the selector and the terms. The rule applies if the pod has either."""
        self._selector: dict[str, str] = self.pod.spec.get("nodeSelector", {})
        affinity = required_terms(self.pod.spec, "nodeAffinity")
        # None means that the pod has no required node affinity, whereas an empty list matches no node.
        self._terms: list[dict[str, Any]] | None = affinity["nodeSelectorTerms"] if affinity else None
        return bool(self._selector or affinity)

    def matches(self, node: Node) -> bool:
        """Return whether the pod asks for a node like this one."""
        if not self._selector.items() <= node.labels.items():
            return False
        return self._terms is None or any(term_matches(term, node.labels, node.name) for term in self._terms)

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if the node does not match."""
        return () if self.matches(node) else ("node(s) didn't match Pod's node affinity/selector",)

    def fix(self, nodes: list[Node]) -> str:
        """Say, for every term, which of its requirements the cluster's nodes do not meet."""
        explanations = [self._explain_term(term) for term in self._terms or [{}]]
        return abridged(dict.fromkeys(explanations), 3)

    def _explain_term(self, term: dict[str, Any]) -> str:
        """Say why no node matches both the node selector and this term."""
        if self._terms is not None and not any(term.values()):
            return "an empty node affinity term matches no node"
        node_labels = [node.labels for node in self.cluster.nodes.values()]
        node_fields = [{"metadata.name": name} for name in self.cluster.nodes]
        label_requirements = [*as_requirements(self._selector), *term.get("matchExpressions", ())]
        checks = [(requirement, node_labels) for requirement in label_requirements]
        checks += [(requirement, node_fields) for requirement in term.get("matchFields", ())]
        parts = []
        for requirement, label_sets in checks:
            count = sum(requirement_matches(requirement, labels) for labels in label_sets)
            if count == 0:
                return explain_unmet_requirement(requirement, label_sets)
            parts.append(f"{requirement_text(requirement)} ({counted(count, 'node')})")
        return f"no node has all of {', '.join(parts)}"


class NamedNodes(NodeAffinity):
    """Refuses the nodes that no term names, if every term names its nodes.

    The scheduler sets those nodes aside before any filter runs, so they get a reason of their own.
    """

    def prepare(self) -> bool:
        """Collect the names. The rule applies only if every term has `metadata.name In [...]`."""
        super().prepare()
        self._names: set[str] = set()
        for term in self._terms or ():
            name_sets = [set(field["values"]) for field in term.get("matchFields", ()) if field["operator"] == "In"]
            if not name_sets:
                return False
            self._names |= set.intersection(*name_sets)
        return bool(self._terms)

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if the node is not named, or if the terms contradict themselves."""
        if not self._names:
            return ("pod affinity terms conflict",)
        return () if node.name in self._names else ("node(s) didn't satisfy plugin(s) [NodeAffinity]",)


def hint_for_missing_label(key: str, node_labels: list[Any]) -> str:
    """Return a hint for a label key that no node has: the most similar key, if there is one."""
    key_counts = Counter(node_key for labels in node_labels for node_key in labels)
    for guess, _likeness in label_keys_like(key, key_counts):
        return f"did you mean the label {guess} ({counted(key_counts[guess], 'node')})?"
    return nodes_have(key, node_labels)


def label_keys_like(key: str, keys: Collection[str]) -> list[tuple[str, float]]:
    """Return the keys that a user may have meant by this one, each with its likeness and the nearest first."""
    # People often leave out the prefix, and write `zone` for `topology.kubernetes.io/zone`.
    keys_by_last_part = {other.rpartition("/")[2]: other for other in keys}
    by_last_part = [
        (keys_by_last_part[part], likeness) for part, likeness in nearest_first(key, keys_by_last_part, 0.7)
    ]
    return nearest_first(key, keys) or by_last_part


def nodes_have(key: str, node_labels: list[Any]) -> str:
    """Say which values the nodes have for a label, with the commonest first."""
    value_counts = Counter(labels[key] for labels in node_labels if key in labels)
    present_labels = (f"{key}={value}" for value, _count in value_counts.most_common())
    return f"nodes have {abridged(present_labels, 5)}" if value_counts else f"none has a label {key}"


def explain_unmet_requirement(requirement: Requirement, node_labels: list[Any]) -> str:
    """Say that no node meets a requirement, and what the user may have meant instead."""
    key = requirement["key"]
    fault = f"no node has {requirement_text(requirement)}"
    value_counts = Counter(labels[key] for labels in node_labels if key in labels)
    if not value_counts:
        return f"{fault}; {hint_for_missing_label(key, node_labels)}"
    if requirement["operator"] == "In":
        for value in requirement.get("values", ())[:5]:
            guess = nearest(value, value_counts)
            if guess is not None:
                return f"{fault}; did you mean {guess} ({counted(value_counts[guess], 'node')})?"
    return f"{fault}; {nodes_have(key, node_labels)}"
