"""How far the rollout of one built-in workload has come."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._objects.kinds import KINDS_THAT_KEEP_PODS, dig
from .._objects.reference import Manifest
from .._objects.status import (
    find_condition,
    has_outdated_pods,
    is_held_back,
    is_observed,
    is_ready,
    is_terminating,
    partition_of,
)
from .._redact import redacted_message, secrets_in
from .._wording import abridged
from .pods import Pods
from .revisions import revision_of
from .stuck import StuckPod, stuck_pods
from .troubles import Trouble, gravest, trouble_of

# For a controller to act on a write. Until then its conditions and events may speak of the spec before.
_SETTLING = 3
# For an outdated pod that fits no node: a pool may be growing for it.
_STUCK_PATIENCE = 15


class Progress(NamedTuple):
    awaited: str = ""  # What is still to come. Empty once it is done.
    trouble: Trouble | None = None
    is_refusal: bool = False  # The trouble is that pods are not created, which others' rollouts may yet change.
    staying: str = ""  # Which pods this rollout leaves as they are, and why.
    stuck: Sequence[StuckPod] = ()


def progress_of(workload: Manifest, pods: Pods, may_grow: bool) -> Progress:
    """`may_grow` says that the preflight counted on a pool that has yet to get nodes."""
    kind, spec = workload["kind"], workload["spec"]
    if kind == "Pod":
        is_done = is_ready(workload) and not is_terminating(workload)
        return Progress() if is_done else Progress("it is not ready", trouble_of(workload))
    if kind in ("CronJob", "Job"):
        names = _names(pods.of_earlier_jobs(workload)) if kind == "CronJob" else ""
        return Progress(staying=names and f"these pods stay as they are until their Jobs end: {names}")
    if not is_observed(workload):
        return Progress("its controller has not seen the change yet")
    if spec.get("paused"):
        return Progress(staying=_staying(workload, pods, "it is paused; resume it to move them"))
    wanted, updated, available, total = _counts(workload)
    if dig(spec, "updateStrategy", "type") == "OnDelete" and (available >= wanted >= total or _is_idle(workload, pods)):
        return Progress(staying=_staying(workload, pods, "its strategy is OnDelete; delete them to move them"))
    if updated >= wanted - partition_of(workload) and available >= wanted >= total:
        if kind in KINDS_THAT_KEEP_PODS:
            reason = f"a {kind} replaces no pod; delete them to move them"
            return Progress(staying=_that_stay(pods.placed_otherwise(workload), reason))
        reason = f"its partition is {partition_of(workload)}; lower that to move them"
        return Progress(staying=_staying(workload, pods, reason) if updated < wanted else "")
    awaited = f"{updated} of {wanted} pods are updated and {available} available"
    return _diagnosed(Progress(awaited, stuck=stuck_pods(workload, pods.ownership)), workload, pods, may_grow)


def why_old_pods_stay(workload: Manifest, pods: Pods) -> str:
    """Empty for a rollout that is merely under way, and for a stuck pod, which has its own words."""
    progress = progress_of(workload, pods, may_grow=False)
    trouble = progress.trouble
    if trouble and trouble.holds_up and not progress.stuck and has_outdated_pods(workload):
        return _staying(workload, pods, f"its rollout is held up: {trouble.text}")
    return progress.staying


def _counts(workload: Manifest) -> tuple[int, int, int, int]:
    """The pods that are wanted, updated, available and there at all."""
    status = workload.get("status") or {}
    if workload["kind"] == "DaemonSet":
        wanted = status.get("desiredNumberScheduled", 0)
        total = wanted + status.get("numberMisscheduled", 0)
        return wanted, status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0), total
    total = status.get("replicas", 0)
    updated = total if workload["kind"] in KINDS_THAT_KEEP_PODS else status.get("updatedReplicas", 0)
    return workload["spec"].get("replicas", 1), updated, status.get("availableReplicas", 0), total


def _is_idle(workload: Manifest, pods: Pods) -> bool:
    """All its pods are there, and none is starting. Even under OnDelete, a DaemonSet leaves and gains nodes."""
    own, revision = pods.of(workload), pods.revision(workload)
    return own is None or (
        len(own) == _counts(workload)[0]
        and not any(is_terminating(pod) or (revision_of(pod) == revision and not is_ready(pod)) for pod in own)
    )


def _staying(workload: Manifest, pods: Pods, reason: str) -> str:
    own, revision = pods.of(workload), pods.revision(workload)
    if own is None or revision is None:
        return f"its old pods stay as they are, because {reason}"
    return _that_stay([pod for pod in own if revision_of(pod) != revision and not is_terminating(pod)], reason)


def _that_stay(pods: list[Manifest], reason: str) -> str:
    return f"these pods stay as they are: {_names(pods)}, because {reason}" if pods else ""


def _names(pods: list[Manifest]) -> str:
    return abridged(sorted(pod["metadata"]["name"] for pod in pods))


def _diagnosed(progress: Progress, workload: Manifest, pods: Pods, may_grow: bool) -> Progress:
    own, revision = pods.of(workload), pods.revision(workload)
    unready = [pod for pod in own or () if not is_ready(pod) and not is_terminating(pod)]
    # An old pod that crashes is about to be replaced, unless it is stuck.
    new = [pod for pod in unready if revision in (None, revision_of(pod)) and not is_held_back(workload, pod)]
    troubles = [trouble_of(pod) for pod in new]
    stuck = {each.uid for each in progress.stuck}
    for pod in (each for each in unready if each["metadata"]["uid"] in stuck):
        why = trouble_of(pod)
        text = f"{why.text}. {stuck_mend(pod['metadata']['name'])}"
        troubles.append(Trouble(text, _STUCK_PATIENCE if why.holds_up else None))
    trouble = gravest(troubles)
    is_moving = bool(new) or any(map(is_terminating, own or ()))
    if not (trouble and trouble.patience is not None) and (refusal := _refusal(workload, own, pods)):
        text = redacted_message(f"its pods{_of(revision)} are refused: {refusal}", secrets_in(workload))
        return progress._replace(trouble=Trouble(text, None if is_moving else _SETTLING), is_refusal=True)
    if (find_condition(workload, "Progressing", "False") or {}).get("reason") == "ProgressDeadlineExceeded":
        pending = [pod for pod in new if find_condition(pod, "PodScheduled", "False")]
        if not (pending and (may_grow or any(pods.events(pod, "TriggeredScaleUp", "Nominated") for pod in pending))):
            cause = f": {trouble.text}" if trouble else ""
            trouble = Trouble(f"it has passed its progress deadline (ProgressDeadlineExceeded){cause}", _SETTLING)
    return progress._replace(trouble=trouble)


def stuck_mend(name: str) -> str:
    return (
        "Kubernetes never replaces such a pod of an outdated revision; "
        f"delete it (kubectl delete pod {name}), or set delete_stuck_pods"
    )


def _refusal(workload: Manifest, own: list[Manifest] | None, pods: Pods) -> str | None:
    """Only Deployments and their like have a condition for it. The others' controllers leave an event."""
    if workload["kind"] not in ("StatefulSet", "DaemonSet"):
        return (find_condition(workload, "ReplicaFailure", "True") or {}).get("message")
    if own is None or len(own) >= _counts(workload)[0] or not all(map(is_ready, own)):
        return None
    events = pods.events(workload, "FailedCreate", "SuccessfulCreate")
    failures = [each for each in events if each["reason"] == "FailedCreate"]
    is_latest = failures and failures[-1].get("lastTimestamp") == events[-1].get("lastTimestamp")
    return failures[-1].get("message") if is_latest else None


def _of(revision: str | None) -> str:
    return f" of revision {revision}" if revision else ""
