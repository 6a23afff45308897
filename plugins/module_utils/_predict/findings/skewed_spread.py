"""A hard spread counts the old pods during the update, so the new pods may end up uneven once those are gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig, pod_template
from ..._schema.selectors import selector_matches
from ..._wording import counted
from ..model import hard_spread_constraints
from ..prediction import Prediction
from ..rules.pod_topology_spread import counted_pods_by_domain
from ..updates.simulation import replaces_pods
from ..workload import Workload
from .move import Move

SKEWED_SPREAD = FindingKind(Code.SKEWED_SPREAD, Stops.NEVER)


class _Domain(NamedTuple):
    """The pods that a constraint counts in one zone, node or other domain."""

    old_pods: int
    # These are the new pods, and the pods of other workloads.
    lasting_pods: int
    takes_new_pods: bool


def skewed_spread(move: Move) -> Iterator[Finding]:
    """Yield a finding for every hard spread that a Deployment's rolling update may leave broken."""
    prediction = move.prediction
    workload = prediction.workload
    if workload.kind != "Deployment" or not prediction.nodes:
        return
    for constraint in hard_spread_constraints(prediction.first_pod.spec):
        selector = constraint.get("labelSelector")
        if not selector or not selector_matches(selector, prediction.first_pod.labels) or not replaces_pods(prediction):
            continue
        domains = _domains(constraint, prediction)
        if _is_kept_today(constraint, domains, prediction):
            continue
        skew = _worst_final_skew(domains, constraint["maxSkew"], workload)
        if skew > constraint["maxSkew"]:
            yield SKEWED_SPREAD.finding(
                f"The spread over {constraint['topologyKey']} also counts the old pods during the update, so the "
                f"domains may end up {counted(skew, 'pod')} apart, although maxSkew is {constraint['maxSkew']}. "
                "To fix: add `match_label_keys: [pod-template-hash]` to that constraint."
            )


def _domains(constraint: dict[str, Any], prediction: Prediction) -> Counter[_Domain]:
    """Return how many domains are in each state. Counting them so keeps a spread over thousands of nodes quick."""
    cluster = prediction.cluster
    open_domains = {cluster.nodes[name].labels.get(constraint["topologyKey"]) for name in prediction.nodes}
    domains: Counter[_Domain] = Counter()
    for name, pods in counted_pods_by_domain(constraint, prediction.first_pod, cluster).items():
        old_pods = len(prediction.own_pods.intersection(pods))
        domains[_Domain(old_pods, len(pods) - old_pods, name in open_domains)] += 1
    return domains


def _is_kept_today(constraint: dict[str, Any], domains: Counter[_Domain], prediction: Prediction) -> bool:
    """Return whether the workload has this spread already and meets it. The write is then as risky as any deploy."""
    stored = prediction.workload.stored(prediction.cluster)
    stored_constraints = hard_spread_constraints(dig(pod_template(stored), "spec")) if stored else ()
    has_it = any(other["topologyKey"] == constraint["topologyKey"] for other in stored_constraints)
    totals = [domain.old_pods + domain.lasting_pods for domain in domains]
    return has_it and max(totals, default=0) - min(totals, default=0) <= constraint["maxSkew"]


def _worst_final_skew(domains: Counter[_Domain], max_skew: int, workload: Workload) -> int:
    """Play the update through with the worst choices that the scheduler and the controller may make.

    Return the skew that is left, or 0 if the old pods play no part or the update does not come to its end.
    """
    domains, limits, wanted = domains.copy(), workload.update_limits, workload.replicas
    old_pods = sum(domain.old_pods * count for domain, count in domains.items())
    if not old_pods or limits.unavailable >= wanted:
        return 0
    new_pods = 0
    while old_pods or (new_pods < wanted and _skew(domains) > max_skew):
        may_create = new_pods < wanted and old_pods + new_pods < wanted + limits.surge
        may_stop = old_pods and old_pods + new_pods > wanted - limits.unavailable
        if may_create and _place_new_pod(domains, max_skew):
            new_pods += 1
        elif may_stop:
            _stop_old_pod(domains)
            old_pods -= 1
        else:
            return 0
    return _skew(domains)


def _place_new_pod(domains: Counter[_Domain], max_skew: int) -> bool:
    """Put a pod into the allowed domain that will be the fullest in the end. Return whether there is one."""
    lowest = min(domain.old_pods + domain.lasting_pods for domain in domains)
    allowed = [
        domain
        for domain in domains
        if domain.takes_new_pods and domain.old_pods + domain.lasting_pods < lowest + max_skew
    ]
    if allowed:
        fullest = max(allowed, key=_fullness)
        _replace(domains, fullest, fullest._replace(lasting_pods=fullest.lasting_pods + 1))
    return bool(allowed)


def _stop_old_pod(domains: Counter[_Domain]) -> None:
    """Stop a pod in the domain that will be the fullest in the end, which lets yet another new pod in there."""
    fullest = max((domain for domain in domains if domain.old_pods), key=_fullness)
    _replace(domains, fullest, fullest._replace(old_pods=fullest.old_pods - 1))


def _fullness(domain: _Domain) -> tuple[int, int]:
    return domain.lasting_pods, -domain.old_pods


def _replace(domains: Counter[_Domain], before: _Domain, after: _Domain) -> None:
    domains[after] += 1
    domains[before] -= 1
    if not domains[before]:
        del domains[before]


def _skew(domains: Counter[_Domain]) -> int:
    counts = [domain.lasting_pods for domain in domains]
    return max(counts) - min(counts)
