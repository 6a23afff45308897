"""Looks at one object and its pods. With one reader for all objects, each kind is listed once for each namespace.

This is the rule of a wait: the object still holds what was written, and every pod that belongs to it is ready and
shows the settings, or is named with the reason why not.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import NamedTuple

from .._cluster.views import WHOLE_WITH_FINISHED_PODS
from .._objects.kinds import dig, is_workload
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import find_condition, is_observed, is_terminating, may_keep_old_pods
from .._predict.comparison import fields_text
from .._predict.pool_labels import pool_of
from .._sources.context import Context
from .._sources.registry import source_of
from .expectation import PartExpectation
from .operators import resource_progress, workloads_behind
from .progress import Awaited, Baseline, Gap, Progress, Unverified
from .reverts import why_not_held
from .skew import skew_notes
from .stuck import StuckPod, may_be_stuck, stuck_pods
from .troubles import Trouble, container_statuses, is_failed_by_node, last_ending, pod_title, trouble_of
from .workloads import why_old_pods_stay, workload_progress


class PodHealth(NamedTuple):
    """What a soak must know of one pod."""

    title: str
    restarts: int
    # When the pod became ready, by its node's clock, or None if it is not ready.
    ready_since: str | None
    # Why the pod is not ready, or else how a container last ended.
    cause: str = ""

    def is_younger_than(self, seconds: float) -> bool:
        """Return whether the pod has been ready for less than this time."""
        if not self.ready_since:
            return True
        since = datetime.strptime(self.ready_since, "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=timezone.utc)
        return (datetime.now(timezone.utc) - since).total_seconds() < seconds


class Observation(NamedTuple):
    """One object at one moment."""

    progress: Progress
    health_by_uid: Mapping[str, PodHealth] = {}
    pods_by_pool: Mapping[str, int] | None = None
    # What is worth saying about pods that have moved, such as a broken spread.
    notes: Sequence[str] = ()


class OldPods(NamedTuple):
    """The pods of one object that keep an earlier template."""

    stuck: Sequence[StuckPod] = ()
    # Which other pods stay, and why.
    staying: str = ""


def observe(awaited: Awaited, context: Context, with_health: bool) -> Observation:
    """Return how far the object's pods have come."""
    stored = _stored(awaited.ref, awaited.api_version, context)
    if stored is None:
        return Observation(Progress("it is gone", Trouble("it was deleted during the run", 0)))
    progress = _progress(stored, awaited, context)
    if not with_health:
        return Observation(progress._replace(moved_uids=()))
    pods = [
        pod
        for workload in _workloads(stored, context)
        for pod in context.ownership.pods_of(workload, WHOLE_WITH_FINISHED_PODS) or ()
        if is_failed_by_node(pod) or not (is_terminating(pod) or dig(pod, "status", "phase") == "Succeeded")
    ]
    return Observation(progress, {pod["metadata"]["uid"]: _health(pod) for pod in pods})


def with_placement(
    observation: Observation, awaited: Awaited, context: Context, pools: Mapping[str, str | None]
) -> Observation:
    """Add where the pods run. `pools` is the result of `pools_by_node`, and a node in no pool stands for itself."""
    stored = _stored(awaited.ref, awaited.api_version, context)
    pod_lists = [context.ownership.pods_of(workload) for workload in _workloads(stored, context)]
    if None in pod_lists:
        return observation
    places: Counter[str] = Counter()
    notes = []
    for pods in pod_lists:
        running = [pod for pod in pods or () if not is_terminating(pod)]
        for pod in running:
            node = pod["spec"].get("nodeName")
            places[(pools.get(node) or f"node {node}") if node else "no node"] += 1
        if running and not (observation.progress.awaited or observation.progress.unverified):
            notes += skew_notes(running[0], context.reader)
    return observation._replace(pods_by_pool=dict(places.most_common()), notes=list(dict.fromkeys(notes)))


