"""Manifests that the tests, the demo and the benchmarks share."""

from __future__ import annotations

from typing import Any

from plugins.module_utils._test_cluster import nodes
from tools.kube import Kube

POOL_KEY, POOL_VALUE = "system/dedicated", "my-node-group"
SHARED_NODES = ["shared-1", "shared-2"]
POOL_NODES = ["dedicated-1", "dedicated-2"]


def namespace(name: str) -> dict[str, Any]:
    """Return the manifest of a namespace."""
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}


def node(name: str, labels: dict[str, str], taints: list[dict[str, str]] | None = None) -> dict[str, Any]:
    """Return the manifest of a ready node with room for hundreds of pods."""
    capacity = {"cpu": "64", "memory": "256Gi", "ephemeral-storage": "500Gi", "pods": "500"}
    return nodes.node(name, labels, taints or [], capacity)


def create_pools(kube: Kube) -> None:
    """Create a shared pool of nodes, and a tainted pool whose first node has `disktype=ssd`."""
    for name in SHARED_NODES:
        kube.create(node(name, {"pool": "shared"}))
    taint = {"key": POOL_KEY, "value": POOL_VALUE, "effect": "NoSchedule"}
    for name, disk in zip(POOL_NODES, ("ssd", "hdd")):
        kube.create(node(name, {"pool": "dedicated", POOL_KEY: POOL_VALUE, "disktype": disk}, [taint]))


def workload(
    kind: str, name: str, namespace: str, labels: dict[str, str] | None = None, replicas: int = 1, **pod_spec: Any
) -> dict[str, Any]:
    """Return a Deployment, StatefulSet, DaemonSet, ReplicaSet, Job or CronJob. `pod_spec` takes PodSpec fields."""
    labels = {"app": name, **(labels or {})}
    pod = {"containers": [{"name": "app", "image": "app:1"}], "terminationGracePeriodSeconds": 0, **pod_spec}
    spec: dict[str, Any] = {"template": {"metadata": {"labels": dict(labels)}, "spec": pod}}
    if kind in ("Job", "CronJob"):
        pod["restartPolicy"] = "Never"
    else:
        spec["selector"] = {"matchLabels": {"app": name}}
    if kind == "CronJob":
        spec = {"schedule": "0 3 * * *", "suspend": True, "jobTemplate": {"spec": spec}}
    if kind in ("Deployment", "StatefulSet", "ReplicaSet"):
        spec["replicas"] = replicas
    return {
        "apiVersion": "batch/v1" if kind in ("Job", "CronJob") else "apps/v1",
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
        "spec": spec,
    }


def shop_application(namespace: str) -> list[dict[str, Any]]:
    """Return a small application of four Deployments and a StatefulSet."""
    return [
        *(workload("Deployment", name, namespace) for name in ("api", "mailer", "search", "web")),
        workload("StatefulSet", "db", namespace, {"app.kubernetes.io/component": "database"}),
    ]
