"""Reads what some objects' pods are just before a write, to tell afterwards what the write has brought about."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._objects.reference import Manifest, ObjectRef
from .._rollouts.observation import baseline_of
from .._rollouts.progress import Baseline
from .._sources.context import Context
from .host import Host


def take_baselines(host: Host, manifests: Sequence[Manifest]) -> dict[ObjectRef, Baseline]:
    """Return the baseline of every object that is about to change."""
    objects = [(ObjectRef.of(manifest), manifest["apiVersion"]) for manifest in manifests]
    baselines = host.query(read_baselines, objects) if objects else []
    return {ref: baseline for (ref, _api_version), baseline in zip(objects, baselines)}


def read_baselines(access: ClusterAccess, objects: Sequence[tuple[ObjectRef, str]]) -> list[Baseline]:
    """Read the baselines of some objects, each given with its API version. This is a query."""
    context = Context(access.reader)
    return [baseline_of(ref, api_version, context) for ref, api_version in objects]
