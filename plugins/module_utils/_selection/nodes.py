"""`on_nodes`: the workloads that have a pod on some nodes, or can run nowhere else."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from .._errors import PodspecError
from .._objects.kinds import dig, is_workload, pod_template
from .._objects.reference import Manifest
from .._schema.selectors import requirements_of, selector_matches, term_matches
from .._schema.shapes import NODE_TERMS
from .._wording import abridged, nearest
from .inventory import NODE, Inventory
from .lineage import Lineage
from .selector import LabelSelector


class OnNodes:
    def __init__(self, selector: LabelSelector, inventory: Inventory, lineage: Lineage) -> None:
        nodes, pods = inventory.everywhere(NODE), lineage.pods()
        if nodes is None or pods is None:
            raise PodspecError(f"on_nodes needs the right to list {'nodes' if nodes is None else 'pods'}; grant it")
        self._selector = selector
        self._labels = {node["metadata"]["name"]: node["metadata"].get("labels") or {} for node in nodes}
        self._names = {name for name, labels in self._labels.items() if selector_matches(selector, labels)}
        self._pinned: dict[str, bool] = {}
        there = (pod for pod in pods if pod["spec"].get("nodeName") in self._names)
        self._uids = {each["metadata"]["uid"] for pod in there for each in (pod, *lineage.owners(pod))}

    def holds(self, manifest: Manifest) -> bool:
        if manifest["metadata"].get("uid") in self._uids:
            return True
        spec = dig(pod_template(manifest), "spec") if is_workload(manifest) and "spec" in manifest else None
        wishes: list[Any] = [dig(spec, "nodeName"), dig(spec, "nodeSelector") or {}, dig(spec, *NODE_TERMS) or []]
        key = json.dumps(wishes, sort_keys=True)  # Most workloads wish the same.
        if key not in self._pinned:
            self._pinned[key] = any(wishes) and self._is_pinned(*wishes)
        return self._pinned[key]

    @property
    def hint(self) -> str | None:
        """For a selector that no node matches."""
        if self._names:
            return None
        known = sorted({f"{key}={value}" for labels in self._labels.values() for key, value in labels.items()})
        guess = nearest(selector_text(self._selector), known)
        return f"no node matches on_nodes; {f'did you mean {guess}?' if guess else f'nodes have {abridged(known, 5)}'}"

    def _is_pinned(self, node_name: str | None, node_selector: dict[str, str], terms: list[Any]) -> bool:
        allowed = {
            name
            for name, labels in self._labels.items()
            if node_name in (None, name)
            and node_selector.items() <= labels.items()
            and (not terms or any(term_matches(term, labels, name) for term in terms))
        }
        if allowed:
            return allowed <= self._names
        # A pool at zero has no node to ask. Then the workload's own wishes must spell out the selector.
        keys = {each["key"] for each in requirements_of(self._selector)}
        certain = ({**_certain_labels(term), **node_selector} for term in terms or [{}])
        return all(keys <= labels.keys() and selector_matches(self._selector, labels) for labels in certain)


def selector_text(selector: LabelSelector) -> str:
    """One text for a selector, however it was written. The undo record holds it, so it must not change."""
    pairs = [(each["key"], each["operator"], sorted(each.get("values") or ())) for each in requirements_of(selector)]
    return ",".join(
        f"{key}={values[0]}" if operator == "In" and len(values) == 1 else f"{key} {operator} ({','.join(values)})"
        for key, operator, values in sorted(pairs)
    )


def _certain_labels(term: Mapping[str, Any]) -> dict[str, str]:
    wishes = (each for each in term.get("matchExpressions") or () if each["operator"] == "In")
    return {each["key"]: each["values"][0] for each in wishes if len(each["values"]) == 1}
