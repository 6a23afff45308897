"""The random clusters of the drain's proof. Each keeps to its own nodes and namespace, so that many can run at once."""

from __future__ import annotations

from random import Random
from typing import Any

from tools import objects

Manifest = dict[str, Any]

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
# The stand-in kubelet reads from these annotations how many seconds a pod takes to become ready, and to end.
START_SECONDS, STOP_SECONDS = "proof/start-seconds", "proof/stop-seconds"

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_STRATEGIES = [
    *[{}] * 5,
    {"type": "Recreate"},
    {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
    {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}},
    {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": "50%"}},
]
_BUDGETS: list[Manifest] = [
    *({"minAvailable": least} for least in (1, "50%", "100%")),
    *({"maxUnavailable": most} for most in (0, 1, 1, 1)),
]
_SPREAD_OPTIONS: list[Manifest] = [{}, *[{"nodeTaintsPolicy": "Honor"}] * 2, {"matchLabelKeys": ["pod-template-hash"]}]
_IGNORE_DISRUPTION = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}


class Case:
    """One cluster, and the options of its drain. The same seed gives the same cluster under any name."""

    def __init__(self, seed: int, name: str) -> None:
        self.seed, self.name = seed, name
        self._random = Random(seed)
        self.nodes: list[Manifest] = []
        self.workloads: list[Manifest] = []
        # These are the budgets, quotas, claims and volumes.
        self.companions: list[Manifest] = []
        self.selector = f"case={name},pool=old"
        self.options: dict[str, Any] = {"nodes": self.selector}

    @classmethod
    def at_random(cls, seed: int, name: str) -> Case:
        """Return a cluster whose other nodes have little room, and whose workloads are hard to move in many ways."""
        case = cls(seed, name)
        case._fill_at_random()
        return case

    @classmethod
    def of_each_kind(cls, name: str) -> Case:
        """Return a small cluster with every kind of step, all of whose pods start on the old node."""
        case = cls(0, name)
        case.add_node("old", "a", cpu=8)
        case.add_node("new", "a", cpu=8)
        case.add_workload("Deployment", "single", 1)
        case.add_budget("single", minAvailable=1)
        case.add_workload("Deployment", "pair", 2)
        case.add_workload("StatefulSet", "store", 2)
        case.add_workload("DaemonSet", "agent", 0)
        return case

    def add_node(self, pool: str, zone: str, cpu: int) -> None:
        """Add a node to a pool."""
        node = objects.node(f"{self.name}-{pool}-{len(self.nodes)}", {"case": self.name, "pool": pool, ZONE: zone})
        node["status"]["allocatable"]["cpu"] = str(cpu)
        self.nodes.append(node)

    def add_workload(self, kind: str, app: str, replicas: int, millicores: int = 100, **pod_spec: Any) -> Manifest:
        """Add a workload whose pods take up to a second to start, and return it."""
        containers = [{"name": "app", "image": "app:1", "resources": {"requests": {"cpu": f"{millicores}m"}}}]
        defaults = {"containers": containers, "nodeSelector": {"case": self.name}, "terminationGracePeriodSeconds": 30}
        workload = objects.workload(kind, app, self.name, None, replicas, **{**defaults, **pod_spec})
        seconds = {START_SECONDS: self._random.uniform(0.2, 1), STOP_SECONDS: self._random.uniform(0, 0.5)}
        workload["spec"]["template"]["metadata"]["annotations"] = {
            key: f"{value:.2f}" for key, value in seconds.items()
        }
        self.workloads.append(workload)
        return workload

    def add_budget(self, app: str, **limit: Any) -> None:
        """Add a disruption budget over an app's pods."""
        self._add("policy/v1", "PodDisruptionBudget", app, {"selector": {"matchLabels": {"app": app}}, **limit})

    def add_disk(self, app: str) -> list[Manifest]:
        """Add a ReadWriteOnce claim with its volume, and return a pod's `volumes` for it."""
        shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
        volume_name, size = f"{self.name}-{app}", {"storage": "1Gi"}
        self._add(
            "v1",
            "PersistentVolume",
            volume_name,
            {**shared, "capacity": size, "csi": {"driver": "disk", "volumeHandle": volume_name}},
        )
        claim = self._add(
            "v1", "PersistentVolumeClaim", app, {**shared, "resources": {"requests": size}, "volumeName": volume_name}
        )
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        return [{"name": "data", "persistentVolumeClaim": {"claimName": app}}]

    def add_quota(self, pods: int) -> None:
        """Add a quota on the number of pods."""
        self._add("v1", "ResourceQuota", "team", {"hard": {"pods": str(pods)}})

    def pod_count(self, workload: Manifest) -> int:
        """Return how many pods a workload wants."""
        return len(self.nodes) if workload["kind"] == "DaemonSet" else int(workload["spec"].get("replicas", 1))

    def _add(self, api_version: str, kind: str, name: str, spec: Manifest) -> Manifest:
        metadata = {"name": name} if kind == "PersistentVolume" else {"name": name, "namespace": self.name}
        self.companions.append({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
        return self.companions[-1]

    def _fill_at_random(self) -> None:
        random = self._random
        for index in range(random.randint(1, 3)):
            self.add_node("old", "abc"[index], cpu=8)
        for index in range(random.randint(2, 4)):
            self.add_node("new", "abc"[index % 3], cpu=random.randint(2, 4))
        self.options["serial"] = random.choice([1, 1, 2, 3])
        for index in range(random.randint(2, 4)):
            self._add_random_workload(f"app{index}")
        if random.random() < 0.25:
            self.add_workload("DaemonSet", "agent", 0)
        if random.random() < 0.2:
            self.add_quota(sum(map(self.pod_count, self.workloads)) + random.randint(0, 2))

    def _add_random_workload(self, app: str) -> None:
        random = self._random
        kind = random.choices(["Deployment", "StatefulSet", "ReplicaSet", "Job"], [13, 5, 1, 1])[0]
        has_disk = kind == "Deployment" and random.random() < 0.08
        replicas = 1 if has_disk else random.choice([1, 1, 2, 2, 3, 4])
        rules = {"volumes": self.add_disk(app)} if has_disk else self._random_rules(app, replicas)
        spec = self.add_workload(kind, app, replicas, random.choice([100, 250, 500, 500, 1000, 1500]), **rules)["spec"]
        if kind == "Deployment":
            spec.update(strategy=random.choice(_STRATEGIES), minReadySeconds=int(random.random() < 0.1))
        elif kind == "StatefulSet":
            spec["podManagementPolicy"] = random.choice(["OrderedReady", "Parallel"])
        elif kind == "Job":
            spec.update(
                random.choice([{}, {"backoffLimit": 0}, {"backoffLimit": 0, "podFailurePolicy": _IGNORE_DISRUPTION}])
            )
        if random.random() < 0.35:
            # Without a surge, most of the budgets block every drain, and so would prove little.
            may_be_tight = (kind == "Deployment" and not spec["strategy"]) or random.random() < 0.25
            self.add_budget(app, **(random.choice(_BUDGETS) if may_be_tight else {"maxUnavailable": 1}))

    def _random_rules(self, app: str, replicas: int) -> Manifest:
        random = self._random
        rule = random.choices(["none", "apart", "spread", "near", "pinned", "prefers"], [40, 6, 9, 2, 1, 3])[0]
        key = random.choice([HOST, ZONE])
        term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}
        if rule == "apart" and replicas <= len({node["metadata"]["labels"][key] for node in self.nodes}):
            return {"affinity": {"podAntiAffinity": {_REQUIRED: [term]}}}
        if rule == "spread":
            extra = random.choice(_SPREAD_OPTIONS)
            return {
                "topologySpreadConstraints": [{**term, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **extra}]
            }
        if rule == "near":
            return {
                "affinity": {"podAffinity": {_REQUIRED: [{**term, "labelSelector": {"matchLabels": {"app": "app0"}}}]}}
            }
        if rule == "prefers":
            preference = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["a"]}]}
            entry = {"weight": 100, "preference": preference}
            return {"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [entry]}}}
        return {"nodeSelector": {"case": self.name, "pool": "old"}} if rule == "pinned" else {}
