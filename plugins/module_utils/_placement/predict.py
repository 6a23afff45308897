"""Judges manifests against a source of cluster state."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._errors import PodspecError, Warn, suggestion
from .._pod.kinds import KINDS, dig, is_workload
from .cluster import Cluster
from .judgement import Judgement
from .sources import Source
from .workload import Workload


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large cluster is millions of new objects and no garbage. Looking for some takes longer than reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def judge(
    manifests: list[dict[str, Any]], source: Source, warn: Warn, namespace: str = "default"
) -> tuple[list[Judgement], Cluster]:
    """One judgement for each workload. Other manifests count as existing where a workload refers to them."""
    workloads = [Workload(manifest, namespace) for manifest in manifests if is_workload(manifest)]
    planned = [_in_namespace(manifest, namespace) for manifest in manifests if not is_workload(manifest)]
    cluster = Cluster(source, planned)
    judgements = [Judgement(workload, cluster) for workload in workloads]
    if cluster.unread:
        warn(cluster.unread_warning())
    return judgements, cluster


def _in_namespace(manifest: dict[str, Any], namespace: str) -> dict[str, Any]:
    kind, name = manifest.get("kind"), dig(manifest, "metadata", "name")
    if not isinstance(kind, str):
        raise PodspecError("a manifest has no kind; give whole manifests, not a pod spec or a layer")
    if kind not in KINDS and kind.lower() in map(str.lower, KINDS):
        raise PodspecError(f"{kind} is not a kind; {suggestion(kind, KINDS)}")
    return {**manifest, "metadata": {"namespace": namespace, **manifest["metadata"]}} if isinstance(name, str) else {}
