"""The preflight for a chart's rendered workloads."""

from __future__ import annotations

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._findings.check import Check
from .._findings.placement import Placement
from .._objects.reference import ObjectRef
from .._plan.checks import check_for, placements_by_part, warn_of_idle_accept
from .._plan.manifest_edit import manifest_edit
from .._report.rows import Action
from .._sources.context import Context
from .documents import named
from .records import Outcome

Placements = dict[ObjectRef, dict[str, Placement]]


def place_release(access: ClusterAccess, outcome: Outcome, namespace: str, check: Check) -> Placements:
    """Return where the pods can run, for the workloads of a rehearsal whose pods change. This is a query."""
    context = Context(access.reader)
    edits = [
        manifest_edit(named(manifest, namespace), namespace, None, context, True, access.warn)
        for manifest in outcome.rendered.manifests
    ]
    compared_rows = outcome.comparison.rows if outcome.comparison else ()
    unchanged = {row.ref for row in compared_rows if row.action is Action.UNCHANGED}
    check = check_for(access, edits, check)
    placements = placements_by_part(access, [edit for edit in edits if edit.row.ref not in unchanged], check)
    placed_edits = [edit._replace(row=edit.row.placed(placements.get(edit.row.ref, {}))) for edit in edits]
    warn_of_idle_accept(access, placed_edits, check)
    return placements


def namespace_labels(access: ClusterAccess) -> dict[str, dict[str, str]]:
    """Return the labels of every namespace. This is a query."""
    namespaces = access.reader.list_objects("Namespace")
    if namespaces is None:
        raise PodspecError("namespace_selector needs the right to list namespaces; grant it, or name the namespaces")
    return {namespace["metadata"]["name"]: namespace["metadata"].get("labels") or {} for namespace in namespaces}
