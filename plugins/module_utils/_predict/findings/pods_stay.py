"""The write moves no pod, or not all of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import KINDS_THAT_KEEP_PODS, dig, ordinal_of
from ..._objects.status import find_condition, is_ready
from ..._wording import abridged
from ..prediction import Prediction
from ..updates.simulation import outdates_pods, running_pods
from ..updates.stateful_set import max_unavailable
from .move import Move

PODS_STAY = FindingKind(Code.PODS_STAY, Stops.UNDER_STRICT, stops_every_drain=True)


def pods_stay(move: Move) -> Iterator[Finding]:
    """Yield a finding if a stuck pod holds the update up, and one if the workload's own settings hold it back."""
    prediction = move.prediction
    waits_for_stuck_pods = prediction.workload.kind == "StatefulSet" and not move.deletes_stuck_pods
    if waits_for_stuck_pods and (stuck_names := _stuck_pod_names(prediction)):
        when = "once maxUnavailable is reached" if prediction.workload.is_parallel else "under OrderedReady"
        yield PODS_STAY.finding(
            f"No pod is replaced while {abridged(stuck_names, 3)} is not ready: {when}, Kubernetes waits "
            "for such a pod even when its revision is outdated. "
            "To fix: delete that pod after the write, or set delete_stuck_pods."
        )
    if outdates_pods(prediction) and (message := _why_outdated_pods_stay(prediction)):
        yield PODS_STAY.finding(message)


def _why_outdated_pods_stay(prediction: Prediction) -> str:
    workload = prediction.workload
    if workload.spec.get("paused"):
        return "It is paused, so its pods stay as they are. To move them: kubectl rollout resume."
    if workload.strategy == "OnDelete":
        return "Its update strategy is OnDelete, so its pods stay as they are. To move them, delete them one by one."
    if workload.kind in KINDS_THAT_KEEP_PODS:
        return f"A {workload.kind} replaces no pod, so its pods stay as they are. To move them, delete them one by one."
    held_ordinals = workload.ordinals[: workload.partition]
    held_names = [pod.name for pod in running_pods(prediction) if ordinal_of(pod.name) in held_ordinals]
    if not held_names:
        return ""
    held_pods = abridged(held_names, 3)
    return f"With partition {workload.partition}, {held_pods} will not be replaced. To fix: lower it to 0."


def _stuck_pod_names(prediction: Prediction) -> list[str]:
    workload, cluster = prediction.workload, prediction.cluster
    status = dig(workload.stored(cluster), "status")
    enough_to_wait = max_unavailable(prediction) if workload.is_parallel else 1
    has_unready_pods = (dig(status, "readyReplicas") or 0) < (dig(status, "replicas") or 0)
    if workload.strategy == "OnDelete" or enough_to_wait is None or not has_unready_pods:
        return []
    manifests = cluster.objects("Pod", workload.namespace) or {}
    names = (pod.name for pod in workload.listed_pods(cluster) if not pod.terminating)
    stuck_names = sorted(name for name in names if _is_stuck(manifests[name]))
    return stuck_names if len(stuck_names) >= enough_to_wait else []


def _is_stuck(pod: dict[str, Any]) -> bool:
    """Return whether a pod has been refused by the scheduler, or is neither ready nor just starting."""
    if find_condition(pod, "PodScheduled", "False"):
        return True
    status = pod.get("status") or {}
    is_starting = status.get("phase") == "Pending" and not status.get("containerStatuses")
    return not is_ready(pod) and not is_starting