def pools_by_node(context: Context) -> dict[str, str | None]:
    """Return the pool of every node, or None for a node that no label puts in one."""
    nodes = context.reader.list_objects("Node") or ()
    return {node["metadata"]["name"]: pool_of(dig(node, "metadata", "labels") or {}) for node in nodes}


def baseline_of(ref: ObjectRef, api_version: str, context: Context) -> Baseline:
    """Return what the object's pods are now, before a write."""
    workloads = _workloads(_stored(ref, api_version, context), context)
    pod_lists = [context.ownership.pods_of(workload) for workload in workloads]
    uids = [pod["metadata"]["uid"] for pods in pod_lists for pod in pods or ()]
    lasting = list(filter(_is_meant_to_last, workloads))
    bare_pods = [workload for workload in lasting if workload["kind"] == "Pod"]
    return Baseline(None if None in pod_lists else uids, len(lasting), len(bare_pods))


def old_pods_of(awaited: Awaited, context: Context) -> OldPods | None:
    """Return the pods that keep an earlier template, or None until a StatefulSet's controller has seen the write."""
    workloads = _workloads(_stored(awaited.ref, awaited.api_version, context), context)
    if not all(map(is_observed, filter(may_be_stuck, workloads))):
        return None
    suspects = [workload for workload in workloads if may_keep_old_pods(workload) or may_be_stuck(workload)]
    reasons = []
    for workload in suspects:
        ref, reason = ObjectRef.of(workload), why_old_pods_stay(workload, awaited, context)
        if reason:
            reasons.append(reason if ref == awaited.ref else f"{ref}: {reason}")
    stuck = [pod for workload in suspects for pod in stuck_pods(workload, context.ownership)]
    return OldPods(stuck, "; ".join(reasons))


def _progress(stored: Manifest, awaited: Awaited, context: Context) -> Progress:
    expectation, source = awaited.expectation, source_of(stored, context)
    if loss := why_not_held(stored, expectation, source):
        return Progress("its settings are gone", Trouble(loss, 0))
    overridden = [change for part in expectation.parts.values() for change in part.overridden]
    replaced = f"the API server or its admission has replaced what was set in {fields_text(overridden)}"
    if overridden and not awaited.accepts_overridden:
        fix = "set what it allows, or accept `overridden`"
        return Progress("its pods will not get the settings", Trouble(f"{replaced}; {fix}", 0))
    if is_workload(stored):
        progress = workload_progress(stored, expectation.parts.get("", PartExpectation()), awaited, context)
    else:
        progress = resource_progress(stored, source, awaited, context)
    if not overridden:
        return progress
    return progress._replace(unverified=[*progress.unverified, Unverified(Gap.OVERRIDDEN, replaced)])


def _stored(ref: ObjectRef, api_version: str, context: Context) -> Manifest | None:
    stored = context.reader.get_by_listing(ref, api_version)
    # The reader makes the list of the running pods out of this one.
    context.reader.list_objects("Pod", ref.namespace, WHOLE_WITH_FINISHED_PODS)
    return stored


def _workloads(stored: Manifest | None, context: Context) -> list[Manifest]:
    if stored is None:
        return []
    return [stored] if is_workload(stored) else list(workloads_behind(stored, context).values())


def _is_meant_to_last(workload: Manifest) -> bool:
    if workload["kind"] == "Pod":
        return not is_terminating(workload)
    return bool(workload["kind"] != "Job")


def _health(pod: Manifest) -> PodHealth:
    statuses = container_statuses(pod)
    restarts = sum(status.get("restartCount", 0) for status in statuses)
    ready = find_condition(pod, "Ready", "True")
    if not ready or is_failed_by_node(pod):
        return PodHealth(pod_title(pod), restarts, None, trouble_of(pod).text)
    endings = [
        f"container {status['name']} last ended with {last_ending(pod, status)}"
        for status in statuses
        if status.get("restartCount") and last_ending(pod, status)
    ]
    since = ready.get("lastTransitionTime") or pod["metadata"]["creationTimestamp"]
    return PodHealth(pod_title(pod), restarts, since, ", ".join(endings))
