"""Tells which parts of a custom resource cannot be moved without moving a DaemonSet."""

from __future__ import annotations

from collections.abc import Sequence

from ..._objects.reference import Manifest
from ..._schema.shapes import fold_name
from ..source import DaemonSetParts
from .layout import Part
from .matching import match_workloads
from .parts import words_of


def daemon_set_parts(resource: Manifest, parts: Sequence[Part], owned: Sequence[Manifest]) -> DaemonSetParts:
    """Return the parts whose fields reach a DaemonSet, or may. `owned` are the resource's live workloads."""
    matches = match_workloads(resource, parts, owned, owned)
    has_stray_daemon_set = any(map(_is_daemon_set, matches.strays))
    outer_parts = {part.name: part.outer for part in parts}
    names: set[str] = set()
    for part in parts:
        workloads = matches.by_part.get(part.name, [])
        # A DaemonSet whose name tells no part may belong to any part that has no other workload.
        may_have_stray = has_stray_daemon_set and not workloads and not part.labels
        if not (_is_called_daemon_set(part) or any(map(_is_daemon_set, workloads)) or may_have_stray):
            continue
        # A part may inherit the values of the parts around it. One that has no block starts no pods to inherit them.
        name = part.name if workloads or part.is_set_by_default else ""
        while name and name not in names:
            names.add(name)
            name = outer_parts[name]
    settable = [part.name for part in parts if part.is_set_by_default]
    left_alone = [name for name in settable if name in names]
    workloads = [workload for name in left_alone for workload in matches.by_part.get(name, ())]
    return DaemonSetParts(
        names=left_alone,
        workloads=[*workloads, *filter(_is_daemon_set, matches.strays)],
        are_all_parts=bool(left_alone) and left_alone == settable,
    )


def _is_daemon_set(workload: Manifest) -> bool:
    return workload["kind"] == "DaemonSet"


def _is_called_daemon_set(part: Part) -> bool:
    """Tell a DaemonSet that does not run yet, by a table or by a name such as `daemonSet.podTemplate`."""
    return part.kind == "DaemonSet" or any("daemonset" in fold_name(word) for word in words_of(part.name))
