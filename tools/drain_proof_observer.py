"""The observer of the drain's proof. It shares no code with the collection, and sees every change to every pod."""

from __future__ import annotations

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tools.drain_proof_cases import Case, Manifest
from tools.kube import Kube, eventually

_MARKERS = "default"


@dataclass
class Record:
    """What has been seen of one namespace during a drain. The keys are the pods' label `app`."""

    ready_before: dict[str, int] = field(default_factory=dict)
    fewest_ready: dict[str, int] = field(default_factory=dict)
    most_pods: dict[str, int] = field(default_factory=dict)
    # These pods were removed in another way than through the Eviction API.
    deleted_pods: set[str] = field(default_factory=set)
    changes: int = 0
    last_change: float = field(default_factory=time.monotonic)


class Observer:
    """Counts each app's ready pods after every event of one watch."""

    def __init__(self, kube: Kube) -> None:
        self._kube = kube
        self._pods: dict[str, dict[str, Manifest]] = defaultdict(dict)
        self._records: dict[str, Record] = {}
        self._marker_numbers = itertools.count()

    @contextmanager
    def recording(self, case: Case) -> Iterator[Record]:
        """Record a case's pods for the length of a block."""
        self._catch_up()
        apps = [workload["metadata"]["name"] for workload in case.workloads]
        ready = {app: self._count(case.name, app)[0] for app in apps}
        self._records[case.name] = Record(ready, dict(ready), dict.fromkeys(apps, 0))
        yield self._records[case.name]
        self._catch_up()
        del self._records[case.name]

    def on_pod(self, event: str, pod: Manifest) -> None:
        """Take in one change."""
        metadata = pod["metadata"]
        namespace, app = metadata["namespace"], metadata.get("labels", {}).get("app")
        earlier = self._pods[namespace].pop(metadata["name"], None)
        if event != "DELETED":
            self._pods[namespace][metadata["name"]] = pod
        record = self._records.get(namespace)
        if record and app in record.fewest_ready and not (event == "MODIFIED" and _only_waits_on(earlier, pod)):
            ready_count, pod_count = self._count(namespace, app)
            record.fewest_ready[app] = min(record.fewest_ready[app], ready_count)
            record.most_pods[app] = max(record.most_pods[app], pod_count)
            record.changes, record.last_change = record.changes + 1, time.monotonic()
            if earlier and _serves(earlier) and not _is_alive(pod) and not _has_condition(pod, "DisruptionTarget"):
                record.deleted_pods.add(metadata["name"])

    def _count(self, namespace: str, app: str) -> tuple[int, int]:
        pods = [pod for pod in list(self._pods[namespace].values()) if pod["metadata"]["labels"].get("app") == app]
        return sum(map(_serves, pods)), sum(map(_is_alive, pods))

    def _catch_up(self) -> None:
        """Wait until every change up to now has been seen. A watch keeps the order, so a new pod marks the place."""
        name = f"marker-{next(self._marker_numbers)}"
        spec = {"schedulerName": "none", "containers": [{"name": "a", "image": "a"}]}
        marker = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": _MARKERS}, "spec": spec}
        self._kube.create(marker)
        eventually(lambda: name in self._pods[_MARKERS], "the observer")
        self._kube.delete(marker)


def shortfalls(case: Case, record: Record) -> dict[str, int]:
    """Return, for each app that has had fewer ready pods than its update strategy allows, by how many."""
    missing = {}
    for workload in case.workloads:
        app = workload["metadata"]["name"]
        least = min(_least_ready(workload), record.ready_before[app])
        if record.fewest_ready[app] < least:
            missing[app] = least - record.fewest_ready[app]
    return missing


def apps_gone_down(case: Case, record: Record) -> set[str]:
    """Return the apps that were serving, and have had no ready pod at some moment."""
    apps = (workload["metadata"]["name"] for workload in case.workloads if workload["kind"] != "Job")
    return {app for app in apps if record.ready_before[app] and not record.fewest_ready[app]}


def excesses(case: Case, record: Record) -> list[str]:
    """Return the apps that have had more pods at once than their strategy or their disk allows."""
    return [
        workload["metadata"]["name"]
        for workload in case.workloads
        if record.most_pods[workload["metadata"]["name"]] > case.pod_count(workload) + _most_surge(workload)
    ]


def _least_ready(workload: Manifest) -> int:
    replicas: int = workload["spec"].get("replicas", 0)
    if workload["kind"] == "StatefulSet":
        return replicas - 1
    if workload["kind"] != "Deployment" or workload["spec"].get("strategy", {}).get("type") == "Recreate":
        return 0
    unavailable = math.floor(_share(workload, "maxUnavailable"))
    return replicas - (unavailable if unavailable or _share(workload, "maxSurge") else 1)


def _most_surge(workload: Manifest) -> int:
    has_disk = any(
        "persistentVolumeClaim" in volume for volume in workload["spec"]["template"]["spec"].get("volumes", ())
    )
    if workload["kind"] != "Deployment" or workload["spec"].get("strategy", {}).get("type") == "Recreate" or has_disk:
        return 0
    return math.ceil(_share(workload, "maxSurge"))


def _share(deployment: Manifest, name: str) -> float:
    value = deployment["spec"].get("strategy", {}).get("rollingUpdate", {}).get(name, "25%")
    return float(int(value[:-1]) * deployment["spec"]["replicas"] / 100 if isinstance(value, str) else value)


def _only_waits_on(earlier: Manifest | None, pod: Manifest) -> bool:
    """The scheduler words a waiting pod's status anew whenever another case's nodes come or go."""
    is_same = earlier is not None and earlier["metadata"]["labels"] == pod["metadata"]["labels"]
    return is_same and _is_alive(pod) and not pod["spec"].get("nodeName")


def _is_alive(pod: Manifest) -> bool:
    return "deletionTimestamp" not in pod["metadata"] and pod["status"]["phase"] in ("Pending", "Running")


def _serves(pod: Manifest) -> bool:
    return _is_alive(pod) and _has_condition(pod, "Ready")


def _has_condition(pod: Manifest, name: str) -> bool:
    return any(entry["type"] == name and entry["status"] == "True" for entry in pod["status"].get("conditions", ()))
