"""The preflight for a chart's rendered workloads."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .._cluster.access import ClusterAccess
from .._cluster.errors import ApiError
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._plan.checks import placements_by_part
from .._plan.edits import Edit
from .._predict.result import Check, Placement
from .._report.rows import Row
from .._run.host import Host
from .._sources.context import Context
from .._sources.registry import is_custom, source_of

Placements = dict[ObjectRef, dict[str, Placement]]


def check_release(host: Host, report: Mapping[str, Any], namespace: str, check: Check) -> Placements:
    """`report` is the workspace's, after a rehearsal. Only the workloads whose pods change are judged."""
    unchanged = {row.ref for row in report["verdict"].get("rows", ()) if row.action == "unchanged"}
    manifests = [_in_namespace(each, namespace) for each in report["rendering"].get("manifests", ())]
    try:
        return host.read(place_release, [each for each in manifests if ObjectRef.of(each) not in unchanged], check)
    except PodspecError as error:
        problem = f"Where the chart's pods can run could not be checked: {str(error).rstrip('.')}."
        if check.mode != "warn":
            raise PodspecError(f"{problem} To go ahead anyway, set `{check.variable}: warn`.") from None
        host.warn(f"{problem} To do without the check, set `{check.variable}: skip`.")
        return {}


def place_release(access: ClusterAccess, manifests: list[Manifest], check: Check) -> Placements:
    context, edits = Context(access.reader), []
    for manifest in manifests:
        live = _stored_resource(access, manifest)
        row = Row.of(manifest, "changed" if live else "created")
        edits.append(Edit(row, manifest, source=source_of(live or manifest, context)))
    return placements_by_part(access, edits, check)


def _stored_resource(access: ClusterAccess, manifest: Manifest) -> Manifest | None:
    """A custom resource that is there already leads to the workloads that its operator has made."""
    with suppress(ApiError):  # Its CRD comes with this release, or it may not be read.
        if is_custom(manifest):
            return access.reader.get_object(ObjectRef.of(manifest), manifest["apiVersion"])
    return None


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
