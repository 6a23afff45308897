"""Tells which revision a pod has, and which revision its workload makes now."""

from __future__ import annotations

from typing import Any

from .._cluster.ownership import Ownership
from .._objects.kinds import dig
from .._objects.reference import Manifest

_REVISION_LABELS = ("controller-revision-hash", "pod-template-hash", "deployment")
# No pod has this revision. It stands for that of a ReplicaSet which the Deployment has yet to create.
_NOT_CREATED_YET = "(none yet)"


def revision_of(manifest: Manifest) -> str | None:
    """Return the revision in the labels of a pod, a ReplicaSet or a ControllerRevision, or None."""
    labels = manifest["metadata"].get("labels") or {}
    return next((labels[key] for key in _REVISION_LABELS if labels.get(key)), None)


def newest_revision(workload: Manifest, ownership: Ownership) -> str | None:
    """Return the revision of the pods that the workload makes now, or None if that cannot be told."""
    if workload["kind"] == "StatefulSet":
        return dig(workload, "status", "updateRevision")
    if workload["kind"] == "DaemonSet":
        history = ownership.owned_by(workload, "ControllerRevision")
        return revision_of(max(history, key=lambda entry: entry["revision"])) if history else None
    if workload["kind"] == "Deployment":
        template = _template_without_hash(workload)
        for replica_set in ownership.owned_by(workload, "ReplicaSet") or ():
            if _template_without_hash(replica_set) == template:
                return revision_of(replica_set)
        return _NOT_CREATED_YET
    return None


def _template_without_hash(owner: Manifest) -> Any:
    template = owner["spec"]["template"]
    labels = dict(dig(template, "metadata", "labels") or {})
    labels.pop("pod-template-hash", None)
    return labels, dig(template, "metadata", "annotations"), template["spec"]
