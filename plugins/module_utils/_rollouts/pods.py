"""A workload's pods as they are now: which revision each has, and what keeps one from being ready."""

from __future__ import annotations

from typing import Any

from .._objects.kinds import PLACEMENT_FIELDS, dig, pod_template
from .._objects.reference import Manifest
from .._objects.status import is_terminating
from .._schema.changes import is_contained
from .._sources.context import Context
from .revisions import revision_of


class Pods:
    """Each kind is listed once for each namespace, and only when it is asked for."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.ownership = context.ownership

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


def _unhashed(owner: Manifest) -> Any:
    template = owner["spec"]["template"]
    labels = {
        key: value for key, value in (dig(template, "metadata", "labels") or {}).items() if key != "pod-template-hash"
    }
    return labels, dig(template, "metadata", "annotations"), template["spec"]
