"""`on_nodes`: the workloads that have a pod on some nodes, or that can run nowhere else."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .._cluster.ownership import Ownership
from .._objects.kinds import dig, is_workload, pod_template
from .._objects.reference import Manifest
from .._schema.selectors import requirements_of, selector_matches, term_matches
from .._schema.shapes import NODE_TERMS
from .index import Index
from .label_selector import LabelSelector
from .selector import Selector


class OnNodes:
    """Tells which objects belong to the nodes that a label selector matches."""

    def __init__(self, selector: LabelSelector, nodes: Index, pods: Iterable[Manifest], ownership: Ownership) -> None:
        self._selector = selector
        self._nodes = nodes
        self.node_names = {node["metadata"]["name"] for node in nodes.matching(Selector(labels=selector))}
        self._uids_with_pods_there: set[str] = set()
        for pod in pods:
            if pod["spec"].get("nodeName") in self.node_names:
                chain = [pod, *ownership.owners_of(pod)]
                self._uids_with_pods_there.update(manifest["metadata"]["uid"] for manifest in chain)
        # Most workloads ask for the same nodes, so the answer is kept by what they ask for.
        self._is_pinned_by_constraints: dict[str, bool] = {}

    def holds(self, manifest: Manifest) -> bool:
        """Return whether the object has a pod on one of the nodes, or can run on no other."""
        return manifest["metadata"].get("uid") in self._uids_with_pods_there or self.pins(manifest)

    def pins(self, manifest: Manifest) -> bool:
        """Return whether the object is a workload that can run on no other node."""
        if not is_workload(manifest) or "spec" not in manifest:
            return False
        spec = pod_template(manifest)["spec"]
        constraints = spec.get("nodeName"), spec.get("nodeSelector") or {}, dig(spec, *NODE_TERMS) or []
        if not any(constraints):
            return False
        key = json.dumps(constraints, sort_keys=True)
        if key not in self._is_pinned_by_constraints:
            self._is_pinned_by_constraints[key] = self._allows_no_other(*constraints)
        return self._is_pinned_by_constraints[key]

    def _allows_no_other(self, node_name: str | None, node_selector: dict[str, str], terms: list[Any]) -> bool:
        allowed = set()
        for node in self._nodes.matching(Selector(name=node_name or None, labels={"matchLabels": node_selector})):
            name, labels = node["metadata"]["name"], node["metadata"].get("labels") or {}
            if not terms or any(term_matches(term, labels, name) for term in terms):
                allowed.add(name)
        if allowed:
            return allowed <= self.node_names
        # A pool that is scaled to zero has no node to look at. Then the workload must ask for the selector's labels.
        keys = {requirement["key"] for requirement in requirements_of(self._selector)}
        alternatives = [{**_labels_required_by(term), **node_selector} for term in terms or [{}]]
        return all(keys <= labels.keys() and selector_matches(self._selector, labels) for labels in alternatives)


def selector_text(selector: LabelSelector) -> str:
    """Return the same text for a selector however it was written. The undo record holds it, so it must not change."""
    requirements = [
        (requirement["key"], requirement["operator"], sorted(requirement.get("values") or ()))
        for requirement in requirements_of(selector)
    ]
    return ",".join(
        f"{key}={values[0]}" if operator == "In" and len(values) == 1 else f"{key} {operator} ({','.join(values)})"
        for key, operator, values in sorted(requirements)
    )


def _labels_required_by(term: Mapping[str, Any]) -> dict[str, str]:
    """Return the labels that every node has which matches the term."""
    return {
        requirement["key"]: requirement["values"][0]
        for requirement in term.get("matchExpressions") or ()
        if requirement["operator"] == "In" and len(requirement["values"]) == 1
    }
