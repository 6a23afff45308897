"""Operator Lifecycle Manager: a Subscription's `config` is laid over the Deployments of its ClusterServiceVersion."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..._cluster.errors import tolerating
from ..._objects.kinds import dig
from ..._objects.reference import Manifest, ObjectRef
from ..._schema.changes import Path
from ..context import Context
from ..custom.forms import PLAIN
from ..custom.layout import MAIN_CONTAINER, Fallback, Field, Layout, Slot, container_path
from ..custom.paths import value_in, with_value
from ..custom.pod_fields import AFFINITIES
from ..custom.relation import Relation
from ..custom.sites import Hints, Site
from ..links import installed_by

_DEPLOYMENTS = ("spec", "install", "spec", "deployments")
_POD_SPEC = ("spec", "template", "spec")
# Each of these replaces the field with the same path in the pod spec, and `resources` that of every container.
_REPLACING: tuple[Path, ...] = (("nodeSelector",), *(("affinity", kind) for kind in AFFINITIES))
_RESOURCES: Path = ("resources",)
# The fields of `config`, each with its place in the pod.
_POD_PATHS: dict[Path, Path] = {
    **{path: ("spec", *path) for path in (*_REPLACING, ("tolerations",), ("volumes",))},
    **{(key,): container_path(MAIN_CONTAINER, key) for key in ("resources", "env", "envFrom", "volumeMounts")},
    ("annotations",): ("metadata", "annotations"),
}


def _subscription_layout(layout: Layout, subscription: Manifest, context: Context) -> Layout:
    """Return a Subscription's layout, in which a replacing field starts from what all the operator's pods have."""
    name = dig(subscription, "status", "installedCSV") or dig(subscription, "status", "currentCSV")
    version = None
    if name:
        namespace = dig(subscription, "metadata", "namespace")
        with tolerating(403):
            version = context.find(subscription["apiVersion"], "ClusterServiceVersion", namespace, name)
    pod_specs = [dig(deployment, *_POD_SPEC) or {} for deployment in dig(version, *_DEPLOYMENTS) or ()]
    containers = [container for pod_spec in pod_specs for container in pod_spec.get("containers") or ()]
    shared = with_value({}, _RESOURCES, _shared_value(containers, _RESOURCES))
    for path in _REPLACING:
        shared = with_value(shared, path, _shared_value(pod_specs, path))
    fields = [
        field._replace(fallback=Fallback(field.path[1:], hidden_by=field.path, other_spec=shared))
        if field.path[1:] in (*_REPLACING, _RESOURCES)
        else field
        for field in layout.fields
    ]
    return layout._replace(fields=fields)


def _shared_value(holders: Sequence[Any], path: Path) -> Any:
    """Return the value that all the holders have at the path, or None if they differ."""
    values = [value_in(holder, path) for holder in holders]
    return values[0] if values and all(value == values[0] for value in values) else None


def _version_under_subscription(
    version: Manifest, context: Context, planned: Mapping[ObjectRef, Manifest]
) -> dict[ObjectRef, Manifest] | None:
    """Return a ClusterServiceVersion as its Deployments get it."""
    namespace = dig(version, "metadata", "namespace")
    stored = context.reader.list_objects("Subscription", namespace, api_version=version["apiVersion"])
    if stored is None:
        return None
    subscription = installed_by(version, stored)
    if not subscription:
        return {}
    ref = ObjectRef.of(subscription)
    config = dig(planned.get(ref, subscription), "spec", "config") or {}
    deployments = [_with_config(deployment, config) for deployment in dig(version, *_DEPLOYMENTS) or ()]
    return {ref: with_value(version, _DEPLOYMENTS, deployments)}


def _with_config(deployment: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    pod_spec = dig(deployment, *_POD_SPEC) or {}
    for path in _REPLACING:
        if value_in(config, path) is not None:
            pod_spec = with_value(pod_spec, path, value_in(config, path))
    if config.get("resources") is not None:
        containers = [{**container, "resources": config["resources"]} for container in pod_spec.get("containers") or ()]
        pod_spec = {**pod_spec, "containers": containers}
    return with_value(deployment, _POD_SPEC, pod_spec)


# Making `config` starts no pods, which the name of the block does not tell.
SUBSCRIPTION_HINTS = Hints(
    [Site(("config",), [Field(("config", *path), PLAIN, (Slot("", slot),)) for path, slot in _POD_PATHS.items()])]
)
SUBSCRIPTION = Relation("ClusterServiceVersions", inherit=_subscription_layout)
CLUSTER_SERVICE_VERSION = Relation("Subscriptions", overridden=_version_under_subscription)
