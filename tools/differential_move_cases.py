"""Random moves: a few running workloads with strategies, quotas and volumes, and a change to some of them."""

from __future__ import annotations

import copy
from random import Random
from typing import Any

from tools import objects
from tools.differential_cases import HOST, REQUIRED, ZONE, Manifest

DRIVER = "disk.example.com"
_SIZES = ["250m", "500m", "500m", "1", "1500m"]
_DEPLOYMENT_STRATEGIES = [
    {},
    {},
    {"type": "Recreate"},
    {"type": "Recreate"},
    {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
    {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}},
    {"rollingUpdate": {"maxSurge": "50%", "maxUnavailable": "50%"}},
]


class MoveCase:
    """One random move, with a namespace and nodes of its own so that many cases can share a cluster."""

    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.name = f"move-{seed}"
        self._home = random.choice([{"pool": "old"}, {"pool": "old"}, {}])
        pools = ["old", "old", "new", *random.choices(["old", "new", "new"], k=random.randint(0, 3))]
        self.nodes = [self._node(number, pool) for number, pool in enumerate(pools)]
        self.storage: list[Manifest] = []
        self.workloads = [self._workload(f"app{number}") for number in range(random.choice([1, 2, 2, 3]))]
        self.namespace = objects.namespace(self.name)
        self.namespace["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "baseline"}
        self.has_quota = self._chance(0.35)

    def quota(self, pods: list[Manifest]) -> Manifest:
        """Return a quota that today's pods fill, or nearly fill."""
        cpus = [pod["spec"]["containers"][0]["resources"]["requests"]["cpu"] for pod in pods]
        used = sum(int(cpu[:-1]) if cpu.endswith("m") else 1000 * int(cpu) for cpu in cpus)
        limits = [
            {"pods": str(len(pods) + self.random.choice([0, 0, 1]))},
            {"requests.cpu": f"{used + self.random.choice([0, 250, 1000, 2000])}m"},
            {"limits.memory": f"{100 * (len(pods) + self.random.choice([0, 1, 3]))}Mi"},
        ]
        metadata = {"name": "team", "namespace": self.name}
        return {
            "apiVersion": "v1",
            "kind": "ResourceQuota",
            "metadata": metadata,
            "spec": {"hard": self.random.choice(limits)},
        }

    def moved(self) -> list[Manifest]:
        """Return some of the workloads with a changed pod template."""
        chosen = self.random.sample(self.workloads, self.random.randint(1, len(self.workloads)))
        return [self._changed(copy.deepcopy(workload)) for workload in chosen]

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _node(self, number: int, pool: str) -> Manifest:
        zone = "ab"[number] if number < 2 else self.random.choice("ab")
        node = objects.node(f"{self.name}-{number}", {"case": self.name, "pool": pool, ZONE: zone})
        node["metadata"]["annotations"] = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
        node["status"]["allocatable"]["cpu"] = self.random.choice(["2", "3", "4"])
        return node

    def _workload(self, name: str) -> Manifest:
        random = self.random
        kind = random.choice(["Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet"])
        resources = {"requests": {"cpu": random.choice(_SIZES)}, "limits": {"memory": "100Mi"}}
        containers = [{"name": "app", "image": "app:1", "resources": resources}]
        selector = {"case": self.name, **self._home}
        replicas = random.choice([1, 1, 2, 2, 3, 4])
        workload = objects.workload(
            kind, name, self.name, replicas=replicas, containers=containers, nodeSelector=selector
        )
        spec, pod = workload["spec"], workload["spec"]["template"]["spec"]
        if kind == "Deployment":
            spec["strategy"] = random.choice(_DEPLOYMENT_STRATEGIES)
            if replicas == 1 and self._chance(0.4):
                pod["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": self._claim(name)}}]
        elif kind == "StatefulSet":
            spec["podManagementPolicy"] = random.choice(["OrderedReady", "OrderedReady", "Parallel"])
            spec["updateStrategy"] = random.choice(
                [*8 * [{}], {"type": "OnDelete"}, {"rollingUpdate": {"partition": 1}}]
            )
            if self._chance(0.5):
                spec["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": _claim_spec()}]
                for ordinal in range(replicas):
                    self._claim(f"data-{name}-{ordinal}")
        elif self._chance(0.3):
            spec["updateStrategy"] = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
        if kind != "DaemonSet" and self._chance(0.2):
            pod.update(self._kept_apart(name))
        return workload

    def _claim(self, name: str) -> str:
        volume = f"{self.name}-{name}"
        spec: Manifest = {
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Gi"},
            "csi": {"driver": DRIVER, "volumeHandle": volume},
        }
        if self._chance(0.7):
            zone = {"key": ZONE, "operator": "In", "values": [self.random.choice("ab")]}
            spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [{"matchExpressions": [zone]}]}}
        metadata = {"name": name, "namespace": self.name}
        claim = {"metadata": metadata, "spec": {**_claim_spec(), "volumeName": volume}}
        self.storage += [
            {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": volume}, "spec": spec},
            {"apiVersion": "v1", "kind": "PersistentVolumeClaim", **claim},
        ]
        return name

    def _kept_apart(self, name: str) -> Manifest:
        term: dict[str, Any] = {"labelSelector": {"matchLabels": {"app": name}}}
        if self._chance(0.5):
            return {"affinity": {"podAntiAffinity": {REQUIRED: [{**term, "topologyKey": HOST}]}}}
        spread = {"topologyKey": self.random.choice([HOST, ZONE]), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
        return {"topologySpreadConstraints": [{**term, **spread}]}

    def _changed(self, workload: Manifest) -> Manifest:
        pod = workload["spec"]["template"]["spec"]
        container = pod["containers"][0]
        container["env"] = [{"name": "REVISION", "value": "2"}]
        if self._chance(0.55):
            pod["nodeSelector"]["pool"] = "new"
        if self._chance(0.3):
            container["resources"]["requests"]["cpu"] = self.random.choice([*_SIZES, "2500m"])
        if self._chance(0.1):
            container["resources"]["limits"]["memory"] = "200Mi"
        if self._chance(0.1) and workload["kind"] != "DaemonSet":
            pod.update(self._kept_apart(workload["metadata"]["name"]))
        if self._chance(0.03):
            pod["volumes"] = [*pod.get("volumes", ()), {"name": "host", "hostPath": {"path": "/var/log"}}]
        return workload


def _claim_spec() -> Manifest:
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
