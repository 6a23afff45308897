"""What `kubectl drain` would lose, or wait on."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from ...._errors import Warn
from ...._findings.finding import Code, Finding, FindingKind, Stops
from ...._objects.kinds import dig
from ...._objects.reference import Manifest
from ...._objects.status import is_ready, is_terminating
from ...._predict.model import Pod
from ...._predict.workload import resolve_percentage
from ...._schema.selectors import selector_matches
from ...._wording import abridged
from ..batches import Batch, controller_of
from ..reading import ClusterReading

_BUDGET = "PodDisruptionBudget.policy"


def losses(batch: Batch, volumes: list[Manifest]) -> Iterator[Finding]:
    """`volumes` are those that its claims are bound to."""
    if not batch.pods:
        return
    pod = batch.pods[0]
    if not controller_of(pod):
        yield FindingKind(Code.BARE_POD, Stops.UNDER_STRICT).finding(
            "No controller owns it, so nothing would make it again, and a drain stops at it without --force. "
            "To fix: run it from a Deployment or a Job, or delete it.",
        )
    own = pod["spec"].get("volumes") or ()
    if names := [each["name"] for each in own if "emptyDir" in each]:
        yield FindingKind(Code.LOCAL_DATA, Stops.NEVER).finding(
            f"The data in emptyDir {abridged(names, 3)} is lost, so a drain needs --delete-emptydir-data."
        )
    on_node = [f"hostPath {each['name']}" for each in own if "hostPath" in each]
    on_node += [f"volume {each['metadata']['name']}" for each in volumes if each["spec"].keys() & {"local", "hostPath"}]
    if on_node:
        yield FindingKind(Code.LOCAL_DATA, Stops.NEVER).finding(
            f"The data in {abridged(on_node, 3)} stays on the node, and a drain does not warn of it."
        )


class Budgets:
    def __init__(self, reading: ClusterReading, warn: Warn) -> None:
        self._reading = reading
        listed = reading.reader.list_objects(_BUDGET)
        if listed is None:
            warn(f"Disruption budgets were not checked: they {reading.reader.why_unread}.")
        elif not (listed or reading.reader.is_live):
            warn(
                "The snapshot holds no disruption budget. If the cluster has any, add `pdb` to the kinds that you save."
            )
        self._by_namespace: dict[str, list[Manifest]] = defaultdict(list)
        for budget in listed or ():
            if dig(budget, "spec", "selector") is not None:  # An empty one covers every pod, and a missing one none.
                self._by_namespace[budget["metadata"].get("namespace")].append(budget)

    def findings(self, batch: Batch) -> Iterator[Finding]:
        for pod in batch.pods:
            if dig(pod, "status", "phase") == "Pending" or is_terminating(pod):
                continue
            labels = pod["metadata"].get("labels") or {}
            own = [
                each
                for each in self._by_namespace.get(batch.subject.namespace, ())
                if selector_matches(each["spec"]["selector"], labels)
            ]
            if own[1:]:
                names = abridged(each["metadata"]["name"] for each in own)
                yield FindingKind(Code.EVICTION_BLOCKED, Stops.UNDER_STRICT).finding(
                    f"The disruption budgets {names} cover the same pod, and Kubernetes evicts no such pod. "
                    "To fix: leave it in one of them.",
                )
            elif own and (is_ready(pod) or not _lets_unready_go(own[0])):
                yield from self._of_budget(own[0])

    def _of_budget(self, budget: Manifest) -> Iterator[Finding]:
        name, spec, status = budget["metadata"]["name"], budget["spec"], budget.get("status") or {}
        count = status.get("expectedPods") or len(self._covered(budget))
        key = "maxUnavailable" if "maxUnavailable" in spec else "minAvailable"
        share = math.ceil(resolve_percentage(spec.get(key, 0), count))
        if (share if key == "maxUnavailable" else count - share) <= 0:
            yield FindingKind(Code.EVICTION_BLOCKED, Stops.UNDER_STRICT).finding(
                f"The disruption budget {name} never allows an eviction: {key} is {spec.get(key)}, of {count}. "
                f"To fix: {'raise it' if key == 'maxUnavailable' else 'lower it, or add a replica'}.",
            )
        elif status.get("observedGeneration") and not status.get("disruptionsAllowed"):
            yield FindingKind(Code.EVICTION_WAITS, Stops.NEVER).finding(
                f"The disruption budget {name} allows no eviction now: {status.get('currentHealthy', 0)} of its "
                f"{count} pods are ready. A drain waits until it does.",
            )

    def _covered(self, budget: Manifest) -> list[Pod]:
        there = (pod for pod in self._reading.pods or () if pod.namespace == budget["metadata"]["namespace"])
        return [
            pod for pod in there if not pod.terminating and selector_matches(budget["spec"]["selector"], pod.labels)
        ]


def _lets_unready_go(budget: Manifest) -> bool:
    status = budget.get("status") or {}
    is_kept = status.get("currentHealthy", 0) >= status.get("desiredHealthy", 0) > 0
    return bool(is_kept or budget["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow")
