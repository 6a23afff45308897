"""Random workloads with an autoscaler, a shared budget or unbound claims. Each has its own nodes and namespace."""

from __future__ import annotations

from random import Random
from typing import Any

from tools.drain_proof_cases import HOST, START_SECONDS, ZONE, Case, Manifest

PROVISIONER = "disk.example.com"


def with_autoscaler(seed: int) -> Case:
    """Return a Deployment whose autoscaler may want more pods than its manifest, and more than fit."""
    random, case = Random(seed), Case(seed, f"autoscaler-{seed}")
    for _ in range(random.randint(1, 3)):
        case.add_node("only", "a", cpu=random.randint(1, 3))
    deployment = case.add_workload("Deployment", "web", random.randint(0, 9), random.choice([300, 500, 1000]))
    if random.random() < 0.5:
        del deployment["spec"]["replicas"]
    least = random.randint(1, 8)
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": random.choice(["web"] * 5 + ["other"])}
    spec = {"scaleTargetRef": target, "minReplicas": least, "maxReplicas": least + random.randint(0, 3)}
    case.companions.append(_manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web", case.name, spec=spec))
    return case


def with_unbound_claims(seed: int) -> Case:
    """Return a StatefulSet whose claims may get a free volume, a new one, or none."""
    random, case = Random(seed), Case(seed, f"claims-{seed}")
    for zone in "abc":
        case.add_node("only", zone, cpu=8)
    case.companions.append(_random_class(random, case.name))
    case.companions += [_random_volume(random, case, number) for number in range(random.choice([0, 0, 1, 2, 4]))]
    selector = {"case": case.name, **({ZONE: random.choice("abc")} if random.random() < 0.4 else {})}
    spec = case.add_workload("StatefulSet", "db", random.randint(1, 3), nodeSelector=selector)["spec"]
    claim = {
        "storageClassName": random.choice([case.name] * 7 + [f"{case.name}-typo"]),
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "2Gi"}},
    }
    spec.update(podManagementPolicy="Parallel", volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": claim}])
    return case


def with_shared_budget(seed: int) -> Case:
    """Return a few workloads whose pods take two seconds to start, under one disruption budget."""
    random, case = Random(seed), Case(seed, f"budget-{seed}")
    case.add_node("only", "a", cpu=8)
    for number in range(random.randint(2, 4)):
        kind = random.choice(["StatefulSet", "StatefulSet", "Deployment"])
        spec = case.add_workload(kind, f"app{number}", random.randint(1, 2))["spec"]
        spec["template"]["metadata"]["annotations"][START_SECONDS] = "2"
        if kind == "Deployment":
            spec["strategy"] = random.choice([{}, {"type": "Recreate"}, {"rollingUpdate": {"maxUnavailable": 1}}])
    pod_count = sum(map(case.pod_count, case.workloads))
    limits: list[Manifest] = [
        {"minAvailable": max(pod_count - random.randint(1, 3), 1)},
        {"minAvailable": "50%"},
        {"maxUnavailable": random.choice([1, 2, 3, "40%"])},
    ]
    budget_spec = {"selector": {}, **random.choice(limits)}
    case.companions.append(_manifest("policy/v1", "PodDisruptionBudget", "shared", case.name, spec=budget_spec))
    return case


def provisioned_volume(claim: Manifest, zone: str) -> Manifest:
    """Return the volume that a provisioner would make for a claim."""
    metadata, spec = claim["metadata"], claim["spec"]
    name = f"pvc-{metadata['uid']}"
    volume_spec = {
        **{key: spec[key] for key in ("accessModes", "storageClassName")},
        "capacity": spec["resources"]["requests"],
        "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
        "csi": {"driver": PROVISIONER, "volumeHandle": name},
        "nodeAffinity": _only_on(ZONE, zone),
    }
    return _manifest("v1", "PersistentVolume", name, spec=volume_spec)


def _random_class(random: Random, name: str) -> Manifest:
    fields: Manifest = {"provisioner": random.choice([PROVISIONER, "kubernetes.io/no-provisioner"])}
    is_immediate = fields["provisioner"] != PROVISIONER and random.random() < 0.25
    fields["volumeBindingMode"] = "Immediate" if is_immediate else "WaitForFirstConsumer"
    if fields["provisioner"] == PROVISIONER and random.random() < 0.6:
        fields["allowedTopologies"] = [{"matchLabelExpressions": [{"key": ZONE, "values": [random.choice("abc")]}]}]
    return _manifest("storage.k8s.io/v1", "StorageClass", name, **fields)


def _random_volume(random: Random, case: Case, number: int) -> Manifest:
    spec = {
        "storageClassName": case.name,
        "accessModes": [random.choice(["ReadWriteOnce"] * 5 + ["ReadOnlyMany"])],
        "volumeMode": random.choice(["Filesystem"] * 5 + ["Block"]),
        "capacity": {"storage": random.choice(["1Gi", "2Gi", "2Gi", "5Gi"])},
        "local": {"path": "/data"},
        "nodeAffinity": _only_on(HOST, random.choice(case.nodes)["metadata"]["name"]),
    }
    return _manifest("v1", "PersistentVolume", f"{case.name}-{number}", spec=spec)


def _only_on(key: str, value: str) -> Manifest:
    requirement = {"key": key, "operator": "In", "values": [value]}
    return {"required": {"nodeSelectorTerms": [{"matchExpressions": [requirement]}]}}


def _manifest(api_version: str, kind: str, name: str, namespace: str | None = None, **fields: Any) -> Manifest:
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}
