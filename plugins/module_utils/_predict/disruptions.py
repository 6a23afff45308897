"""How many ready pods each update takes down at once, under the disruption budgets that several updates share."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, Optional

from .._findings.placement import Disruption
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_serving, is_terminating
from .._schema.selectors import selector_matches
from .cluster import Cluster
from .model import Pod
from .prediction import Prediction
from .updates.simulation import replaces_pods, running_pods
from .updates.stateful_set import max_unavailable
from .workload import resolve_percentage

BUDGET = "PodDisruptionBudget"

_PodsByLabel = dict[Optional[tuple[str, str]], list[tuple[Prediction, Pod]]]


class Disruptions(NamedTuple):
    """What the updates of a run take from shared budgets, and for which of them the budgets could not be read."""

    by_prediction: Mapping[Prediction, Sequence[Disruption]] = {}
    by_budget: Mapping[str, Sequence[Disruption]] = {}
    unread: frozenset[Prediction] = frozenset()


def disruptions_of(writes: Mapping[Prediction, Hashable], cluster: Cluster) -> Disruptions:
    """Return the disruptions of a run. `writes` maps each workload to the write that sets its update off.

    A budget counts only if the updates of two writes take pods from it, since no order of writes helps otherwise.
    """
    by_namespace = defaultdict(list)
    for prediction in writes:
        if _most_down_at_once(prediction) and replaces_pods(prediction):
            by_namespace[prediction.workload.namespace].append(prediction)
    disruptions: dict[Prediction, list[Disruption]] = defaultdict(list)
    by_budget: dict[str, list[Disruption]] = defaultdict(list)
    unread: set[Prediction] = set()
    for namespace, predictions in by_namespace.items():
        if len({writes[prediction] for prediction in predictions}) < 2:
            continue
        budgets = cluster.objects_beside(BUDGET, namespace)
        if budgets is None:
            unread.update(predictions)
        pods_by_label = _running_pods_by_label(predictions)
        for budget in (budgets or cluster.planned(BUDGET, namespace)).values():
            taken = _taken_from(budget, namespace, pods_by_label, cluster)
            if len({writes[prediction] for prediction in taken}) > 1:
                for prediction, disruption in taken.items():
                    disruptions[prediction].append(disruption)
                    by_budget[disruption.budget].append(disruption)
    return Disruptions(dict(disruptions), dict(by_budget), frozenset(unread))


def _running_pods_by_label(predictions: Sequence[Prediction]) -> _PodsByLabel:
    """File the pods under each of their labels and under None, so that a budget is not compared with every pod."""
    pods_by_label: _PodsByLabel = defaultdict(list)
    for prediction in predictions:
        for pod in running_pods(prediction):
            for label in (None, *pod.labels.items()):
                pods_by_label[label].append((prediction, pod))
    return pods_by_label


def _taken_from(
    budget: Manifest, namespace: str, pods_by_label: _PodsByLabel, cluster: Cluster
) -> dict[Prediction, Disruption]:
    # An empty selector covers every pod, and a missing one covers none.
    selector = dig(budget, "spec", "selector")
    if selector is None:
        return {}
    required_labels = (None, *(selector.get("matchLabels") or {}).items())
    covered = defaultdict(list)
    for prediction, own_pod in min((pods_by_label[label] for label in required_labels), key=len):
        if selector_matches(selector, own_pod.labels):
            covered[prediction].append(own_pod)
    if len(covered) < 2:
        return {}
    manifests = cluster.objects("Pod", namespace) or {}
    pods = [pod for pod in manifests.values() if selector_matches(selector, pod["metadata"].get("labels") or {})]
    pods = [pod for pod in pods if not is_terminating(pod)]
    ready_names = {pod["metadata"]["name"] for pod in pods if pod["spec"].get("nodeName") and is_serving(pod)}
    expected = max(dig(budget, "status", "expectedPods") or 0, len(pods))
    allowed = max(0, len(ready_names) - pods_that_must_stay(budget["spec"], expected))
    taken = {}
    for prediction, own_pods in covered.items():
        if count := _ready_pods_down(prediction, own_pods, ready_names):
            name = f"{namespace}/{budget['metadata']['name']}"
            taken[prediction] = Disruption(name, prediction.workload.label, count, allowed)
    return taken


def pods_that_must_stay(spec: Manifest, expected: int) -> int:
    """Return how many pods the budget wants to be ready. The controller rounds either percentage up."""
    if spec.get("maxUnavailable") is not None:
        return max(0, expected - math.ceil(resolve_percentage(spec["maxUnavailable"], expected)))
    return math.ceil(resolve_percentage(spec.get("minAvailable") or 0, expected))


def _ready_pods_down(prediction: Prediction, pods: Iterable[Pod], ready_names: set[str]) -> int:
    workload, ready_count = prediction.workload, sum(pod.name in ready_names for pod in pods)
    count = _most_down_at_once(prediction)
    if workload.kind in ("Deployment", "DeploymentConfig"):
        # The replicas that are unready today have used up a part of maxUnavailable.
        count -= max(0, workload.replicas - ready_count)
    return max(0, min(count, ready_count))


def _most_down_at_once(prediction: Prediction) -> int:
    workload = prediction.workload
    if not prediction.replica_groups:
        return 0
    if workload.kind == "StatefulSet":
        return min(max_unavailable(prediction) or 1, max(0, workload.replicas - workload.partition))
    return (
        workload.most_unavailable_daemons(prediction.replicas)
        if workload.is_daemon
        else workload.update_limits.unavailable
    )
