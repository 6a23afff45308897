"""placement_info on large clusters, beside tools that only read them."""

from __future__ import annotations

import json
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tools import objects
from tools.bench.measure import Row, measure, measure_play
from tools.control_plane import control_plane

Manifest = dict[str, Any]

_RUNS = 3
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_HOST, _ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
_NAMESPACES = [f"team-{number}" for number in range(20)]
_PODS_PER_APP = 25
_POOL_TAINT = {"key": "dedicated", "value": "batch", "effect": "NoSchedule"}
_EXPECTED = {"fits": 18, "unschedulable": 2}


def rows() -> Iterator[Row]:
    yield live_row()
    yield snapshot_row()


def live_row() -> Row:
    with control_plane() as plane, ThreadPoolExecutor(4) as pool:
        for group in (map(objects.namespace, _NAMESPACES), _nodes(1_000), _pods(10_000, 1_000)):
            for _created in pool.map(plane.kube.create, group):
                pass
        reads = [{"kubernetes.core.k8s_info": {"kind": kind}} for kind in ("Node", "Pod")]
        ours = measure_play([_judging()], plane.directory, plane.kubeconfig, _RUNS)
        peer = measure_play(reads, plane.directory, plane.kubeconfig, runs=2)
    speed, memory = peer.wall / ours.wall, ours.memory / peer.memory
    return Row(
        "`placement_info`, 20 workloads, live, 1,000 nodes and 10,000 pods",
        "`k8s_info` only reading them",
        "5x faster, in less memory",
        f"{speed:.1f}x faster, in {memory:.2f}x the memory",
        speed >= 5 and memory < 1,
    )


def snapshot_row() -> Row:
    with tempfile.TemporaryDirectory(prefix="podspec-") as directory:
        home = Path(directory)
        snapshot = home / "cluster.json"
        with snapshot.open("w") as file:
            file.write('{"apiVersion": "v1", "kind": "List", "items": [')
            file.writelines(
                f"{json.dumps(each)}," for group in (_nodes(5_000), _pods(150_000, 5_000)) for each in group
            )
            file.write(",".join(json.dumps(objects.namespace(name)) for name in _NAMESPACES) + "]}")
        # The peer is spared the time that Python takes to free it all.
        load = "import json, os, sys; loaded = json.load(open(sys.argv[1])); os._exit(0)"
        peer = measure([sys.executable, "-c", load, snapshot], runs=_RUNS)
        start = measure_play([], home, runs=_RUNS)
        ours = measure_play([_judging(snapshot=str(snapshot))], home, runs=_RUNS)
    ratio = (ours.wall - start.wall) / peer.wall
    return Row(
        "`placement_info`, 20 workloads, a snapshot of 5,000 nodes and 150,000 pods",
        "`json.load` of that file",
        "at most 3x, Ansible's start aside",
        f"{ratio:.1f}x",
        ratio <= 3,
    )


def _judging(**options: str) -> Manifest:
    """The task fails on a wrong answer, however quick."""
    counts = (
        f"placement.workloads | selectattr('verdict', '==', '{verdict}') | list | length != {count}"
        for verdict, count in _EXPECTED.items()
    )
    return {
        "podspec.core.placement_info": {"definition": list(_workloads()), **options},
        "register": "placement",
        "failed_when": " or ".join(counts),
    }


def _nodes(count: int) -> Iterator[Manifest]:
    for number in range(count):
        is_batch = number % 10 == 0
        labels = {_ZONE: f"zone-{number % 3}", "pool": "batch" if is_batch else "general"}
        yield objects.node(f"node-{number}", labels, [_POOL_TAINT] if is_batch else [])


def _pods(count: int, nodes: int) -> Iterator[Manifest]:
    """Every tenth app keeps its pods on different nodes, and every third has a sidecar."""
    for number in range(count):
        app = number // _PODS_PER_APP
        name = f"app-{app}"
        containers = [_container("app", f"{100 + app % 9 * 100}m", f"{128 + app % 7 * 128}Mi")]
        containers += [_container("proxy", "50m", "64Mi")] if app % 3 == 0 else []
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{name}-5d8f", "uid": name, "controller": True}
        yield {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": f"{name}-5d8f-{number}",
                "namespace": _NAMESPACES[app % len(_NAMESPACES)],
                "labels": {"app": name, "tier": ("web", "data")[app % 2], "pod-template-hash": "5d8f"},
                "ownerReferences": [owner],
            },
            "spec": {
                "nodeName": f"node-{number % nodes}",
                "containers": containers,
                **({} if app % 10 else _apart(name)),
            },
            "status": {"phase": "Running"},
        }


def _workloads() -> Iterator[Manifest]:
    """Ten kinds of wish, twice over. The Deployments among them have pods already."""
    for number, namespace in enumerate(_NAMESPACES):
        name = f"app-{number}"
        spread = {"topologyKey": _ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
        beside = {"topologyKey": _HOST, "labelSelector": {"matchLabels": {"tier": "data"}}, "namespaceSelector": {}}
        outside = {"matchExpressions": [{"key": _ZONE, "operator": "NotIn", "values": ["zone-0"]}]}
        agent = {**_container("agent", "50m", "64Mi"), "ports": [{"containerPort": 9100, "hostPort": 9100}]}
        wishes: list[tuple[str, Manifest]] = [
            ("Deployment", _apart(name)),
            ("Deployment", {}),
            (
                "Deployment",
                {"topologySpreadConstraints": [{**spread, "labelSelector": {"matchLabels": {"app": name}}}]},
            ),
            ("Deployment", {"affinity": {"podAffinity": {_REQUIRED: [beside]}}}),
            ("StatefulSet", {"affinity": {"nodeAffinity": {_REQUIRED: {"nodeSelectorTerms": [outside]}}}}),
            ("Job", {"nodeSelector": {"pool": "batch"}, "tolerations": [_POOL_TAINT]}),
            ("CronJob", {"nodeSelector": {"pool": "general"}}),
            ("DaemonSet", {"containers": [agent]}),
            ("Deployment", {"containers": [_container("app", "24", "64Gi")]}),
            (
                "Deployment",
                {"nodeSelector": {"pool": "generl"}}
                if number < 10
                else {"containers": [_container("app", "64", "1Gi")]},
            ),
        ]
        kind, pod_spec = wishes[number % len(wishes)]
        pod_spec = {"containers": [_container("app", "500m", "1Gi")], **pod_spec}
        yield objects.workload(kind, name, namespace, replicas=_PODS_PER_APP, **pod_spec)


def _container(name: str, cpu: str, memory: str) -> Manifest:
    return {"name": name, "image": f"{name}:1", "resources": {"requests": {"cpu": cpu, "memory": memory}}}


def _apart(app: str) -> Manifest:
    term = {"topologyKey": _HOST, "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {"podAntiAffinity": {_REQUIRED: [term]}}}
