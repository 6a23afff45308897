"""A workload's manifest, read as its controller reads it, and which of today's pods are its own."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, Optional

from .._objects.kinds import KINDS, dig, pod_selector, pod_template
from .._schema.labels import selector_matches
from .cluster import Cluster
from .manifest import checked
from .model import Pod

# A Deployment owns its pods through a ReplicaSet named `<its name>-<suffix>`, and the others likewise.
OWNS_THROUGH = {"Deployment": "ReplicaSet", "DeploymentConfig": "ReplicationController", "CronJob": "Job"}
_OWNED_BY = {owned: owner for owner, owned in OWNS_THROUGH.items()}
_ByOwner = dict[Optional[tuple[str, str]], list[Pod]]


class Pace(NamedTuple):
    """How many pods an update may add beyond the wanted number, and how many it may take away."""

    surge: int
    unavailable: int


class Workload:
    def __init__(self, manifest: dict[str, Any], default_namespace: str = "default") -> None:
        fields = checked(manifest)
        metadata = fields["metadata"]
        self.kind: str = manifest["kind"]
        self.name: str = metadata.get("name") or metadata.get("generateName", "")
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
    def pace(self) -> Pace:
        if self.strategy == "Recreate":
            return Pace(0, self.replicas)
        if self.is_daemon:
            return Pace(1, 0) if _scaled(self._rolling.get("maxSurge", 0), 1) else Pace(0, 1)
        surge, fewer = (_scaled(self._rolling.get(key, "25%"), self.replicas) for key in ("maxSurge", "maxUnavailable"))
        # The controller lets one pod go if both come to nothing.
        return Pace(math.ceil(surge), math.floor(fewer) or int(not surge))

    def stored(self, cluster: Cluster) -> dict[str, Any] | None:
        """The workload as the cluster has it now, if it is there and can be read."""
        return dig(cluster.objects_if_readable(self.kind, self.namespace), self.name)

    def own_pods(self, cluster: Cluster) -> set[Pod]:
        """Those that are on a node."""
        if ("placed pods", self.namespace) not in cluster.memo:
            cluster.memo["placed pods", self.namespace] = by_owner(cluster.select({}, [self.namespace]))
        return set(self._own(cluster.memo["placed pods", self.namespace]))

    def listed_pods(self, cluster: Cluster) -> list[Pod]:
        """All of its pods, those without a node too. It takes a list of its namespace's pods."""
        if ("listed pods", self.namespace) not in cluster.memo:
            listed = cluster.objects("Pod", self.namespace) or {}
            cluster.memo["listed pods", self.namespace] = by_owner(map(Pod, listed.values()))
        return self._own(cluster.memo["listed pods", self.namespace])

    def own_waiting_pods(self, cluster: Cluster) -> list[Pod]:
        if ("waiting pods", self.namespace) not in cluster.memo:
            waiting = (pod for pod in cluster.waiting if pod.namespace == self.namespace)
            cluster.memo["waiting pods", self.namespace] = by_owner(waiting)
        return self._own(cluster.memo["waiting pods", self.namespace])

    def _own(self, pods: _ByOwner) -> list[Pod]:
        own = pods.get((self.kind, self.name), [])
        if self._selector and self.kind not in OWNS_THROUGH:
            # These controllers adopt the pods that they select and that nothing owns.
            name = re.escape(self.name) + r"-[0-9]+" if self.kind == "StatefulSet" else ".*"
            own = own + [pod for pod in pods.get(None, ()) if re.fullmatch(name, pod.name)]
        return [pod for pod in own if selector_matches(self._selector, pod.labels)]


def by_owner(pods: Iterable[Pod]) -> _ByOwner:
    index: _ByOwner = defaultdict(list)
    for pod in pods:
        index["Pod", pod.name].append(pod)
        index[pod.owner].append(pod)
        if pod.owner and pod.owner[0] in _OWNED_BY:
            index[_OWNED_BY[pod.owner[0]], pod.owner[1].rpartition("-")[0]].append(pod)
    return index


def _scaled(count_or_percent: int | str, total: int) -> float:
    return int(count_or_percent[:-1]) * total / 100 if isinstance(count_or_percent, str) else count_or_percent
