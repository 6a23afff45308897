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
    conditions = pod["status"].get("conditions") or ()
    return any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)


class Kubelet:
    """Starts the pods of one namespace, or of all. Those that `unready` picks stay Pending until it lets them go."""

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
        """One round: starts the pods that are bound, and ends those that are being deleted. Gives the pods it saw."""
        pods = self._kube.items("v1", "Pod", self._namespace)
        for pod in pods:
            try:
                self._sync_pod(pod)
            except KubeError as error:
                if error.status not in (404, 409):  # Its controller has just deleted or replaced it.
                    raise
        return pods

    @contextmanager
    def running(self, interval: float = 0.1) -> Iterator[Kubelet]:
        """Does a round every `interval` seconds until the block ends."""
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
            # With the version, a pod that has since been replaced under the same name is left alone.
            self._kube.patch(
                pod, {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "status": status}, "status"
            )


def _status(pod: Pod, has_finished: bool) -> dict[str, Any]:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    ended = {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": now, "finishedAt": now}}
    state = ended if has_finished else {"running": {"startedAt": now}}
    ready = not has_finished
    holds = {"PodScheduled": True, "Initialized": True, "ContainersReady": ready, "Ready": ready}
    return {
        "phase": "Succeeded" if has_finished else "Running",
        "startTime": now,
        "conditions": [{"type": name, "status": str(holds[name]), "lastTransitionTime": now} for name in holds],
        "containerStatuses": [
            {"name": each["name"], "image": each["image"], "ready": ready, "state": state}
            for each in pod["spec"]["containers"]
        ],
    }
