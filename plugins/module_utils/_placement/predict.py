"""Judges manifests against a source of cluster state."""

from __future__ import annotations

from typing import Any

from .._errors import PodspecError, Warn, nearest
from .._objects.kinds import KINDS, is_workload
from .cluster import Cluster
from .manifest import COMPANIONS, checked
from .prediction import Prediction
from .sources import Source
from .workload import Workload


def judge(
    manifests: list[dict[str, Any]], source: Source, warn: Warn, namespace: str = "default"
) -> tuple[list[Prediction], Cluster]:
    """One prediction for each workload. Other manifests count as existing where a workload refers to them."""
    for manifest in manifests:
        _check_kind(manifest)
    workloads = [Workload(manifest, namespace) for manifest in manifests if is_workload(manifest)]
    planned = [checked(manifest) for manifest in manifests if manifest["kind"] in COMPANIONS]
    for companion in planned:
        companion["metadata"].setdefault("namespace", namespace)
    cluster = Cluster(source, planned)
    predictions = [Prediction(workload, cluster) for workload in workloads]
    if cluster.unread:
        warn(cluster.unread_warning())
    return predictions, cluster


def _check_kind(manifest: dict[str, Any]) -> None:
    """A manifest that was meant to be judged must not be passed over in silence."""
    kind = manifest.get("kind")
    if not isinstance(kind, str):
        raise PodspecError("a manifest has no kind; give whole manifests, not a pod spec or a layer")
    is_built_in = "." not in str(manifest.get("apiVersion")).rpartition("/")[0]
    if kind not in KINDS and is_built_in and (guess := nearest(kind, KINDS, cutoff=0.85)):
        raise PodspecError(f"{kind} is not a kind; did you mean {guess}?")
