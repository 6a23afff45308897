"""A workload's manifest, read as its controller reads it, and which of today's pods are its own."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

from .._objects.kinds import INTERMEDIATE_KINDS, KINDS, dig, pod_selector, pod_template
from .._schema.selectors import selector_matches
from .cluster import Cluster
from .manifest import checked_placement_fields
from .model import ByOwner, Pod


class UpdateLimits(NamedTuple):
    """How many pods an update may add beyond the wanted number, and how many it may take away."""

    surge: int
    unavailable: int


class Workload:
    def __init__(self, manifest: dict[str, Any], default_namespace: str = "default") -> None:
        fields = checked_placement_fields(manifest)
        metadata = fields["metadata"]
        self.kind: str = manifest["kind"]
        self.name: str = metadata.get("name") or metadata.get("generateName", "")
        self.is_named = "name" in metadata
        self.namespace: str = metadata.get("namespace", default_namespace)
        self.is_daemon = self.kind == "DaemonSet"
        # The pod template as far as it decides placement, and as it was given.
        self.template = pod_template(fields)
        self.whole_template = pod_template(manifest)
        self.spec = {} if self.kind == "Pod" else dig(fields, *KINDS[self.kind].template_path[:-1])
        parallelism = self.spec.get("parallelism", 1)
        self.replicas: int = self.spec.get("replicas", min(parallelism, self.spec.get("completions", parallelism)))
        self._selector = pod_selector(fields) if self.kind != "Pod" else {}
        strategy = self.spec.get("strategy") or self.spec.get("updateStrategy") or {}
        self.strategy: str = strategy.get("type", "RollingUpdate")
        self._rolling = strategy.get("rollingUpdate") or strategy.get("rollingParams") or {}
        self.partition: int = self._rolling.get("partition", 0)

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"

    @property
    def is_outline(self) -> bool:
        """Whether it only outlines the pods that an operator will make. A real pod has its images."""
        return not all(each.get("image") for each in self.whole_template["spec"]["containers"])

    @property
    def ordinals(self) -> range:
        start = dig(self.spec, "ordinals", "start") or 0
        return range(start, start + self.replicas)

    @property
    def pace(self) -> UpdateLimits:
        if self.strategy == "Recreate":
            return UpdateLimits(0, self.replicas)
        if self.is_daemon:
            return UpdateLimits(1, 0) if resolve_percentage(self._rolling.get("maxSurge", 0), 1) else UpdateLimits(0, 1)
        surge, fewer = (
            resolve_percentage(self._rolling.get(key, "25%"), self.replicas) for key in ("maxSurge", "maxUnavailable")
        )
        # The controller lets one pod go if both come to nothing.
        return UpdateLimits(math.ceil(surge), math.floor(fewer) or int(not surge))

    def stored(self, cluster: Cluster) -> dict[str, Any] | None:
        """The workload as the cluster has it now, if it is there and can be read."""
        return dig(cluster.objects_if_readable(self.kind, self.namespace), self.name)

    def own_pods(self, cluster: Cluster) -> set[Pod]:
        """Those that are on a node."""
        return set(self._own(cluster.placed_pods(self.namespace)))

    def listed_pods(self, cluster: Cluster) -> list[Pod]:
        """All of its pods, those without a node too."""
        return self._own(cluster.listed_pods(self.namespace))

    def own_waiting_pods(self, cluster: Cluster) -> list[Pod]:
        return self._own(cluster.waiting_pods(self.namespace))

    def _own(self, pods: ByOwner) -> list[Pod]:
        own = pods.get((self.kind, self.name), [])
        if self._selector and self.kind not in INTERMEDIATE_KINDS:
            # These controllers adopt the pods that they select and that nothing owns.
            name = re.escape(self.name) + r"-[0-9]+" if self.kind == "StatefulSet" else ".*"
            own = own + [pod for pod in pods.get(None, ()) if re.fullmatch(name, pod.name)]
        return [pod for pod in own if selector_matches(self._selector, pod.labels)]


def resolve_percentage(count_or_percent: int | str, total: int) -> float:
    return int(count_or_percent.rstrip("%")) * total / 100 if isinstance(count_or_percent, str) else count_or_percent
