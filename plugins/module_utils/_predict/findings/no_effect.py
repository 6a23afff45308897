"""A preference, a toleration or a spread that matches nothing. Kubernetes accepts these without a word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig
from ..._schema.selectors import (
    Requirement,
    requirement_matches,
    requirement_text,
    requirements_of,
    selector_matches,
    term_matches,
)
from ..._schema.shapes import PREFERRED
from ..._wording import nearest, sentences
from ..model import NewPod, Taint, pod_affinity_terms
from ..prediction import Prediction
from ..rules.inter_pod_affinity import InterPodAffinity
from ..rules.node_affinity import explain_unmet_requirement, hint_for_missing_label
from ..rules.taint_toleration import tolerates
from ..scheduler import filter_by_node
from .move import Move

NO_EFFECT = FindingKind(Code.NO_EFFECT, Stops.NEVER)

# These taints come and go, or are on nodes that a managed cluster does not show, so tolerating them is no mistake.
_USUAL_TAINTS = (
    "node.kubernetes.io/",
    "node-role.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "CriticalAddonsOnly",
    "node.cilium.io/",
    "karpenter.sh/",
    "ToBeDeletedByClusterAutoscaler",
)


def no_effect(move: Move) -> Iterator[Finding]:
    """Yield a finding for every setting that matches nothing in the cluster, with a guess at what was meant."""
    prediction = move.prediction
    if not prediction.replica_groups or not prediction.cluster.nodes:
        return
    messages = [
        *_idle_node_preferences(prediction),
        *_idle_tolerations(prediction),
        *_missing_topology_keys(prediction),
        *_idle_spread_selectors(prediction.first_pod),
        *_idle_pod_preferences(move),
    ]
    for message in messages:
        yield NO_EFFECT.finding(sentences(message))


def _idle_node_preferences(prediction: Prediction) -> Iterator[str]:
    pod = prediction.first_pod
    for entry in dig(pod.spec, "affinity", "nodeAffinity", PREFERRED) or ():
        term = entry["preference"]
        requirements = term.get("matchExpressions") or []
        usable_nodes = filter_by_node(pod, prediction.cluster).feasible
        if any(term_matches(term, node.labels, node.name) for node in usable_nodes):
            continue
        if requirements and any(pool.can_meet(requirements, pod) for pool in prediction.pools.matching(pod)):
            continue
        yield f"A preferred node affinity has no effect: {_why_no_node_matches(requirements, prediction)}"


def _why_no_node_matches(requirements: list[Requirement], prediction: Prediction) -> str:
    node_labels = [node.labels for node in prediction.cluster.nodes.values()]
    if unmet := _first_unmet(requirements, node_labels):
        return prediction.pools.spelling_hint(unmet) or explain_unmet_requirement(unmet, node_labels)
    return f"no node that the pod may use has {','.join(map(requirement_text, requirements)) or 'what it asks for'}"


def _idle_tolerations(prediction: Prediction) -> Iterator[str]:
    # Only the template's tolerations are looked at, because the user cannot fix what admission adds.
    node_taints = prediction.cluster.taints
    for toleration in prediction.workload.template["spec"].get("tolerations", ()):
        key = toleration.get("key")
        if not key or key.startswith(_USUAL_TAINTS) or _matches_any_taint(toleration, node_taints):
            continue
        # Reading the pools takes requests, so it waits until no node's taint has matched.
        taints = node_taints | {taint for pool in prediction.pools.all for taint in pool.taints}
        may_have_unseen_taints = any(not pool.is_described for pool in prediction.growing_pools.values())
        if may_have_unseen_taints or _matches_any_taint(toleration, taints):
            continue
        text = str(Taint(key, toleration.get("value", ""), toleration.get("effect", ""))).rstrip(":")
        yield f'The toleration "{text}" matches no taint{_taint_hint(toleration, taints)}'


def _matches_any_taint(toleration: dict[str, Any], taints: set[Taint]) -> bool:
    return any(tolerates([toleration], taint) for taint in taints)


def _taint_hint(toleration: dict[str, Any], taints: set[Taint]) -> str:
    # The key is matched first and alone. Most taints have the same effect, which would make any two look alike.
    key = nearest(toleration["key"], {taint.key for taint in taints})
    taints_with_key = [str(taint) for taint in sorted(taints) if taint.key == key]
    guess = nearest(f"{key}={toleration.get('value', '')}:{toleration.get('effect', '')}", taints_with_key, cutoff=0)
    return f'; did you mean "{guess}"?' if guess else ""


def _missing_topology_keys(prediction: Prediction) -> Iterator[str]:
    pod, nodes = prediction.first_pod, prediction.cluster.nodes.values()
    uses = [("spread", spread["topologyKey"]) for spread in pod.spec.get("topologySpreadConstraints", ())]
    uses += [("pod affinity term", term["topologyKey"]) for term in pod_affinity_terms(pod.spec)]
    for noun, key in dict.fromkeys(uses):
        if any(key in node.labels for node in nodes):
            continue
        if any(pool.can_meet([{"key": key, "operator": "Exists"}], pod) for pool in prediction.pools.matching(pod)):
            continue
        hint = hint_for_missing_label(key, [node.labels for node in nodes])
        yield f"The {noun} over {key} has no effect, since no node has that label; {hint}"


def _idle_spread_selectors(pod: NewPod) -> Iterator[str]:
    for spread in pod.spec.get("topologySpreadConstraints", ()):
        lead = f"The spread over {spread['topologyKey']} does not spread these pods"
        requirements = requirements_of(spread.get("labelSelector") or {})
        if not requirements:
            yield f"{lead}: it has no labelSelector; select the pods' own labels"
        elif unmet := _first_unmet(requirements, [pod.labels]):
            yield f"{lead}: they lack {requirement_text(unmet)}{_label_hint(unmet, [pod.labels])}"


def _idle_pod_preferences(move: Move) -> Iterator[str]:
    for kind in ("podAffinity", "podAntiAffinity"):
        for entry in dig(move.prediction.first_pod.spec, "affinity", kind, PREFERRED) or ():
            term = entry["podAffinityTerm"]
            if term.get("labelSelector") is None:
                yield f"A preferred {kind} term has no labelSelector, so it matches no pod"
            elif reason := _why_no_pod_matches(term, move):
                yield f"A preferred {kind} term has no effect: {reason}"


def _why_no_pod_matches(term: dict[str, Any], move: Move) -> str:
    """Say why a term selects no pod of the cluster or of this run. Return empty text if it may select one."""
    pod, cluster, selector = move.prediction.first_pod, move.prediction.cluster, term["labelSelector"]
    if selector_matches(selector, pod.labels) or not cluster.read_pods():
        return ""
    if InterPodAffinity(pod, cluster).pods_selected_by(term):
        return ""
    new_pod_labels = [prediction.first_pod.labels for prediction in move.run if prediction.replica_groups]
    if any(selector_matches(selector, labels) for labels in new_pod_labels):
        return ""
    requirements = requirements_of(selector)
    label_sets = [*new_pod_labels, *(other.labels for other in cluster.pods_in(pod.namespace))]
    unmet = _first_unmet(requirements, label_sets)
    hint = _label_hint(unmet, label_sets) if unmet else ""
    return f"no pod has {','.join(map(requirement_text, requirements))}{hint}"


def _first_unmet(requirements: Sequence[Requirement], label_sets: list[dict[str, str]]) -> Requirement | None:
    """Return the first requirement that none of these sets of labels meets."""
    for requirement in requirements:
        if not any(requirement_matches(requirement, labels) for labels in label_sets):
            return requirement
    return None


def _label_hint(requirement: Requirement, label_sets: list[dict[str, str]]) -> str:
    if requirement["operator"] != "In":
        return ""
    key = nearest(requirement["key"], {key for labels in label_sets for key in labels})
    known_values = sorted({labels[key] for labels in label_sets if key in labels})
    wanted_values = requirement.get("values") or [""]
    value = nearest(wanted_values[0], known_values, cutoff=0)
    return f"; did you mean {key}={value}?" if value else ""
