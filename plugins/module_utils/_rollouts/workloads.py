"""Judges the rollout of one built-in workload: first by its controller's status, and then pod by pod."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .._cluster.views import WHOLE_WITH_FINISHED_PODS
from .._objects.kinds import KINDS_THAT_KEEP_PODS, PLACEMENT_FIELDS, dig, pod_template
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
from .._predict.comparison import fields_text
from .._redact import redacted_message, secrets_in
from .._schema.changes import is_contained
from .._sources.context import Context
from .events import events_of
from .expectation import PartExpectation, unmet_in_bare_pod, unmet_in_pod, unmet_in_template
from .progress import Awaited, Gap, Progress, Unverified, pod_names
from .revisions import newest_revision, revision_of
from .stuck import StuckPod, stuck_pods
from .troubles import PATIENCE, Trouble, container_statuses, gravest, is_failed_by_node, trouble_of, trouble_with_events

# A controller gets this many seconds to act on a write. Until then its conditions may speak of the spec before.
SETTLING = 3
# An outdated pod that fits no node gets this many seconds, since a pool may be growing for it.
STUCK_PATIENCE = 15
# A node may refuse a pod once, when another has taken the room. If nodes keep doing so, the cause is in the pod.
_FAILURES_FOR_A_LOOP = 3
# Looking up events takes time, and the first pods that are not ready stand for the rest.
_PODS_DIAGNOSED = 20

UNLISTED = Unverified(Gap.NOT_JUDGED, "its pods cannot be listed, so they are not verified; grant that right")


class _Counts(NamedTuple):
    """The numbers of pods in a workload's status."""

    wanted: int
    updated: int
    available: int
    total: int


class _Pods(NamedTuple):
    """A workload's pods that are neither finished nor being deleted."""

    # The revision of the pods that the workload makes now, if that can be told.
    revision: str | None
    old: list[Manifest]
    new: list[Manifest]
    has_terminating: bool


def workload_progress(workload: Manifest, expected: PartExpectation, awaited: Awaited, context: Context) -> Progress:
    """Return how far the pods of a built-in workload have come, whose template shows what is expected."""
    if workload["kind"] == "Pod":
        return _bare_pod_progress(workload, context)
    if workload["kind"] in ("CronJob", "Job"):
        return _jobs_progress(workload, expected, awaited, context)
    if not is_observed(workload):
        return Progress("its controller has not seen the change yet")
    pods = _sorted_pods(workload, expected, context)
    if _is_done_by_status(workload, pods):
        progress = _progress_by_pods(workload, pods, expected, awaited, context) if pods else _unlisted(workload)
    else:
        counts = _counts(workload)
        ready = f"{sum(map(is_ready, pods.new))} of those ready" if pods else f"{counts.available} available"
        progress = Progress(f"{counts.updated} of {counts.wanted} pods are updated and {ready}")
        if pods:
            progress = progress._replace(trouble=_new_pods(workload, pods.new, expected, awaited, context).trouble)
    return _diagnosed(progress, workload, pods, awaited, context) if progress.awaited else progress


def why_old_pods_stay(workload: Manifest, awaited: Awaited, context: Context) -> str:
    """Return which pods keep an earlier template, and why, for a run that does not wait.

    The text is empty for a rollout that is merely under way, and for a stuck pod, which has its own words.
    """
    progress = workload_progress(workload, PartExpectation(), awaited, context)
    if staying := [entry.text for entry in progress.unverified if entry.gap is not Gap.NOT_JUDGED]:
        return "; ".join(staying)
    trouble = progress.trouble
    if not (trouble and trouble.is_worse_than_starting and has_outdated_pods(workload)) or progress.stuck:
        return ""
    pods = _sorted_pods(workload, PartExpectation(), context)
    return _staying(pods.old if pods else [], f"its rollout is held up: {trouble.text}").text


def _sorted_pods(workload: Manifest, expected: PartExpectation, context: Context) -> _Pods | None:
    """Return the workload's pods by their age, or None if they cannot be listed."""
    listed = context.ownership.pods_of(workload)
    if listed is None:
        return None
    revision = newest_revision(workload, context.ownership)
    pods = _Pods(revision, [], [], any(map(is_terminating, listed)))
    for pod in listed:
        if not is_terminating(pod):
            is_old = revision_of(pod) != revision if revision else _differs_from_template(workload, pod, expected)
            (pods.old if is_old else pods.new).append(pod)
    return pods


