"""`on_nodes` and `pinned_to`: the workloads that have a pod on some nodes, or that can run nowhere else."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from .._cluster.ownership import Ownership
from .._cluster.views import View
from .._objects.kinds import dig, is_workload, pod_template
from .._objects.reference import Manifest
from .._schema.selectors import requirements_of, selector_matches, term_matches
from .._schema.shapes import NODE_TERMS
from .._schema.tolerations import toleration_matches
from .index import Index
from .label_selector import LabelSelector
from .selector import Selector

# A taint's key, value and effect.
_Taint = tuple[str, str, str]
# Kubernetes and the autoscalers set these taints while a node starts, is sick or is about to go.
_PASSING_TAINTS = (
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "karpenter.sh/",
    "ToBeDeletedByClusterAutoscaler",
)


def _lasting_taints(node: Manifest) -> tuple[str, tuple[_Taint, ...]]:
    """Return the node's name, and the taints that keep pods off it for good."""
    taints = [(taint["key"], taint.get("value") or "", taint["effect"]) for taint in dig(node, "spec", "taints") or ()]
    lasting = [taint for taint in taints if taint[2] != "PreferNoSchedule" and not taint[0].startswith(_PASSING_TAINTS)]
    return node["metadata"]["name"], tuple(lasting)


LASTING_TAINTS = View(_lasting_taints)


class NodeTest(Protocol):
    """The test of `on_nodes` or of `pinned_to`."""

    def holds(self, manifest: Manifest) -> bool:
        """Return whether the object passes."""


class _Pins(NamedTuple):
    """What a pod spec asks of a node's name and labels."""

    node_name: str | None
    node_selector: dict[str, str]
    terms: list[Any]

    @classmethod
    def of(cls, spec: Mapping[str, Any]) -> _Pins:
        return cls(spec.get("nodeName"), spec.get("nodeSelector") or {}, dig(spec, *NODE_TERMS) or [])


class _SelectedNodes:
    """The nodes that a label selector matches, among all the cluster's."""

    def __init__(self, selector: LabelSelector, nodes: Index) -> None:
        self._selector = selector
        self._nodes = nodes
        self.names = {node["metadata"]["name"] for node in nodes.matching(Selector(labels=selector))}
        # Most workloads ask for the same nodes, so the answer is kept by what they ask for.
        self._allowed_by_pins: dict[str, set[str]] = {}

    def allowed_by(self, pins: _Pins) -> set[str]:
        """Return the names of all the cluster's nodes that the pins allow."""
        key = json.dumps(pins, sort_keys=True)
        if key not in self._allowed_by_pins:
            selector = Selector(name=pins.node_name or None, labels={"matchLabels": pins.node_selector})
            allowed = self._allowed_by_pins[key] = set()
            for node in self._nodes.matching(selector):
                name, labels = node["metadata"]["name"], node["metadata"].get("labels") or {}
                if not pins.terms or any(term_matches(term, labels, name) for term in pins.terms):
                    allowed.add(name)
        return self._allowed_by_pins[key]

    def confine(self, pins: _Pins) -> bool:
        """Return whether a pod with these pins is confined to the selected nodes."""
        if not any(pins):
            return False
        if allowed := self.allowed_by(pins):
            return allowed <= self.names
        # A pool that is scaled to zero has no node to look at. Then the workload must ask for the selector's labels.
        keys = {requirement["key"] for requirement in requirements_of(self._selector)}
        alternatives = [{**_labels_required_by(term), **pins.node_selector} for term in pins.terms or [{}]]
        return all(keys <= labels.keys() and selector_matches(self._selector, labels) for labels in alternatives)


class OnNodes:
    """Tells which objects belong to the nodes that a label selector matches."""

    def __init__(self, selector: LabelSelector, nodes: Index, pods: Iterable[Manifest], ownership: Ownership) -> None:
        self._nodes = _SelectedNodes(selector, nodes)
        pods_there = [pod for pod in pods if pod["spec"].get("nodeName") in self._nodes.names]
        self._uids_with_pods_there = _uids_with(pods_there, ownership)

    def holds(self, manifest: Manifest) -> bool:
        """Return whether the object has a pod on one of the nodes, or is a workload that asks for no other."""
        if manifest["metadata"].get("uid") in self._uids_with_pods_there:
            return True
        return _has_template(manifest) and self._nodes.confine(_Pins.of(pod_template(manifest)["spec"]))


