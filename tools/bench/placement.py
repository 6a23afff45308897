"""Measures placement_info on large clusters, beside tools that only read them."""

from __future__ import annotations

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any

import yaml

from tools import objects
from tools.bench.measure import Row, measure, measure_play
from tools.control_plane import ControlPlane, control_plane

Manifest = dict[str, Any]

_RUNS = 3
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_HOST, _ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
_NAMESPACES = [f"team-{number}" for number in range(20)]
_PODS_PER_APP = 25
_POOL_TAINT = {"key": "dedicated", "value": "batch", "effect": "NoSchedule"}
_GOING = "pool=batch"
_PAGE = 500
_EXPECTED = {"fits": 18, "unschedulable": 2}


def rows() -> Iterator[Row]:
    """Measure on a live cluster, and then on a snapshot."""
    yield from live_rows()
    yield from snapshot_rows()


def live_rows() -> Iterator[Row]:
    """Measure on a control plane with 1,000 nodes and 10,000 pods."""
    with control_plane() as plane, ThreadPoolExecutor(4) as pool:
        for group in (
            map(objects.namespace, _NAMESPACES),
            _nodes(1_000),
            _replica_sets(10_000),
            _pods(10_000, 1_000),
            _pending(),
        ):
            for _created in pool.map(plane.kube.create, group):
                pass
        reads = [{"kubernetes.core.k8s_info": {"kind": kind}} for kind in ("Node", "Pod")]
        peer = measure_play(reads, plane.directory, plane.kubeconfig, runs=2)
        for work, task in {
            "`placement_info`, 20 workloads": _judging(),
            "`why`, 20 Pending workloads": _asking(len(_NAMESPACES), "unschedulable", pending=True),
            "`without_nodes`, a tenth of the nodes": _asking(10_000 // _PODS_PER_APP, "fits", without_nodes=_GOING),
        }.items():
            ours = measure_play([task], plane.directory, plane.kubeconfig, _RUNS)
            speed, memory = peer.wall / ours.wall, ours.peak_mib / peer.peak_mib
            yield Row(
                f"{work}, live, 1,000 nodes and 10,000 pods",
                "`k8s_info` only reading them",
                "5x faster, in less memory",
                f"{speed:.1f}x faster, in {memory:.2f}x the memory",
                speed >= 5 and memory < 1,
            )
        yield _folder_row(plane)


def _folder_row(plane: ControlPlane) -> Row:
    folder = plane.directory / "manifests"
    folder.mkdir()
    for number in range(1_000):
        manifest = objects.workload("Deployment", f"new-{number}", _NAMESPACES[number % len(_NAMESPACES)])
        (folder / f"{number}.yml").write_text(yaml.safe_dump(manifest))
    before = _cluster_lists(plane)
    measure_play([_asking(1_000, "fits", src=str(folder), together=True)], plane.directory, plane.kubeconfig)
    # Each page is a request, and the Pending pods fill one more.
    readings = (_cluster_lists(plane) - before) / (1_000 / _PAGE + 10_000 / _PAGE + 1)
    return Row(
        "`src`, a folder of 1,000 files, live, 1,000 nodes and 10,000 pods",
        "One list of the nodes and the pods",
        "1x the requests",
        f"{readings:.1f}x the requests",
        0 < readings <= 1,
    )


def _cluster_lists(plane: ControlPlane) -> float:
    """Return how many lists of all nodes or all pods the API server has counted."""
    counts = r'^apiserver_request_total\{.*group="",resource="(?:nodes|pods)",scope="cluster",.*verb="LIST".* (\S+)$'
    return sum(map(float, re.findall(counts, plane.kube.request("GET", "/metrics"), re.MULTILINE)))


def snapshot_rows() -> Iterator[Row]:
    """Measure on a file with 5,000 nodes and 150,000 pods."""
    with tempfile.TemporaryDirectory(prefix="podspec-") as directory:
        home = Path(directory)
        snapshot = home / "cluster.json"
        with snapshot.open("w") as file:
            file.write('{"apiVersion": "v1", "kind": "List", "items": [')
            file.writelines(f"{json.dumps(manifest)}," for manifest in chain(_nodes(5_000), _pods(150_000, 5_000)))
            file.write(",".join(json.dumps(objects.namespace(name)) for name in _NAMESPACES) + "]}")
        # The peer is spared the time that Python takes to free it all.
        load = "import json, os, sys; loaded = json.load(open(sys.argv[1])); os._exit(0)"
        peer = measure([sys.executable, "-c", load, snapshot], runs=_RUNS)
        start = measure_play([], home, runs=_RUNS)
        ours = measure_play([_judging(snapshot=str(snapshot))], home, runs=_RUNS)
        task = _asking(150_000 // _PODS_PER_APP, "fits", without_nodes=_GOING, snapshot=str(snapshot))
        drain = measure_play([task], home, runs=_RUNS)
    for work, cost, most in (
        ("`placement_info`, 20 workloads", ours, 3),
        ("`without_nodes`, a tenth of the nodes", drain, 10),
    ):
        ratio = (cost.wall - start.wall) / peer.wall
        yield Row(
            f"{work}, a snapshot of 5,000 nodes and 150,000 pods",
            "`json.load` of that file",
            f"at most {most}x, Ansible's start aside",
            f"{ratio:.1f}x",
            ratio <= most,
        )


def _asking(count: int, verdict: str, **options: Any) -> Manifest:
    """Return a task that fails unless this many workloads get this verdict."""
    counted = f"placement.workloads | selectattr('verdict', '==', '{verdict}') | list | length"
    return {"podspec.core.placement_info": options, "register": "placement", "failed_when": f"{counted} != {count}"}


def _judging(**options: str) -> Manifest:
    """Return a task that judges the twenty workloads, and fails on a wrong answer."""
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
    """Yield running pods. Every tenth app keeps its pods on different nodes, and every third has a sidecar."""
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


def _replica_sets(pods: int) -> Iterator[Manifest]:
    for pod in islice(_pods(pods, 1), 0, None, _PODS_PER_APP):
        metadata, spec = pod["metadata"], {key: value for key, value in pod["spec"].items() if key != "nodeName"}
        name, namespace = metadata["ownerReferences"][0]["name"], metadata["namespace"]
        manifest = objects.workload("ReplicaSet", name, namespace, metadata["labels"], _PODS_PER_APP, **spec)
        manifest["spec"]["selector"] = {"matchLabels": metadata["labels"]}
        yield manifest


def _pending() -> Iterator[Manifest]:
    for namespace in _NAMESPACES:
        spec = {"containers": [_container("app", "64", "1Gi")]}
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "large", "namespace": namespace}, "spec": spec}