def _differs_from_template(workload: Manifest, pod: Manifest, expected: PartExpectation) -> bool:
    """Tell a pod that has no revision by its content. Of the template, only the placement is safe from webhooks."""
    if workload["kind"] == "DaemonSet":
        return bool(unmet_in_pod(expected, pod, "DaemonSet"))
    placement = {key: value for key, value in pod_template(workload)["spec"].items() if key in PLACEMENT_FIELDS}
    is_placed_otherwise = workload["kind"] in KINDS_THAT_KEEP_PODS and not is_contained(placement, pod["spec"])
    on_pods = expected._replace(
        settings=[change for change in expected.settings if change.path[0] in ("metadata", "spec")],
        restored=[change for change in expected.restored if change.path[0] in ("metadata", "spec")],
    )
    return is_placed_otherwise or bool(unmet_in_bare_pod(on_pods, pod, is_new=False))


def _counts(workload: Manifest) -> _Counts:
    status = workload.get("status") or {}
    if workload["kind"] == "DaemonSet":
        # As for `kubectl rollout status`, a pod on a node that the DaemonSet no longer wants does not count.
        wanted = status.get("desiredNumberScheduled", 0)
        return _Counts(wanted, status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0), wanted)
    total = status.get("replicas", 0)
    updated = total if workload["kind"] in KINDS_THAT_KEEP_PODS else status.get("updatedReplicas", 0)
    return _Counts(workload["spec"].get("replicas", 1), updated, status.get("availableReplicas", 0), total)


def _is_done_by_status(workload: Manifest, pods: _Pods | None) -> bool:
    """Tell whether the controller has done all that it will do."""
    if workload["spec"].get("paused"):
        return True
    counts = _counts(workload)
    is_available = counts.available >= counts.wanted >= counts.total
    if _is_on_delete(workload):
        # Even under OnDelete, a DaemonSet leaves and gains nodes, and an old pod need not be available.
        return is_available or pods is None or (_has_all_pods(workload, pods) and not pods.has_terminating)
    return is_available and counts.updated >= counts.wanted - partition_of(workload)


def _has_all_pods(workload: Manifest, pods: _Pods) -> bool:
    return len(pods.old) + len(pods.new) >= _counts(workload).wanted


def _is_on_delete(workload: Manifest) -> bool:
    return bool(dig(workload, "spec", "updateStrategy", "type") == "OnDelete")


def _unlisted(workload: Manifest) -> Progress:
    reason = _why_all_pods_stay(workload) or (partition_of(workload) and _partition_reason(workload))
    is_outdated = reason and has_outdated_pods(workload)
    return Progress(unverified=[_staying([], str(reason)), UNLISTED] if is_outdated else [UNLISTED])


def _progress_by_pods(
    workload: Manifest, pods: _Pods, expected: PartExpectation, awaited: Awaited, context: Context
) -> Progress:
    """Account for every pod of a workload whose controller is done: it has moved, it stays, or it is awaited."""
    progress = _new_pods(workload, pods.new, expected, awaited, context)
    old_by_reason = defaultdict(list)
    for pod in pods.old:
        old_by_reason[_why_pod_stays(workload, pod)].append(pod)
    unexplained = old_by_reason.pop("", [])
    staying = [_staying(old, reason) for reason, old in old_by_reason.items()]
    if not pods.revision and not staying and has_outdated_pods(workload):
        staying = [_staying([], _why_all_pods_stay(workload) or "its controller does not replace them")]
    progress = progress._replace(unverified=[*staying, *progress.unverified])
    if unexplained:
        return progress._replace(awaited=f"these pods have not been replaced: {pod_names(unexplained)}")
    if not (_has_all_pods(workload, pods) or workload["spec"].get("paused")):
        return progress._replace(awaited=f"{len(pods.old) + len(pods.new)} of {_counts(workload).wanted} pods exist")
    return progress


