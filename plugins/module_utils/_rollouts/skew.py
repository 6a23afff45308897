"""Measures how unevenly a finished rollout has spread its pods.

The scheduler counts the old pods too while it places the new ones, so a hard spread can end up broken.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._cluster.reader import ClusterReader
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_terminating
from .._schema.selectors import selector_matches, term_matches
from .._schema.shapes import NODE_TERMS
from .._wording import abridged


def skew_notes(pod: Manifest, reader: ClusterReader) -> list[str]:
    """Return a line for each of the pod's hard spreads that the pods of its namespace now break."""
    constraints = pod["spec"].get("topologySpreadConstraints") or ()
    hard = [constraint for constraint in constraints if constraint["whenUnsatisfiable"] == "DoNotSchedule"]
    if not hard:
        return []
    keys = {constraint["topologyKey"] for constraint in hard}
    nodes = [node for node in reader.list_objects("Node") or () if keys <= _labels(node).keys()]
    neighbours = reader.list_objects("Pod", pod["metadata"]["namespace"]) or []
    notes = []
    for constraint in hard:
        counts = pods_by_domain(constraint, pod, nodes, neighbours)
        skew = max(counts.values(), default=0) - min(counts.values(), default=0)
        if skew > constraint["maxSkew"]:
            notes.append(_note(constraint, counts, skew))
    return notes


def pods_by_domain(
    constraint: dict[str, Any], pod: Manifest, nodes: Sequence[Manifest], neighbours: Sequence[Manifest]
) -> dict[str, int]:
    """Return how many of the pods that a spread selects are in each of its domains."""
    domains = {
        node["metadata"]["name"]: _labels(node)[constraint["topologyKey"]]
        for node in nodes
        if _counts_node(constraint, pod, node)
    }
    counts = dict.fromkeys(sorted(domains.values()), 0)
    for neighbour in neighbours:
        node_name = neighbour["spec"].get("nodeName")
        if node_name in domains and not is_terminating(neighbour) and _counts_pod(constraint, pod, neighbour):
            counts[domains[node_name]] += 1
    return counts


def _counts_node(constraint: dict[str, Any], pod: Manifest, node: Manifest) -> bool:
    labels, spec = _labels(node), pod["spec"]
    if constraint.get("nodeTaintsPolicy") == "Honor" and not _tolerates_node(pod, node):
        return False
    if constraint.get("nodeAffinityPolicy") == "Ignore":
        return True
    terms = dig(spec, *NODE_TERMS)
    meets_affinity = not terms or any(term_matches(term, labels, node["metadata"]["name"]) for term in terms)
    return meets_affinity and (spec.get("nodeSelector") or {}).items() <= labels.items()


def _tolerates_node(pod: Manifest, node: Manifest) -> bool:
    # Few spreads honour taints, so most waits need not load the predictor.
    from .._predict.model import Taint
    from .._predict.rules.taint_toleration import tolerates

    return all(
        tolerates(pod["spec"].get("tolerations") or [], Taint(taint["key"], taint.get("value", ""), taint["effect"]))
        for taint in dig(node, "spec", "taints") or ()
        if taint["effect"] != "PreferNoSchedule"
    )


def _counts_pod(constraint: dict[str, Any], pod: Manifest, neighbour: Manifest) -> bool:
    selector, own_labels, labels = constraint.get("labelSelector"), _labels(pod), _labels(neighbour)
    if not selector or not any(selector.values()):
        return False
    same_keys = [key for key in constraint.get("matchLabelKeys") or () if key in own_labels]
    return selector_matches(selector, labels) and all(labels.get(key) == own_labels[key] for key in same_keys)


def _note(constraint: dict[str, Any], counts: dict[str, int], skew: int) -> str:
    fullest_first = sorted(counts, key=counts.__getitem__, reverse=True)
    places = abridged((f"{counts[domain]} in {domain}" for domain in fullest_first), 6)
    fix = "delete a pod where there are most"
    if not constraint.get("matchLabelKeys"):
        fix += ", and for a Deployment add `match_label_keys: [pod-template-hash]` so that old pods do not count"
    key, max_skew = constraint["topologyKey"], constraint["maxSkew"]
    return f"its pods have a skew of {skew} over {key} ({places}), and maxSkew is {max_skew}; {fix}"


def _labels(manifest: Manifest) -> dict[str, str]:
    return manifest["metadata"].get("labels") or {}
