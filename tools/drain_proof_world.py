"""A control plane for drains, with kubelets whose pods take time to start and to end."""

from __future__ import annotations

import http.client
import json
import socket
import ssl
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from plugins.module_utils._test_cluster.nodes import sync_cordon_taint
from tools import objects
from tools.control_plane import ControlPlane, control_plane
from tools.drain_proof_cases import START_SECONDS, STOP_SECONDS, Case, Manifest
from tools.kube import KubeError, eventually
from tools.kubelet import Pod, Status, is_ready, pod_statuses

_NAMESPACED_KINDS = (
    *(("apps/v1", kind) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")),
    ("batch/v1", "Job"),
    ("policy/v1", "PodDisruptionBudget"),
    *(("v1", kind) for kind in ("Pod", "ResourceQuota", "PersistentVolumeClaim")),
)


@contextmanager
def watching(plane: ControlPlane, plural: str, on_event: Callable[[str, Manifest], None]) -> Iterator[None]:
    """Call a function, in a thread, with every change to the pods or the nodes until the block ends."""
    tls = ssl.create_default_context(cafile=plane.ca_file)
    connection = http.client.HTTPSConnection("127.0.0.1", plane.port, context=tls)
    path = f"/api/v1/{plural}?watch=true&resourceVersion=0&timeoutSeconds=86400"
    connection.request("GET", path, headers={"Authorization": f"Bearer {plane.token}"})
    stream, events = connection.sock, connection.getresponse()

    def follow() -> None:
        with suppress(OSError, http.client.HTTPException):
            for line in events:
                event = json.loads(line)
                on_event(event["type"], event["object"])

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        socket.socket.shutdown(stream, socket.SHUT_RDWR)
        thread.join()


class World:
    """A control plane, and all that stands in for its nodes.

    `status_of` may give a starting pod another status than that of a ready one.
    """

    def __init__(self, plane: ControlPlane) -> None:
        self.plane, self.kube = plane, plane.kube
        self.status_of: Callable[[Pod], Status | None] = lambda _pod: None
        self._handled: set[tuple[str, str]] = set()
        self._watched_pods: dict[str, dict[str, Pod]] = defaultdict(dict)

    def build(self, case: Case, starts_on_old_nodes: bool = False) -> None:
        """Create a case's objects, and wait until each pod is ready or has been refused by the scheduler."""
        old_nodes = [node for node in case.nodes if node["metadata"]["labels"]["pool"] == "old"]
        first_nodes = old_nodes if starts_on_old_nodes else case.nodes
        quotas = [manifest for manifest in case.companions if manifest["kind"] == "ResourceQuota"]
        others = [manifest for manifest in case.companions if manifest not in quotas]
        for manifest in (objects.namespace(case.name), *first_nodes, *others, *case.workloads):
            self.kube.create(manifest)
        eventually(lambda: self.has_settled(case, len(first_nodes)), f"the first pods of {case.name}", 300)
        for manifest in (*(node for node in case.nodes if node not in first_nodes), *quotas):
            self.kube.create(manifest)
        eventually(lambda: self.has_settled(case) and self._is_counted(case), f"the budgets of {case.name}", 300)

    def pods(self, case: Case) -> list[Pod]:
        """Return the case's pods that have not finished."""
        return list(filter(_is_unfinished, self.kube.items("v1", "Pod", case.name)))

    def has_settled(self, case: Case, node_count: int | None = None) -> bool:
        """Return whether nothing is starting or ending, and each workload has all its pods or one that fits no node."""
        pods = list(filter(_is_unfinished, list(self._watched_pods[case.name].values())))
        if any("deletionTimestamp" in pod["metadata"] or not (is_ready(pod) or is_stranded(pod)) for pod in pods):
            return False
        for workload in case.workloads:
            own = [pod for pod in pods if pod["metadata"]["labels"]["app"] == workload["metadata"]["name"]]
            wanted = node_count if node_count and workload["kind"] == "DaemonSet" else case.pod_count(workload)
            if len(own) < wanted and not any(map(is_stranded, own)) and not self.has_job_ended(workload):
                return False
        return True

    def has_job_ended(self, workload: Manifest) -> bool:
        """Return whether the workload is a Job that has completed or failed."""
        return workload["kind"] == "Job" and bool(self.kube.get(workload)["status"].get("conditions"))

    def remove(self, case: Case) -> None:
        """Delete a case's objects. Its namespace stays, since deleting one costs more than a whole case."""
        for api_version, kind in _NAMESPACED_KINDS:
            options = "gracePeriodSeconds=0&propagationPolicy=Background"
            self.kube.request("DELETE", f"{self.kube.path(api_version, kind, case.name)}?{options}")
        self.kube.request("DELETE", f"/api/v1/nodes?labelSelector=case%3D{case.name}")

    def on_pod(self, event: str, pod: Pod) -> None:
        """Start or end a pod, after the time that its annotations give."""
        metadata = pod["metadata"]
        if event == "DELETED":
            self._watched_pods[metadata["namespace"]].pop(metadata["name"], None)
            return
        self._watched_pods[metadata["namespace"]][metadata["name"]] = pod
        if not pod["spec"].get("nodeName"):
            return
        is_ending = "deletionTimestamp" in metadata
        annotation = STOP_SECONDS if is_ending else START_SECONDS
        if (metadata["uid"], annotation) not in self._handled:
            self._handled.add((metadata["uid"], annotation))
            seconds = float(metadata.get("annotations", {}).get(annotation, 0))
            timer = threading.Timer(seconds, self._end if is_ending else self._start, [pod])
            timer.daemon = True
            timer.start()

    def on_node(self, _event: str, node: Manifest) -> None:
        """Keep the taint of a cordon in step. After a conflict, another event follows."""
        with suppress(KubeError):
            sync_cordon_taint(self.kube, node)

    def _start(self, pod: Pod) -> None:
        status = self.status_of(pod) or pod_statuses.running(pod)
        with suppress(KubeError, OSError):
            self.kube.patch(pod, {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status}, "status")

    def _end(self, pod: Pod) -> None:
        metadata = pod["metadata"]
        path = self.kube.path("v1", "Pod", metadata["namespace"], metadata["name"])
        with suppress(KubeError, OSError):
            # A Job counts a pod only once that has ended, and its conditions must stay.
            if metadata.get("finalizers"):
                self.kube.patch(pod, {"status": {"phase": "Failed"}}, "status")
            self.kube.request("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})

    def _is_counted(self, case: Case) -> bool:
        """Return whether the controllers have brought every status up to date with the pods."""
        ready_apps = [pod["metadata"]["labels"]["app"] for pod in self.pods(case) if is_ready(pod)]
        for manifest in (*case.companions, *case.workloads):
            kind, ready_count = manifest["kind"], ready_apps.count(manifest["metadata"]["name"])
            status = self.kube.get(manifest)["status"]
            has_failed = any(condition.get("reason") == "SyncFailed" for condition in status.get("conditions", ()))
            if kind == "PodDisruptionBudget" and not has_failed and status["currentHealthy"] != ready_count:
                return False
            if kind in ("Deployment", "StatefulSet") and status.get("availableReplicas", 0) != ready_count:
                return False
            if kind == "ResourceQuota" and not status.get("used"):
                return False
        return True


def _is_unfinished(pod: Pod) -> bool:
    return pod["status"]["phase"] in ("Pending", "Running")


def is_stranded(pod: Pod) -> bool:
    """Return whether the scheduler has found no node for the pod."""
    return any(condition.get("reason") == "Unschedulable" for condition in pod["status"].get("conditions", ()))


@contextmanager
def running_world(*more_controllers: str) -> Iterator[World]:
    """Run a control plane with the scheduler, the controllers and the stand-ins until the block ends."""
    with control_plane() as plane:
        plane.start_scheduler()
        plane.start_controllers("disruption", "resourcequota", *more_controllers)
        world = World(plane)
        with watching(plane, "pods", world.on_pod), watching(plane, "nodes", world.on_node):
            yield world