class PinnedTo:
    """Tells which objects can run only on the nodes that a label selector matches."""

    def __init__(
        self,
        selector: LabelSelector,
        nodes: Index,
        taints_by_node: Mapping[str, tuple[_Taint, ...]],
        pods: Iterable[Manifest],
        ownership: Ownership,
    ) -> None:
        self._nodes = _SelectedNodes(selector, nodes)
        self._taints_by_node = taints_by_node
        self._is_barred_by_constraints: dict[str, bool] = {}
        pods = list(pods)
        pods_elsewhere = [pod for pod in pods if _node_of(pod) and _node_of(pod) not in self._nodes.names]
        self._uids_with_pods_elsewhere = _uids_with(pods_elsewhere, ownership)
        self._uids_with_pinned_pods = _uids_with(filter(self.holds, pods), ownership)

    def holds(self, manifest: Manifest) -> bool:
        """Return whether the object can run on no other node. A custom resource is judged by its pods."""
        uid = manifest["metadata"].get("uid")
        if not _has_template(manifest):
            return uid in self._uids_with_pinned_pods
        spec = pod_template(manifest)["spec"]
        pins = _Pins.of(spec)
        if manifest["kind"] == "Pod":
            # A pod has a node's name once it is scheduled, and a DaemonSet's pod is made for one node.
            if any(owner["kind"] == "DaemonSet" for owner in manifest["metadata"].get("ownerReferences") or ()):
                return False
            pins = pins._replace(node_name=None)
        if self._nodes.confine(pins):
            return True
        # Admission may add tolerations, so a pod that runs elsewhere says more than the template does.
        return uid not in self._uids_with_pods_elsewhere and self._is_barred(pins, spec.get("tolerations") or [])

    def _is_barred(self, pins: _Pins, tolerations: list[Any]) -> bool:
        """Return whether the pins allow some of the selected nodes, and others only with taints that bar the pod."""
        key = json.dumps((pins, tolerations), sort_keys=True)
        if key not in self._is_barred_by_constraints:
            allowed = self._nodes.allowed_by(pins)
            others = allowed - self._nodes.names
            taints_of_others = {self._taints_by_node.get(name, ()) for name in others}
            is_one_open = any(_tolerates_all(tolerations, taints) for taints in taints_of_others)
            self._is_barred_by_constraints[key] = bool(others) and others != allowed and not is_one_open
        return self._is_barred_by_constraints[key]


def brief_pod_spec(pod: Manifest) -> dict[str, Any]:
    """Return as much of a pod's spec as `OnNodes` and `PinnedTo` look at."""
    spec = pod.get("spec") or {}
    node_affinity = dig(spec, "affinity", "nodeAffinity")
    tolerations = spec.get("tolerations") or ()
    fields = {
        "nodeName": spec.get("nodeName"),
        "nodeSelector": spec.get("nodeSelector"),
        "affinity": node_affinity and {"nodeAffinity": node_affinity},
        "tolerations": [entry for entry in tolerations if not entry.get("key", "").startswith(_PASSING_TAINTS)],
    }
    return {key: value for key, value in fields.items() if value}


def recorded_text(key: str, selector: LabelSelector) -> str:
    """Return how the undo record notes that `on_nodes` or `pinned_to` has selected an object. It must not change."""
    return selector_text(selector) if key == "on_nodes" else f"{key} {selector_text(selector)}"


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


def _has_template(manifest: Manifest) -> bool:
    return is_workload(manifest) and "spec" in manifest


def _node_of(pod: Manifest) -> str | None:
    return pod["spec"].get("nodeName")


def _uids_with(pods: Iterable[Manifest], ownership: Ownership) -> set[str]:
    """Return the UIDs of the pods and of all their owners."""
    return {manifest["metadata"]["uid"] for pod in pods for manifest in (pod, *ownership.owners_of(pod))}


def _tolerates_all(tolerations: list[Any], taints: Iterable[_Taint]) -> bool:
    return all(any(toleration_matches(toleration, *taint) for toleration in tolerations) for taint in taints)
