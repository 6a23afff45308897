"""Reads the workloads of a HelmRelease from the cluster, since its chart is not in the checkout."""

from __future__ import annotations

import hashlib
from copy import deepcopy
from typing import NamedTuple

from .._cluster.errors import tolerating
from .._cluster.ownership import has_controller
from .._cluster.reader import ClusterReader
from .._deployers.deployer import HelmStorage
from .._deployers.helm import manifests_in_release
from .._deployers.markers import label
from .._errors import PodspecError
from .._layers.layers import CONTAINER_LISTS
from .._objects.kinds import dig, display_name, is_workload, pod_template
from .._objects.reference import Manifest
from .._record.annotation import read_record
from .._record.original import find_original
from .._sources.registry import is_custom
from .._sources.template import PodTemplate
from .json_patch import MaybeAbsent

_KIND = "HelmRelease.helm.toolkit.fluxcd.io"
_KINDS_WITH_LABELS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob")
_LONGEST_RELEASE_NAME = 53


class LiveRelease(NamedTuple):
    """What the cluster has of a HelmRelease."""

    # This is the HelmRelease itself, unless it cannot be read.
    resource: Manifest | None
    # The namespaces of the HelmRelease, and of the chart's objects that name none.
    own_namespace: str
    target_namespace: str
    # The workloads and the custom resources, after the post-renderers that were last deployed.
    objects: list[Manifest]
    # Helm's own copy could not be read, so these are the live workloads, with the API server's defaults.
    is_from_live_workloads: bool


def read_live_release(reader: ClusterReader, manifest: Manifest, default_namespace: str | None) -> LiveRelease:
    """Return the release of a HelmRelease in a file. One that is not installed has no objects."""
    name = manifest["metadata"]["name"]
    namespace = manifest["metadata"].get("namespace") or default_namespace or _only_namespace(reader, name)
    resource = _stored_resource(reader, namespace, name)
    spec = (resource or manifest).get("spec") or {}
    target_namespace = spec.get("targetNamespace") or namespace
    storage = HelmStorage(_release_name(name, spec), [spec.get("storageNamespace") or namespace])
    if stored := manifests_in_release(storage, reader):
        objects = [item for item in stored if dig(item, "metadata", "name") and (is_workload(item) or is_custom(item))]
        return LiveRelease(resource, namespace, target_namespace, objects, is_from_live_workloads=False)
    marks = {"helm.toolkit.fluxcd.io/name": name, "helm.toolkit.fluxcd.io/namespace": namespace}
    workloads = [
        _as_deployed(live)
        for kind in _KINDS_WITH_LABELS
        for live in reader.list_objects(kind, target_namespace) or ()
        if not has_controller(live) and all(label(live, key) == value for key, value in marks.items())
    ]
    return LiveRelease(resource, namespace, target_namespace, workloads, is_from_live_workloads=True)


def with_defaults_marked(workload: Manifest) -> Manifest:
    """Return a live workload in which the mappings that the API server fills in are marked as such."""
    workload = deepcopy(workload)
    spec = pod_template(workload)["spec"]
    containers = [container for name in CONTAINER_LISTS for container in spec.get(name) or ()]
    for holder, key in [(spec, "securityContext"), *((container, "resources") for container in containers)]:
        holder[key] = holder.get(key) or MaybeAbsent()
    return workload


def _only_namespace(reader: ClusterReader, name: str) -> str:
    """Find a HelmRelease whose file leaves its namespace to Flux."""
    namesakes = [item for item in reader.list_objects(_KIND) or () if item["metadata"]["name"] == name]
    if len(namesakes) > 1:
        names = ", ".join(map(display_name, namesakes))
        raise PodspecError(f"it names no namespace, and the cluster has {names}; give the task one namespace")
    return namesakes[0]["metadata"]["namespace"] if namesakes else "default"


def _stored_resource(reader: ClusterReader, namespace: str, name: str) -> Manifest | None:
    # Flux may run in another cluster.
    with tolerating(403, 404):
        return reader.get(_KIND, namespace, name)
    return None


def _release_name(name: str, spec: dict[str, str]) -> str:
    """Return the name that Flux gives the Helm release."""
    full_name = spec.get("releaseName") or "-".join(filter(None, (spec.get("targetNamespace"), name)))
    if len(full_name) <= _LONGEST_RELEASE_NAME:
        return full_name
    return f"{full_name[:40]}-{hashlib.sha256(full_name.encode()).hexdigest()[:12]}"


def _as_deployed(live: Manifest) -> Manifest:
    """Return a workload without what the cluster and podspec.core.apply have added to it."""
    source = PodTemplate()
    original = source.put(live, find_original(source.shape, source.get(live), read_record(live)).value)
    metadata = {key: live["metadata"][key] for key in ("name", "namespace", "labels")}
    return {"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": metadata, "spec": original["spec"]}