def _workloads() -> Iterator[Manifest]:
    """Yield twenty workloads with ten kinds of constraint. The Deployments among them have pods already."""
    for number, namespace in enumerate(_NAMESPACES):
        name = f"app-{number}"
        spread = {"topologyKey": _ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
        beside = {"topologyKey": _HOST, "labelSelector": {"matchLabels": {"tier": "data"}}, "namespaceSelector": {}}
        outside = {"matchExpressions": [{"key": _ZONE, "operator": "NotIn", "values": ["zone-0"]}]}
        agent = {**_container("agent", "50m", "64Mi"), "ports": [{"containerPort": 9100, "hostPort": 9100}]}
        variants: list[tuple[str, Manifest]] = [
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
        kind, pod_spec = variants[number % len(variants)]
        pod_spec = {"containers": [_container("app", "500m", "1Gi")], **pod_spec}
        yield objects.workload(kind, name, namespace, replicas=_PODS_PER_APP, **pod_spec)


def _container(name: str, cpu: str, memory: str) -> Manifest:
    return {"name": name, "image": f"{name}:1", "resources": {"requests": {"cpu": cpu, "memory": memory}}}


def _apart(app: str) -> Manifest:
    term = {"topologyKey": _HOST, "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {"podAntiAffinity": {_REQUIRED: [term]}}}
