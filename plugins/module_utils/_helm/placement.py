"""The preflight for a chart's rendered workloads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._findings.check import Check, Preflight
from .._findings.placement import Placement
from .._objects.reference import Manifest, ObjectRef
from .._plan.checks import placements_by_part
from .._plan.manifest_edit import manifest_edit
from .._report.rows import Action
from .._run.host import Host
from .._sources.context import Context

Placements = dict[ObjectRef, dict[str, Placement]]


def check_release(host: Host, report: Mapping[str, Any], namespace: str, check: Check) -> Placements:
    """`report` is the workspace's, after a rehearsal. Only the workloads whose pods change are judged."""
    unchanged = {row.ref for row in report["verdict"].get("rows", ()) if row.action is Action.UNCHANGED}
    manifests = [_in_namespace(each, namespace) for each in report["rendering"].get("manifests", ())]
    try:
        return host.query(place_release, [each for each in manifests if ObjectRef.of(each) not in unchanged], check)
    except PodspecError as error:
        problem = f"Where the chart's pods can run could not be checked: {str(error).rstrip('.')}."
        if check.mode is not Preflight.WARN:
            raise PodspecError(f"{problem} To go ahead anyway, set `{check.option_name}: warn`.") from None
        host.warn(f"{problem} To do without the check, set `{check.option_name}: skip`.")
        return {}


def place_release(access: ClusterAccess, manifests: list[Manifest], check: Check) -> Placements:
    context = Context(access.reader)
    edits = [manifest_edit(manifest, "", None, context, True, access.warn) for manifest in manifests]
    return placements_by_part(access, edits, check)


def _in_namespace(manifest: Manifest, namespace: str) -> Manifest:
    metadata = manifest.get("metadata") or {}
    names = {
        "name": metadata.get("name") or metadata.get("generateName"),
        "namespace": metadata.get("namespace") or namespace,
    }
    return {**manifest, "metadata": {**metadata, **names}}


def namespace_labels(access: ClusterAccess) -> dict[str, dict[str, str]]:
    namespaces = access.reader.list_objects("Namespace")
    if namespaces is None:
        raise PodspecError("namespace_selector needs the right to list namespaces; grant it, or name the namespaces")
    return {each["metadata"]["name"]: each["metadata"].get("labels") or {} for each in namespaces}
