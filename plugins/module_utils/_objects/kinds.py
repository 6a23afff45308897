"""Knows the built-in kinds that hold a pod template, and where each kind holds it."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._errors import PodspecError
from .._wording import type_name


class Kind(NamedTuple):
    """A built-in kind of workload: its API version, and the keys that lead to its pod template."""

    api_version: str
    template_path: tuple[str, ...]


KINDS = {
    "Deployment": Kind("apps/v1", ("spec", "template")),
    "StatefulSet": Kind("apps/v1", ("spec", "template")),
    "DaemonSet": Kind("apps/v1", ("spec", "template")),
    "ReplicaSet": Kind("apps/v1", ("spec", "template")),
    "Job": Kind("batch/v1", ("spec", "template")),
    "CronJob": Kind("batch/v1", ("spec", "jobTemplate", "spec", "template")),
    "DeploymentConfig": Kind("apps.openshift.io/v1", ("spec", "template")),
    "ReplicationController": Kind("v1", ("spec", "template")),
    "Pod": Kind("v1", ()),
}
# These kinds own their pods through objects of another kind, which they name `<their own name>-<suffix>`.
INTERMEDIATE_KINDS = {"Deployment": "ReplicaSet", "DeploymentConfig": "ReplicationController", "CronJob": "Job"}
# These kinds keep their running pods when their template changes. Only the pods that they create later get it.
KINDS_THAT_KEEP_PODS = ("ReplicaSet", "ReplicationController")
# A made-up workload, which stands for one that an operator has not made yet, has its name for messages here.
STANDS_FOR = "podspec.core/stands-for"
# A workload that is judged for a custom resource's only part has that resource here, as `Kind/name`.
SCALED_AS = "podspec.core/scaled-as"
PLACEMENT_FIELDS = ("nodeSelector", "tolerations", "affinity", "topologySpreadConstraints")


def dig(value: Any, *keys: str) -> Any:
    """Return the value under these nested keys, or None if any of them is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_workload(manifest: dict[str, Any]) -> bool:
    """Return whether the manifest is a built-in workload. Volcano's Job, which only shares a kind's name, is not."""
    kind = KINDS.get(str(manifest.get("kind")))
    group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
    return kind is not None and group in ("", "extensions", kind.api_version.rpartition("/")[0])


def pod_template(workload: dict[str, Any]) -> dict[str, Any]:
    """Return the mapping that holds the pods' `metadata` and `spec`. For a Pod, that is the Pod itself."""
    path = KINDS[workload["kind"]].template_path
    template: dict[str, Any] = dig(workload, *path)
    if not isinstance(dig(template, "spec"), dict):
        raise PodspecError(f"{display_name(workload)} has no {'.'.join((*path, 'spec'))}; give the whole manifest")
    return template


def with_pod_template(workload: dict[str, Any], template: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of the workload with this pod template."""
    path = KINDS[workload["kind"]].template_path
    replacement = template
    # Each mapping on the way to the template is copied, from the innermost to the workload itself.
    for depth in reversed(range(len(path))):
        replacement = {**dig(workload, *path[:depth]), path[depth]: replacement}
    return replacement


def pod_selector(workload: dict[str, Any]) -> dict[str, Any]:
    """Return the workload's selector as a LabelSelector, which is empty if the workload has none."""
    selector = dig(workload, *KINDS[workload["kind"]].template_path[:-1], "selector") or {}
    if not isinstance(selector, dict):
        raise PodspecError(f"the selector is {type_name(selector)}; give a mapping such as {{matchLabels: {{app: a}}}}")
    is_plain_mapping = workload["kind"] in ("DeploymentConfig", "ReplicationController")
    return {"matchLabels": selector} if is_plain_mapping and selector else selector


def ordinal_of(pod_name: str) -> int:
    """Return the ordinal at the end of a StatefulSet pod's name, or -1 if the name has none."""
    suffix = pod_name.rpartition("-")[2]
    return int(suffix) if suffix.isdecimal() else -1


def display_name(manifest: dict[str, Any]) -> str:
    """Return the object as messages name it, such as `Deployment shop/web`. The manifest may be incomplete."""
    metadata = manifest.get("metadata") or {}
    name = "/".join(str(metadata[key]) for key in ("namespace", "name") if metadata.get(key))
    return f"{manifest.get('kind')} {name}".strip()
