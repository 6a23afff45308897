"""A stand-in for the kubelets of a test cluster: it reports bound pods as running, so that rollouts go on."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import pod_statuses
from .client import Kube, KubeError
from .pod_statuses import Pod, Status


def is_ready(pod: Pod) -> bool:
    """Return whether the pod's Ready condition is true."""
    conditions = pod["status"].get("conditions") or ()
    return any(condition["type"] == "Ready" and condition["status"] == "True" for condition in conditions)


class Kubelet:
    """A stand-in that starts the pods of one namespace, or of all namespaces.

    A pod stays Pending for as long as `unready` returns true for it. While `fault` returns one of
    `pod_statuses` for a pod, the pod has that status. With `finishes_jobs`, a Job's pod succeeds at once.
    """

    def __init__(
        self,
        kube: Kube,
        namespace: str | None = None,
        unready: Callable[[Pod], bool] | None = None,
        finishes_jobs: bool = False,
        fault: Callable[[Pod], Status | None] | None = None,
    ) -> None:
        self._finishes_jobs = finishes_jobs
        self._kube = kube
        self._namespace = namespace
        self.unready = unready or (lambda _pod: False)
        self.fault = fault or (lambda _pod: None)

    def sync(self) -> list[Pod]:
        """Start the pods that have a node, remove those that are being deleted, and return all pods as first listed."""
        pods = self._kube.items("v1", "Pod", self._namespace)
        for pod in pods:
            try:
                self._sync_pod(pod)
            except KubeError as error:
                # The pod's controller may have deleted or replaced the pod since it was listed.
                if error.status not in (404, 409):
                    raise
        return pods

    @contextmanager
    def running(self, interval: float = 0.1) -> Iterator[Kubelet]:
        """Sync every `interval` seconds, in a thread, until the block ends."""
        stop = threading.Event()

        def loop() -> None:
            while not stop.wait(interval):
                self.sync()

        thread = threading.Thread(target=loop, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()

    def report(self, pod: Pod, status: Status) -> None:
        """Give a pod a status."""
        # The resourceVersion protects a new pod that has taken the same name since the list was read.
        lock = {"resourceVersion": pod["metadata"]["resourceVersion"]}
        self._kube.patch(pod, {"metadata": lock, "status": status}, "status")

    def warn(self, pod: Pod, reason: str, message: str) -> None:
        """Leave a warning about a pod, such as FailedMount, which a kubelet reports only as an event."""
        names = {key: pod["metadata"][key] for key in ("namespace", "name", "uid")}
        event = {
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"generateName": f"{names['name']}.x", "namespace": names["namespace"]},
            "involvedObject": {"apiVersion": "v1", "kind": "Pod", **names},
            "source": {"component": "kubelet", "host": pod["spec"]["nodeName"]},
        }
        self._kube.create({**event, "type": "Warning", "reason": reason, "message": message})

    def _sync_pod(self, pod: Pod) -> None:
        metadata, phase = pod["metadata"], pod["status"]["phase"]
        if metadata.get("deletionTimestamp"):
            path = self._kube.path("v1", "Pod", metadata["namespace"], metadata["name"])
            self._kube.request("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif not pod["spec"].get("nodeName") or phase in ("Succeeded", "Failed"):
            return
        elif status := self.fault(pod):
            if _outline(status) != _outline(pod["status"]):
                self.report(pod, status)
        elif phase == "Pending" and not self.unready(pod):
            is_job = any(owner["kind"] == "Job" for owner in metadata.get("ownerReferences", ()))
            has_finished = is_job and self._finishes_jobs
            self.report(pod, pod_statuses.succeeded(pod) if has_finished else pod_statuses.running(pod))


def _outline(status: Status) -> list[Any]:
    """Return what a status says, without its times."""
    containers = [
        (list(container["state"]), container["state"].get("waiting"), container["restartCount"])
        for container in status.get("containerStatuses") or ()
    ]
    return [status["phase"], containers]
