"""Names the pods that stop a StatefulSet, and deletes those that a run is allowed to."""

from __future__ import annotations

import time
from collections.abc import Sequence

from .._planning.plan import Run
from .._report.rows import Row
from .._rollouts.progress import stuck_mend
from .._rollouts.reader import Awaited, RolloutReader
from .._rollouts.stuck import StuckPod
from .host import Host

# For the controller to see a write. Only then is the newest revision known.
_SECONDS_TO_OBSERVE = 5


def find_stuck_pods(run: Run, awaited: Sequence[Awaited]) -> list[list[StuckPod]]:
    deadline = time.monotonic() + _SECONDS_TO_OBSERVE
    while True:
        found = list(map(RolloutReader(run.api).stuck, awaited))
        if None not in found or time.monotonic() > deadline:
            return [each or [] for each in found]
        time.sleep(0.2)


def with_stuck_pods(host: Host, rows: Sequence[Row], may_delete: bool) -> list[Row]:
    """For a run that does not wait."""
    found = host.read(find_stuck_pods, [Awaited(row.ref, row.api_version) for row in rows]) if rows else []
    result = []
    for row, stuck in zip(rows, found):
        deleted = [] if not may_delete else stuck if host.check_mode else delete_pods(host, stuck)
        notes = [
            f"pod {pod.name} (revision {pod.revision}) is not ready. {stuck_mend(pod.name)}"
            for pod in stuck
            if pod not in deleted
        ]
        for note in notes:
            host.warn(f"{row.ref}: {note}")
        result.append(row._replace(note="; ".join(notes), deleted_pods=[pod.name for pod in deleted]))
    return result


def delete_pods(host: Host, pods: Sequence[StuckPod]) -> list[StuckPod]:
    """Gives those that were deleted. A pod that has been replaced since it was read, or has become ready, stays."""
    deleted = []
    for pod in pods:
        preconditions = {"uid": pod.uid, "resourceVersion": pod.resource_version}
        names = {"api_version": "v1", "kind": "Pod", "namespace": pod.namespace, "name": pod.name}
        options = {**names, "state": "absent", "delete_options": {"preconditions": preconditions}}
        result = host.write("kubernetes.core.k8s", options, host.request_timeout)
        if result.get("changed") or (result.get("failed") and not host.read(is_there, pod)):
            deleted.append(pod)
            host.show(f"Deleted the stuck pod {pod.namespace}/{pod.name} of revision {pod.revision}")
        elif result.get("reason") == "Forbidden":
            host.warn(f"Pod {pod.namespace}/{pod.name} is stuck, and it is forbidden to delete it; grant that right")
    return deleted


def is_there(run: Run, pod: StuckPod) -> bool:
    stored = run.api.get("v1", "Pod", pod.namespace, pod.name)
    return bool(stored and stored["metadata"]["uid"] == pod.uid and not stored["metadata"].get("deletionTimestamp"))
