"""Deletes the pods that stop a StatefulSet."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._rollouts.stuck import StuckPod
from .host import Host


def delete_pods(host: Host, pods: Sequence[StuckPod]) -> list[StuckPod]:
    """Gives those that were deleted. A pod that has been replaced since it was read, or has become ready, stays."""
    deleted = []
    for pod in pods:
        preconditions = {"uid": pod.uid, "resourceVersion": pod.resource_version}
        names = {"api_version": "v1", "kind": "Pod", "namespace": pod.namespace, "name": pod.name}
        options = {**names, "state": "absent", "delete_options": {"preconditions": preconditions}}
        result = host.write("kubernetes.core.k8s", options, host.request_timeout)
        if result.get("changed") or (result.get("failed") and not host.query(is_there, pod)):
            deleted.append(pod)
            host.show(f"Deleted the stuck pod {pod.namespace}/{pod.name} of revision {pod.revision}")
        elif result.get("reason") == "Forbidden":
            host.warn(f"Pod {pod.namespace}/{pod.name} is stuck, and it is forbidden to delete it; grant that right")
    return deleted


def is_there(access: ClusterAccess, pod: StuckPod) -> bool:
    stored = access.reader.get("Pod", pod.namespace, pod.name)
    return bool(stored and stored["metadata"]["uid"] == pod.uid and not stored["metadata"].get("deletionTimestamp"))
