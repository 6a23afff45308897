"""The node selector and required node affinity."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..._schema.selectors import Requirement, as_requirements, requirement_matches, requirement_text, term_matches
from ..._wording import abridged, counted, nearest
from ..model import Node, required_terms
from .rule import Reasons, Rule


class NodeAffinity(Rule):
    def prepare(self) -> bool:
        self._selector: dict[str, str] = self.pod.spec.get("nodeSelector", {})
        affinity = required_terms(self.pod.spec, "nodeAffinity")
        self.terms: list[dict[str, Any]] | None = affinity["nodeSelectorTerms"] if affinity else None
        return bool(self._selector or affinity)

    def matches(self, node: Node) -> bool:
        if not self._selector.items() <= node.labels.items():
            return False
        return self.terms is None or any(term_matches(term, node.labels, node.name) for term in self.terms)

    def reasons(self, node: Node) -> Reasons:
        return () if self.matches(node) else ("node(s) didn't match Pod's node affinity/selector",)

    def fix(self, nodes: list[Node]) -> str:
        fixes = [self._fix_term(as_requirements(self._selector), term) for term in self.terms or [{}]]
        return abridged(dict.fromkeys(fixes), 3)

    def _fix_term(self, selector: list[dict[str, Any]], term: dict[str, Any]) -> str:
        if self.terms is not None and not any(term.values()):
            return "an empty node affinity term matches no node"
        nodes = self.cluster.nodes.values()
        checks = [(each, [node.labels for node in nodes]) for each in (*selector, *term.get("matchExpressions", ()))]
        checks += [(each, [{"metadata.name": node.name} for node in nodes]) for each in term.get("matchFields", ())]
        counts = [sum(requirement_matches(requirement, each) for each in labels) for requirement, labels in checks]
        if 0 in counts:
            return explain_unmet_requirement(*checks[counts.index(0)])
        parts = (
            f"{requirement_text(requirement)} ({counted(count, 'node')})"
            for (requirement, _all), count in zip(checks, counts)
        )
        return f"no node has all of {', '.join(parts)}"


class NamedNodes(NodeAffinity):
    """If every term names its nodes, the scheduler sets the others aside before any filter runs."""

    def prepare(self) -> bool:
        super().prepare()
        self._names: set[str] = set()
        for term in self.terms or ():
            lists = [set(each["values"]) for each in term.get("matchFields", ()) if each["operator"] == "In"]
            if not lists:
                return False
            self._names |= set.intersection(*lists)
        return bool(self.terms)

    def reasons(self, node: Node) -> Reasons:
        if not self._names:
            return ("pod affinity terms conflict",)
        return () if node.name in self._names else ("node(s) didn't satisfy plugin(s) [NodeAffinity]",)


def missing_label(key: str, labels: list[Any]) -> str:
    """For a label key that no node has."""
    keys = Counter(name for each in labels for name in each)
    by_last_part = {name.rpartition("/")[2]: name for name in keys}
    guess = nearest(key, keys) or by_last_part.get(nearest(key, by_last_part, cutoff=0.7) or "")
    return f"did you mean the label {guess} ({counted(keys[guess], 'node')})?" if guess else f"none has a label {key}"


def explain_unmet_requirement(requirement: Requirement, labels: list[Any]) -> str:
    key = requirement["key"]
    fault = f"no node has {requirement_text(requirement)}"
    present = Counter(each[key] for each in labels if key in each)
    if not present:
        return f"{fault}; {missing_label(key, labels)}"
    for value in requirement.get("values", ())[:5] if requirement["operator"] == "In" else ():
        if (guess := nearest(value, present)) is not None:
            return f"{fault}; did you mean {guess} ({counted(present[guess], 'node')})?"
    return f"{fault}; nodes have {abridged((f'{key}={value}' for value, _count in present.most_common()), 5)}"
