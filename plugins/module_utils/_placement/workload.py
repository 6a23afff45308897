"""What a workload's controller would create, and which of today's pods are its own."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from typing import Any

from .._objects.kinds import KINDS, dig, pod_selector, pod_template
from .._schema.labels import selector_matches
from .admission import admit
from .claims import find_volumes
from .cluster import Cluster
from .manifest import checked
from .model import NewPod, Pod, Unknown

# Labels that a controller adds. Their real values cannot be known, but no pod has them yet.
_NEW = "(new)"
_JOB_LABELS = ("controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name")
_REVISION_LABELS = {
    "Deployment": ("pod-template-hash",),
    "StatefulSet": ("controller-revision-hash",),
    "DaemonSet": ("controller-revision-hash", "pod-template-generation"),
    "DeploymentConfig": ("deployment",),
    "Job": _JOB_LABELS,
    "CronJob": _JOB_LABELS,
}
# A Deployment owns its pods through a ReplicaSet named `<its name>-<suffix>`, and the others likewise.
_GO_BETWEENS = {"ReplicaSet": "Deployment", "ReplicationController": "DeploymentConfig", "Job": "CronJob"}
_DAEMON_TOLERATIONS = {
    "not-ready": "NoExecute",
    "unreachable": "NoExecute",
    "disk-pressure": "NoSchedule",
    "memory-pressure": "NoSchedule",
    "pid-pressure": "NoSchedule",
    "unschedulable": "NoSchedule",
}


class Workload:
    def __init__(self, manifest: dict[str, Any], default_namespace: str = "default") -> None:
        self._manifest = checked(manifest)
        self._template = pod_template(self._manifest)
        metadata = self._manifest["metadata"]
        self.kind: str = manifest["kind"]
        self.name: str = metadata.get("name") or metadata.get("generateName", "")
        self.namespace: str = metadata.get("namespace", default_namespace)
        self.is_daemon = self.kind == "DaemonSet"
        self._spec = {} if self.kind == "Pod" else dig(self._manifest, *KINDS[self.kind].template_path[:-1])
        parallelism = self._spec.get("parallelism", 1)
        self.replicas: int = self._spec.get("replicas", min(parallelism, self._spec.get("completions", parallelism)))

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"

    def new_pods(self, cluster: Cluster) -> list[tuple[NewPod, int]]:
        """Each different pod with the number wanted of it: at least one in all. May raise RefusedError.

        Admission changes this workload's copy of the template, so call it once.
        """
        spec = self._template["spec"]
        labels = {**self._controller_labels(), **(dig(self._template, "metadata", "labels") or {})}
        if self.is_daemon:
            effects = {
                **_DAEMON_TOLERATIONS,
                **({"network-unavailable": "NoSchedule"} if spec.get("hostNetwork") else {}),
            }
            spec.setdefault("tolerations", []).extend(
                {"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect}
                for name, effect in effects.items()
            )
        own_tolerations = list(spec.get("tolerations", ()))
        unknowns = [*admit(spec, labels, self.namespace, cluster), *_unmodelled(spec)]
        if self.is_daemon:
            # Its controller picks the nodes before admission adds any toleration.
            spec["tolerations"] = own_tolerations
        metadata = {"name": self.name, "namespace": self.namespace, "labels": labels}
        pods = []
        for claims, count in self._template_claims(cluster):
            volumes = [volume for volume in spec.get("volumes", ()) if volume.get("name") not in claims]
            volumes += [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for name, claim in claims.items()]
            pod = NewPod({"metadata": metadata, "spec": {**spec, "volumes": volumes}}, self.is_daemon)
            pod.unknowns += unknowns
            find_volumes(pod, cluster, claims.values())
            pods.append((pod, count))
        return pods

    def own_pods(self, cluster: Cluster) -> set[Pod]:
        selector = pod_selector(self._manifest) if self.kind != "Pod" else {}
        owned = _pods_by_owner(cluster, self.namespace).get((self.kind, self.name), ())
        own = {pod for pod in owned if selector_matches(selector, pod.labels)}
        if selector and self.kind not in _GO_BETWEENS.values():
            # These controllers adopt the pods that they select and that nothing owns.
            name = re.escape(self.name) + r"-[0-9]+" if self.kind == "StatefulSet" else ".*"
            selected = cluster.select(selector, [self.namespace])
            own.update(each for each in selected if not each.owner and re.fullmatch(name, each.name))
        return own

    def must_surge(self) -> bool:
        """Whether an update keeps every old pod until a new one is ready."""
        strategy = self._spec.get("updateStrategy" if self.is_daemon else "strategy", {})
        pace = strategy.get("rollingUpdate") or strategy.get("rollingParams") or {}
        if not strategy.get("type", "Rolling").startswith("Rolling"):
            return False
        if self.is_daemon:
            return _scaled(pace.get("maxSurge", 0), 1) > 0
        surge, unavailable = (_scaled(pace.get(key, "25%"), self.replicas) for key in ("maxSurge", "maxUnavailable"))
        return self.kind in ("Deployment", "DeploymentConfig") and surge > 0 and math.floor(unavailable) == 0

    def _controller_labels(self) -> dict[str, str]:
        labels = dict.fromkeys(_REVISION_LABELS.get(self.kind, ()), f"{_NEW}{self.name}")
        if self.kind == "Job":
            labels.update({"job-name": self.name, "batch.kubernetes.io/job-name": self.name})
        if self.kind == "DeploymentConfig":
            labels["deploymentconfig"] = self.name
        return labels

    def _template_claims(self, cluster: Cluster) -> list[tuple[dict[str, str], int]]:
        """A StatefulSet's replicas differ in their claims. Those whose claims do not exist yet are alike."""
        wanted = max(self.replicas, 1)
        names = [template["metadata"]["name"] for template in self._spec.get("volumeClaimTemplates", ())]
        if not names:
            return [({}, wanted)]
        start = dig(self._spec, "ordinals", "start") or 0
        ordinals = range(start, start + wanted)
        prefixes = {f"{name}-{self.name}" for name in names}
        existing = (claim.rpartition("-") for claim in cluster.objects("PersistentVolumeClaim", self.namespace) or ())
        numbers = {int(number) for prefix, _dash, number in existing if prefix in prefixes and number.isdecimal()}
        counts = {ordinal: 1 for ordinal in sorted(numbers) if ordinal in ordinals}
        if len(counts) < wanted:
            counts[next(ordinal for ordinal in ordinals if ordinal not in numbers)] = wanted - len(counts)
        return [({name: f"{name}-{self.name}-{ordinal}" for name in names}, count) for ordinal, count in counts.items()]


