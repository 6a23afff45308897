"""The disruption budgets that the Eviction API would consult for a pod."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from ..._cluster.ownership import has_controller, owner_name
from ..._cluster.reader import ClusterReader
from ..._errors import Warn
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._objects.status import find_condition, is_ready, is_terminating
from ..._schema.selectors import selector_matches
from ..disruptions import pods_that_must_stay
from ..scenario import Scenario, pods_in


class Budget:
    """One PodDisruptionBudget."""

    def __init__(self, manifest: Manifest, count_covered_pods: Callable[[Budget], int]) -> None:
        self._count_covered_pods = count_covered_pods
        self.name: str = manifest["metadata"]["name"]
        self.namespace: str = manifest["metadata"].get("namespace") or "default"
        self.spec: dict[str, Any] = manifest["spec"]
        self.status: dict[str, Any] = manifest.get("status") or {}
        self.limit_field = "minAvailable" if self.spec.get("maxUnavailable") is None else "maxUnavailable"

    def covers(self, labels: dict[str, str]) -> bool:
        """Return whether the budget selects a pod of its namespace that has these labels."""
        return selector_matches(self.spec["selector"], labels)

    @cached_property
    def pod_count(self) -> int:
        """The number of pods that the budget expects. They are counted if its status does not say."""
        return self.status.get("expectedPods") or self._count_covered_pods(self)

    def allows_eviction_when_ready(self, with_successor: bool = False) -> bool:
        """Return whether the budget would allow an eviction with all its pods ready, and perhaps one successor."""
        return self.pod_count + with_successor > pods_that_must_stay(self.spec, self.pod_count)

    def why_it_cannot_count(self, pod: Manifest) -> str:
        """Return why the budget's controller cannot tell how many pods there should be, or empty text if it can."""
        failure = find_condition({"status": self.status}, "DisruptionAllowed", "False") or {}
        if failure.get("reason") == "SyncFailed":
            return str(failure.get("message") or "its status says SyncFailed").rstrip(".")
        if self.spec.get(self.limit_field) is None:
            return "it has neither minAvailable nor maxUnavailable"
        # Only a number in minAvailable can be checked without asking the pods' controllers for their scale.
        if self.limit_field == "minAvailable" and not isinstance(self.spec.get("minAvailable"), str):
            return ""
        if not has_controller(pod) and self.status.get("observedGeneration") and not self.status.get("expectedPods"):
            return "its pods have no controller"
        return "a Job has no scale" if (owner := owner_name(pod)) and owner.kind == "Job" else ""

    @property
    def lets_unready_pods_go(self) -> bool:
        """Whether a pod that is not ready may be evicted although the budget allows no disruption."""
        if self.spec.get("unhealthyPodEvictionPolicy") == "AlwaysAllow":
            return True
        return bool(self.status.get("currentHealthy", 0) >= self.status.get("desiredHealthy", 0) > 0)


class Budgets:
    """All the disruption budgets of a cluster."""

    def __init__(self, reader: ClusterReader, scenario: Scenario, warn: Warn) -> None:
        self._reader, self._scenario = reader, scenario
        self._pod_counts_by_namespace: dict[str, Counter[Budget]] = {}
        manifests = reader.list_objects("PodDisruptionBudget.policy")
        self.are_unread = manifests is None
        if not manifests and reader.is_kubectl_dump:
            warn(
                "The snapshot holds no disruption budget. If the cluster has any, add `pdb` to the kinds that you save."
            )
        # Each budget is filed under one label that it requires, so that a pod is not compared with every budget.
        self._by_namespace_and_label: dict[tuple[str, tuple[str, str] | None], list[Budget]] = defaultdict(list)
        for manifest in manifests or ():
            # An empty selector covers every pod, and a missing one covers none.
            if dig(manifest, "spec", "selector") is not None:
                budget = Budget(manifest, self._count_covered_pods)
                required_labels = budget.spec["selector"].get("matchLabels") or {}
                self._by_namespace_and_label[budget.namespace, _telling_label(required_labels)].append(budget)

    def holding(self, pod: Manifest) -> list[Budget]:
        """Return the budgets that have a say in the pod's eviction, in order of name."""
        if dig(pod, "status", "phase") == "Pending" or is_terminating(pod):
            return []
        covering = self._covering(pod["metadata"]["namespace"], pod["metadata"].get("labels") or {})
        budgets = sorted(covering, key=lambda budget: budget.name)
        if len(budgets) == 1 and not is_ready(pod) and budgets[0].lets_unready_pods_go:
            return []
        return budgets

    def _count_covered_pods(self, budget: Budget) -> int:
        """Return how many pods a budget covers. One pass over a namespace's pods serves all its budgets."""
        namespace = budget.namespace
        if namespace not in self._pod_counts_by_namespace:
            counts = self._pod_counts_by_namespace[namespace] = Counter()
            for pod in pods_in(self._reader, self._scenario, namespace) or ():
                if not pod.terminating:
                    counts.update(self._covering(namespace, pod.labels))
        return self._pod_counts_by_namespace[namespace][budget]

    def _covering(self, namespace: str, labels: dict[str, str]) -> Iterator[Budget]:
        for label in (None, *labels.items()):
            for budget in self._by_namespace_and_label.get((namespace, label), ()):
                if budget.covers(labels):
                    yield budget


def _telling_label(required_labels: dict[str, str]) -> tuple[str, str] | None:
    """Return one label that every selected pod has, or None if the selector requires none."""
    return next(iter(required_labels.items()), None)
