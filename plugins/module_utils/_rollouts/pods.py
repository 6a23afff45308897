"""A workload's pods as they are now: which revision each has, and what keeps one from being ready."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._objects.kinds import PLACEMENT_FIELDS, dig, pod_template
from .._objects.reference import Manifest
from .._objects.status import find_condition, is_terminating
from .._schema.changes import is_contained
from .._sources.context import Context

_REVISION_LABELS = ("controller-revision-hash", "pod-template-hash", "deployment")
# A registry may be down for a moment, and a container may crash once or twice while its database moves.
_PATIENCE = {
    "ErrImagePull": 15,
    "ImagePullBackOff": 15,
    "CrashLoopBackOff": 15,
    "InvalidImageName": 0,
    "ErrImageNeverPull": 0,
}
_CRASHES_FOR_A_LOOP = 3


class Trouble(NamedTuple):
    text: str
    patience: float | None = None  # Seconds after which it will not mend itself. None if it may at any time.
    is_pending: bool = False  # No node takes the pod for now.

    @property
    def holds_up(self) -> bool:
        """The pod is not merely starting."""
        return self.patience is not None or self.is_pending


class Pods:
    """Each kind is listed once for each namespace, and only when it is asked for."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def of(self, workload: Manifest) -> list[Manifest] | None:
        """Those that have not finished. None if they cannot be read."""
        return self._context.ownership.pods_of(workload)

    def of_earlier_jobs(self, cron_job: Manifest) -> list[Manifest]:
        """Those of the Jobs that it started with another pod spec than it has now."""
        jobs = self._owned("Job", cron_job) or ()
        earlier = (job for job in jobs if pod_template(job)["spec"] != pod_template(cron_job)["spec"])
        return [pod for job in earlier for pod in self.of(job) or ()]

    def placed_otherwise(self, replica_set: Manifest) -> list[Manifest]:
        """Its pods have no revision. Only placement is compared, since webhooks rewrite images and resources."""
        given = {key: value for key, value in pod_template(replica_set)["spec"].items() if key in PLACEMENT_FIELDS}
        return [
            pod for pod in self.of(replica_set) or () if not (is_terminating(pod) or is_contained(given, pod["spec"]))
        ]

    def revision(self, workload: Manifest) -> str | None:
        """That of the pods which the workload makes now. None if that cannot be told."""
        if workload["kind"] == "StatefulSet":
            return dig(workload, "status", "updateRevision")
        if workload["kind"] == "DaemonSet":
            newest = max(
                self._owned("ControllerRevision", workload) or (), key=lambda each: each["revision"], default=None
            )
            return revision_of(newest) if newest else None
        if workload["kind"] == "Deployment":
            wanted = _unhashed(workload)
            same = (each for each in self._owned("ReplicaSet", workload) or () if _unhashed(each) == wanted)
            return next(map(revision_of, same), "(none yet)")
        return None

    def events(self, subject: Manifest, *reasons: str) -> list[Manifest]:
        """Oldest first."""
        events = self._context.items("v1", "Event", subject["metadata"]["namespace"])
        own = (each for each in events if each["involvedObject"].get("uid") == subject["metadata"]["uid"])
        return sorted(
            (each for each in own if each.get("reason") in reasons), key=lambda each: each.get("lastTimestamp") or ""
        )

    def _owned(self, kind: str, owner: Manifest) -> list[Manifest] | None:
        return self._context.ownership.owned_by(owner, kind)


def revision_of(pod: Manifest) -> str | None:
    return next(filter(None, map((pod["metadata"].get("labels") or {}).get, _REVISION_LABELS)), None)


def trouble_of(pod: Manifest) -> Trouble:
    """For a pod that is not ready. It quotes nothing that a container has printed, which might be an env value."""
    revision = revision_of(pod)
    name = f"pod {pod['metadata']['name']}" + (f" (revision {revision})" if revision else "")
    if unscheduled := find_condition(pod, "PodScheduled", "False"):
        why = unscheduled.get("message") or unscheduled.get("reason")
        return Trouble(f"{name} is Pending: {why}", is_pending=True)
    status = pod.get("status") or {}
    troubles = []
    for container in (*(status.get("initContainerStatuses") or ()), *(status.get("containerStatuses") or ())):
        reason, crashes = dig(container, "state", "waiting", "reason"), container.get("restartCount", 0)
        if reason == "CrashLoopBackOff":
            code = dig(container, "lastState", "terminated", "exitCode")
            ending = "" if code is None else f", last with exit code {code}"
            text = f"{name}: container {container['name']} keeps crashing ({reason}{ending}); see kubectl logs"
            troubles.append(Trouble(text, 0 if crashes >= _CRASHES_FOR_A_LOOP else _PATIENCE[reason]))
        elif reason in _PATIENCE:
            text = f"{name}: the image {container.get('image')} cannot be pulled ({reason})"
            troubles.append(Trouble(text, _PATIENCE[reason]))
        elif reason and reason != "PodInitializing":
            troubles.append(Trouble(f"{name}: container {container['name']} is waiting ({reason})"))
    return gravest(troubles) or Trouble(f"{name} is not ready")


def gravest(troubles: list[Trouble]) -> Trouble | None:
    return min(
        troubles, key=lambda each: (each.patience is None, each.patience or 0, not each.is_pending), default=None
    )


def _unhashed(owner: Manifest) -> Any:
    template = owner["spec"]["template"]
    labels = {
        key: value for key, value in (dig(template, "metadata", "labels") or {}).items() if key != "pod-template-hash"
    }
    return labels, dig(template, "metadata", "annotations"), template["spec"]
