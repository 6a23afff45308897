"""A workload's manifest, read as its controller reads it, and which of today's pods are its own."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

from .._objects.kinds import INTERMEDIATE_KINDS, KINDS, SCALED_AS, STANDS_FOR, dig, pod_selector, pod_template
from .._schema.selectors import selector_matches
from .cluster import Cluster
from .manifest import checked_placement_fields
from .model import Pod, PodsByOwner


class UpdateLimits(NamedTuple):
    """How many pods an update may add beyond the wanted number, and how many it may take away."""

    surge: int
    unavailable: int


class Workload:
    """A built-in workload or a bare pod, whose placement is to be predicted."""

    def __init__(self, manifest: dict[str, Any], default_namespace: str = "default") -> None:
        fields = checked_placement_fields(manifest)
        metadata = fields["metadata"]
        self.kind: str = manifest["kind"]
        self.name: str = metadata.get("name") or metadata.get("generateName", "")
        self.is_named = "name" in metadata
        self.namespace: str = metadata.get("namespace", default_namespace)
        # Messages use this name. A stand-in for a workload that does not exist goes by what it stands for.
        self.label: str = dig(metadata, "annotations", STANDS_FOR) or str(self)
        # An autoscaler may aim at the workload under any of these names.
        self.scale_targets = [f"{self.kind}/{self.name}", *filter(None, [dig(metadata, "annotations", SCALED_AS)])]
        self.is_daemon = self.kind == "DaemonSet"
        # `template` holds only the checked fields that decide placement, and `whole_template` all that the user gave.
        self.template = pod_template(fields)
        self.whole_template = pod_template(manifest)
        # This is the spec that holds the pod template. For a CronJob, that is the spec of its Jobs.
        self.spec = {} if self.kind == "Pod" else dig(fields, *KINDS[self.kind].template_path[:-1])
        self.replicas = _wanted_pods(self.spec)
        self._selector = {} if self.kind == "Pod" else pod_selector(fields)
        strategy = self.spec.get("strategy") or self.spec.get("updateStrategy") or {}
        self.strategy: str = strategy.get("type", "RollingUpdate")
        self._rolling_update = strategy.get("rollingUpdate") or strategy.get("rollingParams") or {}
        self.is_parallel = self.spec.get("podManagementPolicy") == "Parallel"
        self.partition: int = self._rolling_update.get("partition", 0)

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"

    def most_unavailable_daemons(self, wanted: int) -> int:
        """Return on how many of these nodes at once a DaemonSet's update leaves no ready pod."""
        if self.update_limits.surge:
            return 0
        return math.ceil(resolve_percentage(self._rolling_update.get("maxUnavailable", 1), wanted))

    @property
    def is_outline(self) -> bool:
        """Whether the manifest only outlines the pods that an operator will make. The sign is a missing image."""
        return not all(container.get("image") for container in self.whole_template["spec"]["containers"])

    @property
    def ordinals(self) -> range:
        """The numbers that end the names of a StatefulSet's pods."""
        start = dig(self.spec, "ordinals", "start") or 0
        return range(start, start + self.replicas)

    @property
    def update_limits(self) -> UpdateLimits:
        """The strategy's `maxSurge` and `maxUnavailable` as numbers of pods. A DaemonSet's hold for one node."""
        if self.strategy == "Recreate":
            return UpdateLimits(surge=0, unavailable=self.replicas)
        if self.is_daemon:
            has_surge = resolve_percentage(self._rolling_update.get("maxSurge", 0), 1) != 0
            return UpdateLimits(surge=1, unavailable=0) if has_surge else UpdateLimits(surge=0, unavailable=1)
        surge = math.ceil(resolve_percentage(self._rolling_update.get("maxSurge", "25%"), self.replicas))
        unavailable = math.floor(resolve_percentage(self._rolling_update.get("maxUnavailable", "25%"), self.replicas))
        if surge == 0 and unavailable == 0:
            # The update could never begin, so the controller lets one pod go.
            unavailable = 1
        return UpdateLimits(surge, unavailable)

    def stored(self, cluster: Cluster) -> dict[str, Any] | None:
        """Return the workload as the cluster has it now, or None if it is not there or cannot be read."""
        return dig(cluster.objects_beside(self.kind, self.namespace), self.name)

    def bound_pods(self, cluster: Cluster) -> set[Pod]:
        """Return the workload's pods that are on a node."""
        return set(self._own_pods(cluster.bound_pods_by_owner(self.namespace)))

    def pending_pods(self, cluster: Cluster) -> list[Pod]:
        """Return the workload's pods that have no node."""
        return self._own_pods(cluster.pending_pods_by_owner(self.namespace))

    def listed_pods(self, cluster: Cluster) -> list[Pod]:
        """Return all of the workload's pods, from a list of its namespace alone."""
        return self._own_pods(cluster.listed_pods_by_owner(self.namespace))

    def _own_pods(self, pods_by_owner: PodsByOwner) -> list[Pod]:
        pods = pods_by_owner.get((self.kind, self.name), [])
        if self._selector and self.kind not in INTERMEDIATE_KINDS:
            # A controller that makes its pods directly also adopts the pods that it selects and that nothing owns.
            adoptable_name = re.escape(self.name) + r"-[0-9]+" if self.kind == "StatefulSet" else ".*"
            pods = pods + [pod for pod in pods_by_owner.get(None, ()) if re.fullmatch(adoptable_name, pod.name)]
        return [pod for pod in pods if selector_matches(self._selector, pod.labels)]


def resolve_percentage(count_or_percent: int | str, total: int) -> float:
    """Return a count as it is, or a percentage such as "25%" as that share of the total. The caller rounds it."""
    if isinstance(count_or_percent, str):
        return int(count_or_percent.rstrip("%")) * total / 100
    return count_or_percent


def _wanted_pods(spec: dict[str, Any]) -> int:
    """Return how many pods the controller runs at once. A Job runs no more than it needs completions."""
    parallelism = spec.get("parallelism", 1)
    return spec.get("replicas", min(parallelism, spec.get("completions", parallelism)))
