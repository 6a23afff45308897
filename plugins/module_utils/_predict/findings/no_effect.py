"""A preference, a toleration or a spread that matches nothing. Kubernetes accepts these without a word."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig
from ..._schema.selectors import requirement_matches, requirement_text, requirements_of, selector_matches, term_matches
from ..._schema.shapes import PREFERRED
from ..._wording import nearest, sentences
from ..model import NewPod, Taint, pod_affinity_terms
from ..prediction import Prediction
from ..rules.inter_pod_affinity import InterPodAffinity
from ..rules.node_affinity import explain_unmet_requirement, missing_label
from ..rules.taint_toleration import tolerates
from ..scheduler import filter_by_node
from .move import Move

NO_EFFECT = FindingKind(Code.NO_EFFECT, Stops.NEVER)

# Taints that come and go, or are on nodes that a managed cluster does not show.
_USUAL_TAINTS = (
    *("node.kubernetes.io/", "node-role.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "CriticalAddonsOnly"),
    *("node.cilium.io/", "karpenter.sh/", "ToBeDeletedByClusterAutoscaler"),
)


def no_effect(move: Move) -> Iterator[Finding]:
    prediction = move.prediction
    if prediction.pods and prediction.cluster.nodes:
        pod = prediction.pods[0].pod
        for check in (_node_preferences, _tolerations, _topology_keys, _spread_selectors):
            yield from map(NO_EFFECT.finding, map(sentences, check(prediction, pod)))
        yield from map(NO_EFFECT.finding, map(sentences, _pod_preferences(move, pod)))


def _node_preferences(prediction: Prediction, pod: NewPod) -> Iterator[str]:
    nodes, pools = prediction.cluster.nodes.values(), prediction.pools
    for entry in dig(pod.spec, "affinity", "nodeAffinity", PREFERRED) or ():
        term = entry["preference"]
        wishes = term.get("matchExpressions") or []
        if any(term_matches(term, each.labels, each.name) for each in filter_by_node(pod, prediction.cluster).feasible):
            continue
        if wishes and any(pool.allows(wishes, pod) for pool in pools.matching(pod)):
            continue
        labels = [node.labels for node in nodes]
        missed = next((wish for wish in wishes if not any(requirement_matches(wish, each) for each in labels)), None)
        if missed:
            fault = next(pools.respellings(missed), None) or explain_unmet_requirement(missed, labels)
        else:
            fault = f"no node that the pod may use has {','.join(map(requirement_text, wishes)) or 'what it asks for'}"
        yield f"A preferred node affinity has no effect: {fault}"


def _tolerations(prediction: Prediction, _pod: NewPod) -> Iterator[str]:
    """Those of the template only: what admission adds is not the user's to mend."""
    cluster = prediction.cluster
    for toleration in prediction.workload.template["spec"].get("tolerations", ()):
        key = toleration.get("key")
        if not key or key.startswith(_USUAL_TAINTS) or any(tolerates([toleration], t) for t in cluster.taints):
            continue
        taints = {*cluster.taints, *(taint for pool in prediction.pools.all for taint in pool.taints)}
        is_hidden = any(not pool.is_described for pool in prediction.growing_pools.values())
        if not (is_hidden or any(tolerates([toleration], taint) for taint in taints)):
            text = str(Taint(key, toleration.get("value", ""), toleration.get("effect", ""))).rstrip(":")
            yield f'The toleration "{text}" matches no taint{_nearest_taint(toleration, taints)}'


def _nearest_taint(toleration: dict[str, Any], taints: set[Taint]) -> str:
    """The effect is the same word in most taints, so it would make any two look alike."""
    key = nearest(toleration["key"], {taint.key for taint in taints})
    alike = {str(taint): taint for taint in sorted(taints) if taint.key == key}
    guess = nearest(f"{key}={toleration.get('value', '')}:{toleration.get('effect', '')}", alike, cutoff=0)
    return f'; did you mean "{guess}"?' if guess else ""


def _topology_keys(prediction: Prediction, pod: NewPod) -> Iterator[str]:
    nodes = prediction.cluster.nodes.values()
    rules = {"spread": pod.spec.get("topologySpreadConstraints", ()), "pod affinity term": pod_affinity_terms(pod.spec)}
    for noun, key in dict.fromkeys((noun, rule["topologyKey"]) for noun, each in rules.items() for rule in each):
        if any(key in node.labels for node in nodes):
            continue
        if not any(pool.allows([{"key": key, "operator": "Exists"}], pod) for pool in prediction.pools.matching(pod)):
            hint = missing_label(key, [node.labels for node in nodes])
            yield f"The {noun} over {key} has no effect, since no node has that label; {hint}"


def _spread_selectors(_prediction: Prediction, pod: NewPod) -> Iterator[str]:
    for spread in pod.spec.get("topologySpreadConstraints", ()):
        lead = f"The spread over {spread['topologyKey']} does not spread these pods"
        wishes = requirements_of(spread.get("labelSelector") or {})
        if not wishes:
            yield f"{lead}: it has no labelSelector; select the pods' own labels"
        elif missed := next((wish for wish in wishes if not requirement_matches(wish, pod.labels)), None):
            yield f"{lead}: they lack {requirement_text(missed)}{_nearest_label(missed, [pod.labels])}"


def _pod_preferences(move: Move, pod: NewPod) -> Iterator[str]:
    cluster = move.prediction.cluster
    for kind in ("podAffinity", "podAntiAffinity"):
        for entry in dig(pod.spec, "affinity", kind, PREFERRED) or ():
            term = entry["podAffinityTerm"]
            selector = term.get("labelSelector")
            if selector is None:
                yield f"A preferred {kind} term has no labelSelector, so it matches no pod"
                continue
            if selector_matches(selector, pod.labels) or not cluster.read_pods():
                continue
            coming = [each.pods[0].pod.labels for each in move.run if each.pods]
            if InterPodAffinity(pod, cluster).selected(term) or any(selector_matches(selector, c) for c in coming):
                continue
            wishes = requirements_of(selector)
            known = [*coming, *(other.labels for other in cluster.select({}, [pod.namespace]))]
            missed = next(
                (wish for wish in wishes if not any(requirement_matches(wish, labels) for labels in known)), None
            )
            hint = _nearest_label(missed, known) if missed else ""
            yield f"A preferred {kind} term has no effect: no pod has {','.join(map(requirement_text, wishes))}{hint}"


def _nearest_label(wish: Any, known: list[dict[str, str]]) -> str:
    key = nearest(wish["key"], {key for labels in known for key in labels})
    values = {labels[key] for labels in known if key in labels}
    value = nearest(next(iter(wish.get("values") or ()), ""), sorted(values), cutoff=0)
    return f"; did you mean {key}={value}?" if value and wish["operator"] == "In" else ""
