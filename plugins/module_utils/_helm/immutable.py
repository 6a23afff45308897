"""Jobs and Pods that exist. Kubernetes refuses to change their pods, which would fail the release half way."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._errors import Warn
from .._layers.layers import CONTAINER_LISTS
from .._objects.kinds import dig, is_workload, pod_template, with_pod_template
from .._objects.reference import Manifest, ObjectRef


class Existing(NamedTuple):
    manifest: Manifest  # As the release has it.
    marks: list[str]  # Of the settings that it was made with.


# Gives those of these objects that the release has made and that are still there.
FindExisting = Callable[[list[ObjectRef]], dict[ObjectRef, Existing]]


def immutable_ref(manifest: Manifest, namespace: str) -> ObjectRef | None:
    """None for a workload that can change. Helm makes a hook anew each time."""
    name, is_hook = dig(manifest, "metadata", "name"), dig(manifest, "metadata", "annotations", "helm.sh/hook")
    if not (is_workload(manifest) and manifest["kind"] in ("Job", "Pod") and name) or is_hook:
        return None
    group = "batch" if manifest["kind"] == "Job" else ""
    return ObjectRef(group, manifest["kind"], str(manifest["metadata"].get("namespace") or namespace), str(name))


def left_alone(merged: Manifest, existing: Manifest, ref: ObjectRef, warn: Warn) -> Manifest:
    kept = _with_pod_of(existing, merged)
    if kept != merged:
        warn(f"{ref} exists and its pod cannot change, so it is left alone. For the new settings, delete it first")
    return kept


def _with_pod_of(existing: Manifest, merged: Manifest) -> Manifest:
    """A Pod's metadata and images can change, so those stay new."""
    if merged["kind"] == "Job":
        return with_pod_template(merged, pod_template(existing))
    spec = dict(existing["spec"])
    for name in (name for name in CONTAINER_LISTS if spec.get(name)):
        images = {each["name"]: each.get("image") for each in merged["spec"].get(name) or ()}
        spec[name] = [{**each, "image": images.get(each["name"], each.get("image"))} for each in spec[name]]
    return {**merged, "spec": spec}
