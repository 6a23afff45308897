"""Compares the placement predictor with the real kube-scheduler, pod by pod.

The scheduler tells an extender which nodes passed its filters and where it could preempt, so those are compared too.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from ansible_collections.podspec.core.plugins.module_utils._cluster import connection
from ansible_collections.podspec.core.plugins.module_utils._cluster.api import Api
from ansible_collections.podspec.core.plugins.module_utils._cluster.kinds import ServedKind
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._cluster.views import WHOLE, View
from ansible_collections.podspec.core.plugins.module_utils._predict.predict import judge
from ansible_collections.podspec.core.plugins.module_utils._report.results import prediction_result
from tools.binaries import OLDER_CLUSTERS, install, program
from tools.control_plane import ControlPlane, control_plane, running
from tools.differential_cases import Case, Manifest
from tools.kube import Kube, KubeError

PODS_PER_CLUSTER = 50
# Volumes and namespaces are never cleared away, and would slow a server down in the end.
PODS_PER_SERVER = 1250
VERSIONS = ("1.29", "1.33", "1.34")
_OLDER_WORDING = {
    r"untolerated taint \{.*?\}": "untolerated taint(s)",
    "had volume node affinity conflict": "didn't match PersistentVolume's node affinity",
    "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode": (
        "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode "
        "already in-use by another pod"
    ),
}


@dataclass
class Tally:
    """How many pods met each outcome and each reason, and the pods on which the predictor was wrong."""

    outcomes: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)


class Witness(HTTPServer):
    """A scheduler extender that takes notes. It lets every node pass, and no pod be evicted."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.passed: dict[str, list[str]] = {}
        self.preempting: set[str] = set()


class _Handler(BaseHTTPRequestHandler):
    server: Witness

    def do_POST(self) -> None:
        """Note which nodes passed the filters, or that the pod could preempt, and answer with no objection."""
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        uid = request["Pod"]["metadata"]["uid"]
        if self.path == "/filter":
            self.server.passed[uid] = sorted(request["NodeNames"])
        else:
            self.server.preempting.add(uid)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"NodeNames": request.get("NodeNames")}).encode())

    def log_message(self, *_arguments: Any) -> None:
        """Log nothing."""


def connect(plane: ControlPlane) -> Api:
    """Return the collection's own client for a control plane."""
    return connection.connect({"kubeconfig": str(plane.kubeconfig)})


def toolset_of(version: str) -> str:
    """Return the name of the programs for a Kubernetes version, and install an older version's if they are missing."""
    if (toolset := f"kubernetes-{version}") not in OLDER_CLUSTERS:
        return "kubernetes"
    install(toolset, OLDER_CLUSTERS[toolset])
    return toolset


