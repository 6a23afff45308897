"""Tells which part of a resource each of its workloads belongs to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._objects.kinds import dig, pod_template
from ..._objects.reference import Manifest
from ..._schema.shapes import fold_name
from .layout import Part
from .parts import words_of


class Matches(NamedTuple):
    """A resource's workloads, sorted by the part that they belong to."""

    by_part: dict[str, list[Manifest]]
    strays: list[Manifest]  # The resource owns these workloads, but they belong to no known part.


def pod_labels(workload: Manifest) -> dict[str, str]:
    """Return the labels of the workload's pod template."""
    return dig(pod_template(workload), "metadata", "labels") or {}


def match_workloads(
    resource: Manifest, parts: Sequence[Part], neighbours: Sequence[Manifest], owned: Sequence[Manifest]
) -> Matches:
    """Sort workloads into parts: the namespace's `neighbours` by a part's labels, then the `owned` ones by name."""
    by_part: dict[str, list[Manifest]] = {}
    for part in parts:
        if labelled := [workload for workload in neighbours if _has_labels_of(part, workload)]:
            by_part[part.name] = labelled
    labelled_uids = {workload["metadata"]["uid"] for workloads in by_part.values() for workload in workloads}
    open_parts = [part for part in parts if part.name not in by_part]
    # Where labels have told some workloads apart, one that has neither a part's labels nor its name is a stray.
    default_part = "" if by_part else _default_part(parts)
    strays = []
    for workload in owned:
        if workload["metadata"]["uid"] in labelled_uids:
            continue
        own_name = workload["metadata"]["name"].replace(resource["metadata"]["name"], "", 1)
        if part_name := _part_named_in(fold_name(own_name), open_parts) or default_part:
            by_part.setdefault(part_name, []).append(workload)
        else:
            strays.append(workload)
    return Matches(by_part, strays)


def _has_labels_of(part: Part, workload: Manifest) -> bool:
    return bool(part.labels) and workload["kind"] == part.kind and part.labels.items() <= pod_labels(workload).items()


def _part_named_in(workload_name: str, parts: Sequence[Part]) -> str:
    """Return the part that has the most of its name in the workload's name, or "" if no part has any."""

    def letters_in_common(part: Part) -> int:
        words = words_of(part.workload_name or part.name)
        return sum(len(word) for word in set(map(fold_name, words)) if word in workload_name)

    best = max(parts, key=letters_in_common, default=None)
    return best.name if best and letters_in_common(best) else ""


def _default_part(parts: Sequence[Part]) -> str:
    """Return the part of a workload whose name tells nothing: the only part, or the one around the others."""
    settable = [part.name for part in parts if part.is_set_by_default]
    if not settable:
        return ""
    is_outermost = any(part.outer == settable[0] for part in parts)
    return settable[0] if len(settable) == 1 or is_outermost else ""
