"""Finds out where an object keeps its pods."""

from __future__ import annotations

from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .source import PodSource
from .template import PodTemplate


def source_of(manifest: Manifest) -> PodSource:
    """It depends on the object alone, so that every role reads one undo record in the same way."""
    if ObjectRef.of(manifest)[:2] == ("awx.ansible.com", "AWX"):
        from .awx.source import AwxPods  # Most runs meet none, and need not compile it.

        return AwxPods(manifest)
    return PodTemplate() if is_workload(manifest) else PodSource()