def compare(pods: int, seed: int, version: str = VERSIONS[-1]) -> Tally:
    """Try this many random pods on random clusters, with both the predictor and the real scheduler."""
    tally = Tally()
    for start in range(0, pods, PODS_PER_SERVER):
        with control_plane((), toolset_of(version)) as plane:
            for first_pod in range(start, min(pods, start + PODS_PER_SERVER), PODS_PER_CLUSTER):
                case = Case(seed + first_pod // PODS_PER_CLUSTER, has_pod_level_resources=version == VERSIONS[-1])
                _compare_case(plane, case, min(PODS_PER_CLUSTER, pods - first_pod), tally)
    return tally


def _compare_case(plane: ControlPlane, case: Case, pods: int, tally: Tally) -> None:
    api = connect(plane)
    source = RememberingApi(api)
    with _populated(plane.kube, case), _scheduler(plane) as witness:
        for index in range(pods):
            # Every other pod goes through the model of admission, which is that of the newest version.
            dry_runs = not (plane.toolset == "kubernetes" and index % 2)
            _compare_pod(case.pod(f"pod-{index}"), source, plane.kube, witness, tally, dry_runs)


class RememberingApi(Api):
    """Lists each kind once, for a cluster in which nothing changes but the pods that it is told of."""

    def __init__(self, api: Api) -> None:
        vars(self).update(vars(api))
        self._listed: dict[tuple[str, str | None], list[tuple[str | None, Manifest]] | None] = {}

    def fresh(self) -> RememberingApi:
        """Return this same source, so that every reader shares its lists."""
        return self

    def list_objects(self, kind: ServedKind, namespace: str | None, view: View) -> list[tuple[str | None, Any]] | None:
        """Return a kind's objects, which are listed only on the first call."""
        if (kind.kind, namespace) not in self._listed:
            self._listed[kind.kind, namespace] = super().list_objects(kind, namespace, WHOLE)
        listed = self._listed[kind.kind, namespace]
        return listed and [
            (its_namespace, view.keep(manifest) if view.keep else manifest) for its_namespace, manifest in listed
        ]

    def add_pod(self, pod: Manifest) -> None:
        """Add a pod that has been bound to the remembered list of pods."""
        if (pods := self._listed.get(("Pod", None))) is not None:
            pods.append((pod["metadata"]["namespace"], pod))


def _compare_pod(
    pod: Manifest, source: RememberingApi, kube: Kube, witness: Witness, tally: Tally, dry_runs: bool
) -> None:
    """Predict for one pod, create it, and compare. A bound pod stays, so the cluster fills as the case goes on."""
    (judged,) = judge([pod], ClusterReader(source), lambda _warning: None, dry_runs=dry_runs)
    cluster = judged.prediction.cluster
    predicted = prediction_result(judged.placement())
    expected: dict[str, Any]
    try:
        uid = kube.create(pod)["metadata"]["uid"]
    except KubeError as refusal:
        outcome, message = "not admitted", str(refusal)
        expected = {"verdict": "unschedulable", "nodes": []}
        agrees = predicted["message"].startswith("No pod can start")
    else:
        stored, message = _decision(kube, pod)
        node = stored["spec"].get("nodeName")
        agrees = not node or node in predicted["nodes"]
        if node:
            source.add_pod(stored)
            outcome, expected = "bound", {"verdict": "fits", "nodes": witness.passed[uid]}
        else:
            kube.delete(pod)
            could_preempt = uid in witness.preempting
            outcome = "could preempt" if could_preempt else "refused"
            reasons = _reasons(message, len(cluster.nodes))
            expected = {"verdict": "unknown" if could_preempt else "unschedulable", "nodes": [], "reasons": reasons}
            tally.reasons.update(reasons.keys())
            # The scheduler of 1.29 does not count the nodes that it sets aside by name.
            if cluster.kubernetes_version == (1, 29):
                predicted["reasons"].pop("node(s) didn't satisfy plugin(s) [NodeAffinity]", None)
    tally.outcomes[outcome] += 1
    if not agrees or any(predicted[key] != value for key, value in expected.items()):
        tally.disagreements.append(f"{json.dumps(pod)}\n  Kubernetes: {expected} {message}\n  predicted: {predicted}")


def _decision(kube: Kube, pod: Manifest) -> tuple[Manifest, str]:
    """Return the pod once the scheduler has seen it, and the scheduler's message if it refused the pod."""
    for _ in range(6000):
        time.sleep(0.01)
        stored = kube.get(pod)
        for condition in stored["status"].get("conditions", ()):
            if condition["type"] == "PodScheduled":
                return stored, condition.get("message", "")
    raise TimeoutError("gave up waiting for the scheduler")


def _reasons(message: str, nodes: int) -> dict[str, int]:
    """Return the node count for every reason in the scheduler's message, in the newest version's words."""
    listed = message.partition("nodes are available: ")[2].partition(". ")[0].removesuffix(".")
    for older, newest in _OLDER_WORDING.items():
        listed = re.sub(older, newest, listed)
    counts: Counter[str] = Counter()
    for count, reason in re.findall(r"(?:^|, )([0-9]+) ([^,]+)", listed):
        counts[reason] += int(count)
    return dict(counts) or {listed: nodes}


@contextmanager
def _populated(kube: Kube, case: Case) -> Iterator[None]:
    """Create a case's cluster for the length of a block, with some pods that have finished or are terminating."""
    for manifest in case.objects():
        kube.create(manifest)
    for number in range(2 * len(case.nodes)):
        resident, fate = case.resident(f"resident-{number}"), case.random.random()
        with suppress(KubeError):  # A LimitRange turns some away.
            kube.create(resident)
            if fate < 0.1:
                kube.patch(resident, {"status": {"phase": "Succeeded" if fate < 0.05 else "Failed"}}, "status")
            elif fate < 0.2:
                # With no kubelet to end it, the pod stays Terminating.
                kube.request("DELETE", kube.path("v1", "Pod", resident["metadata"]["namespace"], f"resident-{number}"))
    yield
    for namespace in case.namespaces:
        kube.request("DELETE", f"{kube.path('v1', 'Pod', namespace)}?gracePeriodSeconds=0")
    kube.request("DELETE", kube.path("v1", "Node"))


@contextmanager
def _scheduler(plane: ControlPlane) -> Iterator[Witness]:
    """Run a scheduler of its own for a block. A new one reads the whole cluster first, so it cannot lag behind."""
    with Witness() as witness:
        extender = {"urlPrefix": f"http://127.0.0.1:{witness.server_port}", "nodeCacheCapable": True}
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(plane.kubeconfig), "qps": 1000, "burst": 1000},
            "leaderElection": {"leaderElect": False},
            "extenders": [{**extender, "filterVerb": "filter", "preemptVerb": "preempt", "httpTimeout": "60s"}],
        }
        path = plane.directory / "scheduler.json"
        path.write_text(json.dumps(config))
        threading.Thread(target=witness.serve_forever, args=(0.05,), daemon=True).start()
        with running(
            [program("kube-scheduler", plane.toolset), f"--config={path}", "--secure-port=0"], path.with_suffix(".log")
        ):
            yield witness
        witness.shutdown()


def main() -> None:
    """Run the comparison from the command line, and exit with 1 if there is a disagreement."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pods", type=int, default=5000)
    parser.add_argument(
        "--seed", type=int, default=1000, help="the seed of the first cluster; each further one takes the next"
    )
    parser.add_argument("--kubernetes-version", choices=VERSIONS, default=VERSIONS[-1])
    arguments = parser.parse_args()
    tally = compare(arguments.pods, arguments.seed, arguments.kubernetes_version)
    print(*tally.disagreements, sep="\n")
    for name, count in (*tally.reasons.most_common(), *tally.outcomes.most_common()):
        print(f"{count:6} {name}")
    print(f"{sum(tally.outcomes.values())} pods, {len(tally.disagreements)} disagreements")
    sys.exit(bool(tally.disagreements))


if __name__ == "__main__":
    main()
