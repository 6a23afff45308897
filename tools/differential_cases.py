"""Random clusters and pods that mix all the scheduling rules."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any

Manifest = dict[str, Any]

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
HOST, ZONE, GPU = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "example.com/gpu"
OLD_ZONE, CSI_ZONE = "failure-domain.beta.kubernetes.io/zone", "topology.ebs.csi.aws.com/zone"
NODE_LABELS = {ZONE: ["a", "b", "c"], "rack": ["r1", "r2", "r3", "r4"], "pool": ["x", "y"], "cores": ["4", "8", "many"]}
POD_LABELS = {"app": ["web", "db", "cache", "queue"], "tier": ["front", "back"], "rev": ["1", "2"]}
TAINT_KEYS = ["dedicated", "gpu", "node.kubernetes.io/not-ready", "node.kubernetes.io/unschedulable"]
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
POLICIES = ["Honor", "Ignore"]
# Each limit is at least each request.
REQUESTS = {"cpu": ["0", "100m", "0.25", "500m"], "memory": ["64Mi", "100M", "0.3Gi"], "ephemeral-storage": ["1Gi"]}
LIMITS = {"cpu": ["500m", "1", "1500m", "3"], "memory": ["512Mi", "1.1Gi", "3Gi"], "ephemeral-storage": ["2Gi", "6Gi"]}


def _object(api_version: str, kind: str, name: str, metadata: Manifest | None = None, **fields: Any) -> Manifest:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def _migrated(node: str) -> Manifest:
    """Return a CSINode which says that a CSI driver has taken over from the in-tree plugin on a node."""
    annotations = {"storage.alpha.kubernetes.io/migrated-plugins": "kubernetes.io/aws-ebs"}
    return _object("storage.k8s.io/v1", "CSINode", node, {"annotations": annotations}, spec={"drivers": []})


class Case:
    """One cluster, and as many pods for it as are asked for. Its names do not clash with another case's."""

    def __init__(self, seed: int, has_pod_level_resources: bool = True) -> None:
        self._has_pod_level_resources = has_pod_level_resources
        self.random = Random(seed)
        self._prefix = f"s{seed}"
        self.namespaces = [f"{self._prefix}-{name}" for name in ("plain", "other", "limited")]
        self.nodes = [f"{self._prefix}-node-{number}" for number in range(self.random.randint(4, 12))]

    def objects(self) -> list[Manifest]:
        """Return all the cluster's objects but the pods, in an order in which they can be created."""
        namespaces = [
            _object("v1", "Namespace", name, {"labels": self._some_of({"team": ["red", "blue"]}, 0.8)})
            for name in self.namespaces
        ]
        storage = []
        for number in range(4):
            for namespace in self.namespaces:
                storage += self._storage(namespace, number)
        nodes = [*map(self._node, self.nodes), *(_migrated(name) for name in self.nodes if self._chance(0.7))]
        return [*namespaces, *nodes, self._limit_range(), *self._classes(), *storage]

    def resident(self, name: str) -> Manifest:
        """Return a pod that is already on a node, whether or not it belongs there."""
        pod = self.pod(name)
        spec = pod["spec"]
        for key in ("runtimeClassName", "priorityClassName", "topologySpreadConstraints"):
            spec.pop(key, None)
        spec["nodeName"] = self.random.choice(self.nodes)
        if self._chance(0.2):
            spec["priorityClassName"] = f"{self._prefix}-low"
        return pod

    def pod(self, name: str) -> Manifest:
        """Return a pod with a random mix of placement settings."""
        choice = self.random.choice
        labels = self._some_of(POD_LABELS, 0.8)
        ports = self.random.sample([80, 443, 53], 3)
        spec: Manifest = {"containers": [self._container(f"c{index}", ports) for index in range(choice([1, 1, 2]))]}
        spec |= self._some_fields(
            initContainers=(0.25, lambda: self._init_containers(ports)),
            nodeSelector=(0.15, lambda: self._some_of(NODE_LABELS, 0.3)),
            tolerations=(0.6, lambda: self._several(self._toleration, 3)),
            topologySpreadConstraints=(0.45, self._spreads),
            volumes=(0.2, self._volumes),
            runtimeClassName=(0.1, lambda: f"{self._prefix}-{choice(['sandbox'] * 9 + ['missing'])}"),
            priorityClassName=(0.15, lambda: f"{self._prefix}-{choice(['high'] * 6 + ['polite'] * 3 + ['missing'])}"),
            hostNetwork=(0.05, lambda: True),
        )
        spec["affinity"] = self._some_fields(
            nodeAffinity=(0.25, lambda: {REQUIRED: {"nodeSelectorTerms": self._several(self._node_term, 2)}}),
            podAffinity=(0.2, lambda: {REQUIRED: self._several(self._pod_term, 2)}),
            podAntiAffinity=(0.2, lambda: {REQUIRED: self._several(self._pod_term, 2)}),
        )
        namespace = choice([self.namespaces[0], *self.namespaces])
        if namespace != self.namespaces[2] and self._chance(0.1) and self._has_pod_level_resources:
            self._size_as_a_whole(spec)
        return _object("v1", "Pod", name, {"namespace": namespace, "labels": labels}, spec=spec)

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _some_fields(self, **fields: tuple[float, Callable[[], Any]]) -> Manifest:
        """Return some of the fields. A field is given as its probability and a function that makes its value."""
        return {key: make() for key, (share, make) in fields.items() if self._chance(share)}

    def _several(self, make: Callable[[], Any], most: int) -> list[Any]:
        return [make() for _ in range(self.random.choice([1, *range(1, most + 1)]))]

    def _some_of(self, choices: dict[str, list[str]], share: float) -> dict[str, str]:
        """Return a mapping that has every key with this probability, and one of the key's choices as its value."""
        return {key: self.random.choice(values) for key, values in choices.items() if self._chance(share)}

    def _node(self, name: str) -> Manifest:
        choice = self.random.choice
        labels = {HOST: name, **self._some_of({**NODE_LABELS, CSI_ZONE: NODE_LABELS[ZONE]}, 0.85)}
        room = {"cpu": choice(["2", "3900m", "8", "16"]), "memory": choice(["4Gi", "7.7Gi", "32G"])}
        room |= {
            "pods": choice(["3", "8", "110", "110", "110", "110"]),
            "ephemeral-storage": choice(["5Gi", "50Gi", "200Gi"]),
        }
        room |= self._some_of({GPU: ["1", "4"]}, 0.4)
        taints = [
            {"key": key, "effect": choice(EFFECTS), **self._some_of({"value": ["a", "b"]}, 0.6)}
            for key in TAINT_KEYS[:3]
            if self._chance(0.12)
        ]
        spec = {"taints": taints, "unschedulable": self._chance(0.1)}
        return _object("v1", "Node", name, {"labels": labels}, spec=spec, status={"allocatable": room})

    def _limit_range(self) -> Manifest:
        bounds = self._some_fields(
            default=(0.7, lambda: {"cpu": self.random.choice(["400m", "1"])}),
            defaultRequest=(0.6, lambda: {"cpu": "300m", "memory": "200Mi"}),
            max=(0.3, lambda: {"memory": "2Gi"}),
            min=(0.3, lambda: {"cpu": "50m"}),
            maxLimitRequestRatio=(0.15, lambda: {"cpu": "4"}),
        )
        limits = [{"type": "Container", **bounds}]
        if self._chance(0.2):
            limits.append({"type": "Pod", "max": {"cpu": "2"}, "min": {"memory": "100Mi"}})
        return _object("v1", "LimitRange", "bounds", {"namespace": self.namespaces[2]}, spec={"limits": limits})

    def _classes(self) -> list[Manifest]:
        scheduling = {"nodeSelector": self._some_of({"pool": ["x", "y"]}, 0.7), "tolerations": [self._toleration()]}
        runtime: Manifest = {"handler": "runsc", "scheduling": scheduling, "overhead": {"podFixed": {"cpu": "750m"}}}
        priorities = {"low": (-10, None), "high": (1000, None), "polite": (1000, "Never")}
        return [_object("node.k8s.io/v1", "RuntimeClass", f"{self._prefix}-sandbox", **runtime)] + [
            _object(
                "scheduling.k8s.io/v1", "PriorityClass", f"{self._prefix}-{name}", value=value, preemptionPolicy=policy
            )
            for name, (value, policy) in priorities.items()
        ]

    def _storage(self, namespace: str, number: int) -> list[Manifest]:
        name, claim = f"{namespace}-{number}", f"data-{number}"
        modes, size = ["ReadWriteOncePod" if number == 0 else "ReadWriteMany"], {"storage": "1Gi"}
        spec = {"accessModes": modes, "capacity": size, "csi": {"driver": "example.com", "volumeHandle": name}}
        if number == 3:
            spec = {"accessModes": ["ReadOnlyMany"], "capacity": size, "awsElasticBlockStore": {"volumeID": "vol-1"}}
        terms = (0.6, lambda: {"required": {"nodeSelectorTerms": self._several(self._node_term, 2)}})
        labels = self._some_of({self.random.choice([ZONE, OLD_ZONE]): ["a", "b__c"]}, 0.5)
        bound = {"namespace": namespace, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        claim_spec = {"accessModes": modes, "resources": {"requests": size}, "volumeName": name}
        return [
            _object(
                "v1", "PersistentVolume", name, {"labels": labels}, spec=spec | self._some_fields(nodeAffinity=terms)
            ),
            _object("v1", "PersistentVolumeClaim", claim, bound, spec=claim_spec),
        ]

    def _volumes(self) -> list[Manifest]:
        numbers = self.random.sample(range(5 if self._chance(0.2) else 4), self.random.choice([1, 1, 2]))
        return [{"name": f"v{number}", "persistentVolumeClaim": {"claimName": f"data-{number}"}} for number in numbers]

    def _container(self, name: str, free_ports: list[int]) -> Manifest:
        limits = self._some_of(LIMITS, 0.2) | self._some_of({GPU: ["1", "2"]}, 0.06)
        container = {
            "name": name,
            "image": "app",
            "resources": {"requests": self._some_of(REQUESTS, 0.4), "limits": limits},
        }
        if free_ports and self._chance(0.25):
            number = free_ports.pop()
            extras = self._some_of({"protocol": ["TCP", "UDP"], "hostIP": ["0.0.0.0", "10.0.0.1", "10.0.0.2"]}, 0.4)
            host_port = number if self._chance(0.8) else 0
            return {**container, "ports": [{"containerPort": number, "hostPort": host_port, **extras}]}
        return container

    def _init_containers(self, free_ports: list[int]) -> list[Manifest]:
        return [
            self._container(f"i{index}", free_ports) | self._some_of({"restartPolicy": ["Always"]}, 0.5)
            for index in range(self.random.choice([1, 3]))
        ]

    def _size_as_a_whole(self, spec: Manifest) -> None:
        for container in (*spec["containers"], *spec.get("initContainers", ())):
            container["resources"] = {"requests": self._some_of({"cpu": ["100m"], "memory": ["64Mi"]}, 0.3)}
        requests = self._some_of({"cpu": ["1", "2500m"], "memory": ["1Gi", "3Gi"]}, 0.5)
        spec["resources"] = {"requests": requests, "limits": self._some_of({"cpu": ["3"], "memory": ["5Gi"]}, 0.5)}

    def _toleration(self) -> Manifest:
        toleration = self._some_of({"effect": EFFECTS}, 0.5)
        if self._chance(0.15):
            return {"operator": "Exists", **toleration}
        toleration["key"] = self.random.choice(TAINT_KEYS)
        if self._chance(0.5):
            return {"operator": "Exists", **toleration}
        return toleration | self._some_of({"operator": ["Equal"], "value": ["a", "b"]}, 0.7)

    def _expression(self, labels: dict[str, list[str]]) -> Manifest:
        key = self.random.choice(list(labels))
        if key == "cores":
            return {"key": key, "operator": self.random.choice(["Gt", "Lt"]), "values": [self.random.choice("468")]}
        operator = self.random.choice(["In", "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist"])
        values = self.random.sample(labels[key], self.random.randint(1, 2)) if "In" in operator else []
        return {"key": key, "operator": operator, "values": values}

    def _node_term(self) -> Manifest:
        def field() -> Manifest:
            operator = self.random.choice(["In", "In", "NotIn"])
            return {"key": "metadata.name", "operator": operator, "values": [self.random.choice(self.nodes)]}

        return self._some_fields(
            matchExpressions=(0.85, lambda: self._several(lambda: self._expression(NODE_LABELS), 2)),
            matchFields=(0.2, lambda: self._several(field, 2)),
        )

    def _selection(self, *label_key_fields: str) -> Manifest:
        if self._chance(0.04):
            return {}
        labels = {key: POD_LABELS[key] for key in ("app", "tier")}
        selector = self._some_fields(
            matchLabels=(0.7, lambda: self._some_of(labels, 0.6)),
            matchExpressions=(0.4, lambda: [self._expression(labels)]),
        )
        by_revision = {self.random.choice(label_key_fields): ["rev"]} if self._chance(0.2) else {}
        return {"labelSelector": selector, **by_revision}

    def _pod_term(self) -> Manifest:
        selectors = [
            {},
            {"matchLabels": {"team": "red"}},
            {"matchExpressions": [self._expression({"team": ["red", "blue"]})]},
        ]
        return {
            "topologyKey": self.random.choice([HOST, HOST, ZONE, "rack"]),
            **self._selection("matchLabelKeys", "mismatchLabelKeys"),
            **self._some_fields(
                namespaces=(0.2, lambda: self.random.sample(self.namespaces, self.random.randint(1, 2))),
                namespaceSelector=(0.25, lambda: self.random.choice(selectors)),
            ),
        }

    def _spreads(self) -> list[Manifest]:
        spreads = []
        for key in self.random.sample([HOST, ZONE, "rack"], self.random.choice([1, 1, 2])):
            is_hard = self._chance(0.9)
            spreads.append(
                {
                    "topologyKey": key,
                    "maxSkew": self.random.choice([1, 1, 2]),
                    "whenUnsatisfiable": "DoNotSchedule" if is_hard else "ScheduleAnyway",
                    **self._selection("matchLabelKeys"),
                    **self._some_of({"nodeAffinityPolicy": POLICIES, "nodeTaintsPolicy": POLICIES}, 0.4),
                    **self._some_fields(minDomains=(0.25 if is_hard else 0, lambda: self.random.randint(2, 5))),
                }
            )
        return spreads