def _new_pods(
    workload: Manifest, pods: Sequence[Manifest], expected: PartExpectation, awaited: Awaited, context: Context
) -> Progress:
    """Judge the pods that were made from the workload's present template."""
    unmet = {pod["metadata"]["uid"]: unmet_in_pod(expected, pod, workload["kind"]) for pod in pods}
    altered = [pod for pod in pods if unmet[pod["metadata"]["uid"]]]
    unready = [pod for pod in pods if not is_ready(pod)]
    troubles = [trouble_with_events(pod, context.reader) for pod in unready[:_PODS_DIAGNOSED]]
    progress = Progress(
        awaited=f"{len(pods) - len(unready)} of {len(pods)} new pods are ready" if unready else "",
        trouble=gravest([*troubles, *map(trouble_of, unready[_PODS_DIAGNOSED:])]),
        moved_uids=[pod["metadata"]["uid"] for pod in pods if is_ready(pod)],
    )
    if not altered:
        return progress
    fields = fields_text([change for changes in unmet.values() for change in changes])
    text = f"admission has replaced what was set in {fields} in these pods: {pod_names(altered)}"
    if awaited.accepts_overridden:
        return progress._replace(unverified=[Unverified(Gap.OVERRIDDEN, text)])
    fix = "change the policy or the webhook that does so, or accept `overridden`"
    return progress._replace(awaited="its new pods lack the settings", trouble=Trouble(f"{text}; {fix}", 0))


def _why_all_pods_stay(workload: Manifest) -> str:
    if workload["spec"].get("paused"):
        return "it is paused; resume it to move them"
    if _is_on_delete(workload):
        return "its strategy is OnDelete; delete them to move them"
    if workload["kind"] in KINDS_THAT_KEEP_PODS:
        return f"a {workload['kind']} replaces no pod; delete them to move them"
    return ""


def _why_pod_stays(workload: Manifest, pod: Manifest) -> str:
    """Return why the controller leaves an old pod, or empty text if it should have replaced the pod."""
    if reason := _why_all_pods_stay(workload):
        return reason
    if is_held_back(workload, pod):
        return _partition_reason(workload)
    if dig(workload, "status", "numberMisscheduled"):
        return "the DaemonSet starts no new pod on their nodes, which have been tainted since; delete them"
    return ""


def _partition_reason(workload: Manifest) -> str:
    return f"its partition is {partition_of(workload)}; lower that to move them"


def _staying(pods: Sequence[Manifest], reason: str) -> Unverified:
    subject = f"these pods stay as they are: {pod_names(pods)}" if pods else "its old pods stay as they are"
    return Unverified(Gap.PODS_STAY, f"{subject}, because {reason}")


def _bare_pod_progress(pod: Manifest, context: Context) -> Progress:
    if dig(pod, "status", "phase") == "Succeeded":
        return Progress()
    if is_terminating(pod):
        return Progress("it is being deleted")
    if not is_ready(pod):
        return Progress("it is not ready", trouble_with_events(pod, context.reader))
    return Progress(moved_uids=[pod["metadata"]["uid"]])


def _jobs_progress(workload: Manifest, expected: PartExpectation, awaited: Awaited, context: Context) -> Progress:
    """Judge a Job, or a CronJob's Jobs. A Job keeps the template that it was made with."""
    jobs = [workload] if workload["kind"] == "Job" else context.ownership.owned_by(workload, "Job")
    if jobs is None:
        return Progress(unverified=[UNLISTED])
    old: list[Manifest] = []
    new: list[Manifest] = []
    for job in jobs:
        pods = context.ownership.pods_of(job)
        if pods is None:
            return Progress(unverified=[UNLISTED])
        template = pod_template(job)
        is_earlier = template["spec"] != pod_template(workload)["spec"] or unmet_in_template(expected, template)
        (old if is_earlier else new).extend(pod for pod in pods if not is_terminating(pod))
    # A Job's pods end by themselves, so they are not soaked.
    progress = _new_pods(workload, new, expected, awaited, context)._replace(moved_uids=())
    if not old:
        return progress
    running = Unverified(Gap.RUNNING_JOB, f"these pods stay as they are until their Jobs end: {pod_names(old)}")
    return progress._replace(unverified=[running, *progress.unverified])


