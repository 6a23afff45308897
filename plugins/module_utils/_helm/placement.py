"""The preflight for a chart's rendered workloads."""

from __future__ import annotations

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._findings.check import Check
from .._findings.placement import Placement
from .._objects.reference import Manifest, ObjectRef
from .._plan.checks import placements_by_part
from .._plan.manifest_edit import manifest_edit
from .._report.rows import Action
from .._sources.context import Context
from .documents import named
from .records import Outcome

Placements = dict[ObjectRef, dict[str, Placement]]


def changing_manifests(outcome: Outcome, namespace: str) -> list[Manifest]:
    """Return what a rehearsal has rendered for the preflight, without the workloads whose pods stay as they are."""
    compared_rows = outcome.comparison.rows if outcome.comparison else ()
    unchanged = {row.ref for row in compared_rows if row.action is Action.UNCHANGED}
    manifests = [named(manifest, namespace) for manifest in outcome.rendered.manifests_for_preflight]
    return [manifest for manifest in manifests if ObjectRef.of(manifest) not in unchanged]


def place_release(access: ClusterAccess, manifests: list[Manifest], check: Check) -> Placements:
    """Return where the pods of a chart's manifests can run. This is a query."""
    context = Context(access.reader)
    edits = [manifest_edit(manifest, "", None, context, True, access.warn) for manifest in manifests]
    return placements_by_part(access, edits, check)


def namespace_labels(access: ClusterAccess) -> dict[str, dict[str, str]]:
    """Return the labels of every namespace. This is a query."""
    namespaces = access.reader.list_objects("Namespace")
    if namespaces is None:
        raise PodspecError("namespace_selector needs the right to list namespaces; grant it, or name the namespaces")
    return {namespace["metadata"]["name"]: namespace["metadata"].get("labels") or {} for namespace in namespaces}
