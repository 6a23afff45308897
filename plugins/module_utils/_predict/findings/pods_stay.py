"""The write moves no pod, or not all of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import KINDS_THAT_KEEP_PODS, dig, ordinal_of
from ..._objects.status import find_condition, is_ready, may_wait_for_unready_pod
from ..._wording import abridged
from ..prediction import Prediction
from ..updates.simulation import outdates_pods, running_pods
from .move import Move

PODS_STAY = FindingKind(Code.PODS_STAY, Stops.UNDER_STRICT)


def pods_stay(move: Move) -> Iterator[Finding]:
    prediction, workload = move.prediction, move.prediction.workload
    if workload.kind == "StatefulSet" and not move.deletes_stuck_pods and (stuck := _stuck_pods(prediction)):
        yield PODS_STAY.finding(
            f"No pod is replaced while {abridged(stuck, 3)} is not ready: under OrderedReady, Kubernetes waits for "
            "such a pod even when its revision is outdated. "
            "To fix: delete that pod after the write, or set delete_stuck_pods."
        )
    if not outdates_pods(prediction):
        return
    if workload.spec.get("paused"):
        yield PODS_STAY.finding("It is paused, so its pods stay as they are. To move them: kubectl rollout resume.")
    elif workload.strategy == "OnDelete":
        yield PODS_STAY.finding(
            "Its update strategy is OnDelete, so its pods stay as they are. To move them, delete them one by one."
        )
    elif workload.kind in KINDS_THAT_KEEP_PODS:
        yield PODS_STAY.finding(
            f"A {workload.kind} replaces no pod, so its pods stay as they are. To move them, delete them one by one."
        )
    elif held := [
        pod.name for pod in running_pods(prediction) if ordinal_of(pod.name) in workload.ordinals[: workload.partition]
    ]:
        yield PODS_STAY.finding(
            f"With partition {workload.partition}, {abridged(held, 3)} will not be replaced. To fix: lower it to 0."
        )


def _stuck_pods(prediction: Prediction) -> list[str]:
    workload, cluster = prediction.workload, prediction.cluster
    status = dig(workload.stored(cluster), "status")
    if not may_wait_for_unready_pod({"kind": workload.kind, "spec": workload.spec, "status": status}):
        return []
    stored = cluster.objects("Pod", workload.namespace) or {}
    return sorted(
        pod.name for pod in workload.listed_pods(cluster) if not pod.terminating and _is_stuck(stored[pod.name])
    )


def _is_stuck(pod: dict[str, Any]) -> bool:
    """A pod that has only just got its node is starting, not stuck."""
    status = pod.get("status") or {}
    is_starting = status.get("phase") == "Pending" and not status.get("containerStatuses")
    return bool(find_condition(pod, "PodScheduled", "False")) or not (is_ready(pod) or is_starting)
