"""Deletes the pods that stop a StatefulSet."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._objects.status import is_terminating
from .._rollouts.stuck import RETURNS_OUTDATED, StuckPod
from .host import Host
from .state import RunState


def delete_stuck_pods(run: RunState, pods: Sequence[StuckPod]) -> list[StuckPod]:
    """Delete the pods, and return those that were deleted.

    A run deletes no name twice at one revision: if the pod has come back as it was, deleting it again cannot help.
    """
    deleted = []
    for pod in pods:
        key = pod.namespace, pod.name, pod.revision
        if key in run.deleted_pods or not _delete(run.host, pod):
            continue
        run.deleted_pods.add(key)
        deleted.append(pod)
        run.host.show(f"Deleted the stuck pod {pod.namespace}/{pod.name} of revision {pod.revision}")
        if pod.returns_outdated:
            run.host.warn(f"Pod {pod.namespace}/{pod.name} was stuck, and is deleted. {RETURNS_OUTDATED}")
    return deleted


def is_there(access: ClusterAccess, pod: StuckPod) -> bool:
    """Return whether this very pod still exists, and is not being deleted. This is a query."""
    stored = access.reader.get("Pod", pod.namespace, pod.name)
    return stored is not None and stored["metadata"]["uid"] == pod.uid and not is_terminating(stored)


def _delete(host: Host, pod: StuckPod) -> bool:
    """Delete a pod unless it has been replaced or has changed since it was read, and return whether it is gone."""
    preconditions = {"uid": pod.uid, "resourceVersion": pod.resource_version}
    names = {"api_version": "v1", "kind": "Pod", "namespace": pod.namespace, "name": pod.name}
    options = {**names, "state": "absent", "delete_options": {"preconditions": preconditions}}
    result = host.write("kubernetes.core.k8s", options, host.request_timeout)
    if result.get("changed") or (result.get("failed") and not host.query(is_there, pod)):
        return True
    if result.get("reason") == "Forbidden":
        host.warn(f"Pod {pod.namespace}/{pod.name} is stuck, and it is forbidden to delete it; grant that right")
    return False