def _unmodelled(spec: dict[str, Any]) -> list[Unknown]:
    unknowns = [Unknown(f"resource claim {claim['name']}") for claim in spec.get("resourceClaims", ())]
    unknowns += [Unknown(f"scheduling gate {gate['name']}") for gate in spec.get("schedulingGates", ())]
    if any(toleration.get("operator") in ("Gt", "Lt") for toleration in spec["tolerations"]):
        unknowns.append(Unknown("a toleration that compares numbers", may_help=True))
    if spec.get("schedulerName", "default-scheduler") != "default-scheduler" and not spec.get("nodeName"):
        unknowns.append(Unknown(f"another scheduler, {spec['schedulerName']}", may_help=True))
    return unknowns


def _pods_by_owner(cluster: Cluster, namespace: str) -> dict[tuple[str, str], list[Pod]]:
    if ("owners", namespace) not in cluster.memo:
        index = cluster.memo["owners", namespace] = defaultdict(list)
        for pod in cluster.select({}, [namespace]):
            index["Pod", pod.name].append(pod)
            if pod.owner:
                kind, name = pod.owner
                index[kind, name].append(pod)
                if kind in _GO_BETWEENS:
                    index[_GO_BETWEENS[kind], name.rpartition("-")[0]].append(pod)
    return cluster.memo["owners", namespace]


def _scaled(count_or_percent: int | str, total: int) -> float:
    return int(count_or_percent[:-1]) * total / 100 if isinstance(count_or_percent, str) else count_or_percent
