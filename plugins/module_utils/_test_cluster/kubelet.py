"""A stand-in for the kubelets of a test cluster: it reports bound pods as running, so that rollouts go on."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .client import Kube, KubeError

Pod = dict[str, Any]


def is_ready(pod: Pod) -> bool:
    """Return whether the pod's Ready condition is true."""
    conditions = pod["status"].get("conditions") or ()
    return any(condition["type"] == "Ready" and condition["status"] == "True" for condition in conditions)


class Kubelet:
    """A stand-in that starts the pods of one namespace, or of all namespaces.

    A pod stays Pending for as long as `unready` returns true for it. With `finishes_jobs`, a Job's pod succeeds
    at once.
    """

    def __init__(
        self,
        kube: Kube,
        namespace: str | None = None,
        unready: Callable[[Pod], bool] | None = None,
        finishes_jobs: bool = False,
    ) -> None:
        self._finishes_jobs = finishes_jobs
        self._kube = kube
        self._namespace = namespace
        self.unready = unready or (lambda _pod: False)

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

    def _sync_pod(self, pod: Pod) -> None:
        metadata = pod["metadata"]
        if metadata.get("deletionTimestamp"):
            path = self._kube.path("v1", "Pod", metadata["namespace"], metadata["name"])
            self._kube.request("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif pod["spec"].get("nodeName") and pod["status"]["phase"] == "Pending" and not self.unready(pod):
            is_job = any(owner["kind"] == "Job" for owner in metadata.get("ownerReferences", ()))
            status = _status(pod, has_finished=is_job and self._finishes_jobs)
            # The resourceVersion protects a new pod that has taken the same name since the list was read.
            self._kube.patch(
                pod, {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "status": status}, "status"
            )


def _status(pod: Pod, has_finished: bool) -> dict[str, Any]:
    """Return the status of a pod whose containers are all running or, with `has_finished`, have all succeeded."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    state: dict[str, Any]
    if has_finished:
        state = {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": now, "finishedAt": now}}
    else:
        state = {"running": {"startedAt": now}}
    ready = not has_finished
    conditions = {"PodScheduled": True, "Initialized": True, "ContainersReady": ready, "Ready": ready}
    return {
        "phase": "Succeeded" if has_finished else "Running",
        "startTime": now,
        "conditions": [
            {"type": name, "status": str(status), "lastTransitionTime": now} for name, status in conditions.items()
        ],
        "containerStatuses": [
            {"name": container["name"], "image": container["image"], "ready": ready, "state": state}
            for container in pod["spec"]["containers"]
        ],
    }
