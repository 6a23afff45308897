"""The statuses that a kubelet gives a pod, with the kubelet's own reasons and wording."""

from __future__ import annotations

import time
from typing import Any

Pod = dict[str, Any]
Status = dict[str, Any]


def running(pod: Pod, restarts: int = 0) -> Status:
    """Return the status of a pod that is ready, perhaps after its containers have crashed and restarted."""
    last_state = _terminated(1, "Error") if restarts else {}
    return _status(pod, "Running", {"running": {"startedAt": _now()}}, restarts, last_state)


def succeeded(pod: Pod) -> Status:
    """Return the status of a pod whose containers have all ended well."""
    return _status(pod, "Succeeded", _terminated(0, "Completed"))


def waiting(pod: Pod, reason: str = "ContainerCreating", message: str | None = None) -> Status:
    """Return the status of a pod whose containers have not started, for a reason such as ErrImagePull."""
    return _status(pod, "Pending", {"waiting": {"reason": reason, **({"message": message} if message else {})}})


def crashing(pod: Pod, restarts: int = 3, is_out_of_memory: bool = False) -> Status:
    """Return the status of a pod in a crash loop. Its phase stays Running."""
    metadata = pod["metadata"]
    message = (
        f"back-off 40s restarting failed container={pod['spec']['containers'][0]['name']} "
        f"pod={metadata['name']}_{metadata['namespace']}({metadata['uid']})"
    )
    last_state = _terminated(137, "OOMKilled") if is_out_of_memory else _terminated(1, "Error")
    return _status(
        pod, "Running", {"waiting": {"reason": "CrashLoopBackOff", "message": message}}, restarts, last_state
    )


def refused(resource: str = "cpu") -> Status:
    """Return the status of a pod for which its node turns out to have no room. No container has a status."""
    shortage = f"Node didn't have enough resource: {resource}, requested: 500, used: 1800, capacity: 2000"
    return {"phase": "Failed", "reason": f"OutOf{resource}", "message": f"Pod was rejected: {shortage}"}


def evicted(pod: Pod, resource: str = "memory") -> Status:
    """Return the status of a pod that its node has evicted under pressure."""
    status = _status(pod, "Failed", _terminated(137, "Error"))
    return {**status, "reason": "Evicted", "message": f"The node was low on resource: {resource}. "}


def _status(
    pod: Pod, phase: str, state: dict[str, Any], restarts: int = 0, last_state: dict[str, Any] | None = None
) -> Status:
    is_ready = "running" in state
    conditions = {"PodScheduled": True, "Initialized": True, "ContainersReady": is_ready, "Ready": is_ready}
    shared = {"imageID": "", "ready": is_ready, "started": is_ready, "restartCount": restarts, "state": state}
    return {
        "phase": phase,
        "startTime": pod["status"].get("startTime") or _now(),
        "conditions": [
            {"type": name, "status": str(holds), "lastTransitionTime": _now()} for name, holds in conditions.items()
        ],
        "containerStatuses": [
            {"name": container["name"], "image": container["image"], **shared, "lastState": last_state or {}}
            for container in pod["spec"]["containers"]
        ],
    }


def _terminated(exit_code: int, reason: str) -> dict[str, Any]:
    return {"terminated": {"exitCode": exit_code, "reason": reason, "startedAt": _now(), "finishedAt": _now()}}


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