def _diagnosed(
    progress: Progress, workload: Manifest, pods: _Pods | None, awaited: Awaited, context: Context
) -> Progress:
    """Add what holds up a rollout that is not done. An old pod that crashes is about to be replaced, unless stuck."""
    stuck = stuck_pods(workload, context.ownership)
    troubles = [progress.trouble, *_stuck_troubles(stuck, pods), _node_failure(workload, pods, context)]
    trouble = gravest(filter(None, troubles))
    progress = progress._replace(trouble=trouble, stuck=stuck)
    unready = [pod for pod in pods.new if not is_ready(pod)] if pods else []
    is_hopeless = trouble is not None and trouble.patience is not None
    if not is_hopeless and (refusal := _refusal(workload, pods, context)):
        subject = f"its pods of revision {pods.revision}" if pods and pods.revision else "its pods"
        text = redacted_message(f"{subject} are refused: {refusal}", secrets_in(workload))
        is_moving = bool(unready) or bool(pods and pods.has_terminating)
        return progress._replace(trouble=Trouble(text, None if is_moving else SETTLING), is_refusal=True)
    if _has_passed_deadline(workload) and not _is_pool_growing(unready, awaited, context):
        cause = f": {trouble.text}" if trouble else ""
        text = f"it has passed its progress deadline (ProgressDeadlineExceeded){cause}"
        return progress._replace(trouble=Trouble(text, SETTLING))
    return progress


def _stuck_troubles(stuck: Sequence[StuckPod], pods: _Pods | None) -> list[Trouble]:
    by_uid = {pod["metadata"]["uid"]: pod for pod in (*pods.old, *pods.new)} if pods else {}
    troubles = []
    for stuck_pod in stuck:
        cause = trouble_of(by_uid[stuck_pod.uid])
        troubles.append(
            Trouble(f"{cause.text}. {stuck_pod.fix}", STUCK_PATIENCE if cause.is_worse_than_starting else None)
        )
    return troubles


def _node_failure(workload: Manifest, pods: _Pods | None, context: Context) -> Trouble | None:
    """Return the last of the new pods that a node has refused or evicted. Such a pod has finished."""
    if pods is None:
        return None
    failed = [
        pod
        for pod in context.ownership.pods_of(workload, WHOLE_WITH_FINISHED_PODS) or ()
        if is_failed_by_node(pod) and pods.revision in (None, revision_of(pod))
    ]
    if not failed:
        return None
    trouble = trouble_of(max(failed, key=lambda pod: pod["metadata"]["creationTimestamp"]))
    # Failed pods may be left from long ago, so they count for nothing while a successor is on its way.
    if len(failed) < _FAILURES_FOR_A_LOOP or any(map(_is_on_its_way, pods.new)):
        return trouble
    return Trouble(f"{trouble.text} ({len(failed)} pods have ended so)", PATIENCE)


def _is_on_its_way(pod: Manifest) -> bool:
    """Return whether a node has taken the pod, or it waits for one. A loop of refusals always has a newer pod too."""
    return not is_ready(pod) and bool(container_statuses(pod) or find_condition(pod, "PodScheduled", "False"))


def _refusal(workload: Manifest, pods: _Pods | None, context: Context) -> str | None:
    """Return why the API server refuses the pods. StatefulSets and DaemonSets have no condition, but only events."""
    if workload["kind"] not in ("StatefulSet", "DaemonSet"):
        return (find_condition(workload, "ReplicaFailure", "True") or {}).get("message")
    if pods is None or pods.has_terminating or _has_all_pods(workload, pods):
        return None
    if not all(map(is_ready, (*pods.old, *pods.new))):
        return None
    events = events_of(context.reader, workload, "FailedCreate", "SuccessfulCreate")
    failures = [event for event in events if event["reason"] == "FailedCreate"]
    is_latest = failures and failures[-1].get("lastTimestamp") == events[-1].get("lastTimestamp")
    return failures[-1].get("message") if is_latest else None


def _has_passed_deadline(workload: Manifest) -> bool:
    return (find_condition(workload, "Progressing", "False") or {}).get("reason") == "ProgressDeadlineExceeded"


def _is_pool_growing(unready: Sequence[Manifest], awaited: Awaited, context: Context) -> bool:
    pending = [pod for pod in unready if find_condition(pod, "PodScheduled", "False")]
    return any(awaited.may_grow or events_of(context.reader, pod, "TriggeredScaleUp", "Nominated") for pod in pending)
