"""Leaves existing Jobs and Pods alone. Kubernetes refuses to change their pods, which would fail a release half way."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._errors import Warn
from .._layers.layers import CONTAINER_LISTS
from .._objects.kinds import dig, is_workload, pod_template, with_pod_template
from .._objects.reference import Manifest, ObjectRef


class Existing(NamedTuple):
    """A Job or Pod as the release has it, with the marks of the settings that it was created with."""

    manifest: Manifest
    marks: list[str]


# Such a function returns those of the objects that the release has created and that are still there.
FindExisting = Callable[[list[ObjectRef]], dict[ObjectRef, Existing]]


def immutable_ref(manifest: Manifest, namespace: str) -> ObjectRef | None:
    """Return the reference of a workload whose pod cannot change, or None. Helm creates a hook anew each time."""
    if not is_workload(manifest) or manifest["kind"] not in ("Job", "Pod"):
        return None
    name = dig(manifest, "metadata", "name")
    if not name or dig(manifest, "metadata", "annotations", "helm.sh/hook"):
        return None
    group = "batch" if manifest["kind"] == "Job" else ""
    return ObjectRef(group, manifest["kind"], str(manifest["metadata"].get("namespace") or namespace), str(name))


def left_alone(merged: Manifest, existing: Manifest, ref: ObjectRef, warn: Warn) -> Manifest:
    """Return the merged manifest with the existing object's pod, and warn if that differs."""
    kept = _with_pod_of(existing, merged)
    if kept != merged:
        warn(f"{ref} exists and its pod cannot change, so it is left alone. For the new settings, delete it first")
    return kept


def _with_pod_of(existing: Manifest, merged: Manifest) -> Manifest:
    if merged["kind"] == "Job":
        return with_pod_template(merged, pod_template(existing))
    # A Pod's metadata and images can change, so those stay new.
    spec = dict(existing["spec"])
    for list_name in CONTAINER_LISTS:
        if not spec.get(list_name):
            continue
        images = {container["name"]: container.get("image") for container in merged["spec"].get(list_name) or ()}
        spec[list_name] = [
            {**container, "image": images.get(container["name"], container.get("image"))}
            for container in spec[list_name]
        ]
    return {**merged, "spec": spec}
