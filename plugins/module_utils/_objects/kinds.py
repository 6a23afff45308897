"""The kinds that hold a pod template, and where they hold it."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._errors import PodspecError
from .._wording import type_name


class Kind(NamedTuple):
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
# A Deployment owns its pods through a ReplicaSet named `<its name>-<suffix>`, and the others likewise.
INTERMEDIATE_KINDS = {"Deployment": "ReplicaSet", "DeploymentConfig": "ReplicationController", "CronJob": "Job"}
# A new template reaches only the pods that these make later.
KINDS_THAT_KEEP_PODS = ("ReplicaSet", "ReplicationController")
PLACEMENT_FIELDS = ("nodeSelector", "tolerations", "affinity", "topologySpreadConstraints")


def dig(value: Any, *keys: str) -> Any:
    """The value under nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_workload(manifest: dict[str, Any]) -> bool:
    """False for a custom resource that only shares a workload's name, such as Volcano's Job."""
    kind = KINDS.get(str(manifest.get("kind")))
    group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
    return kind is not None and group in ("", "extensions", kind.api_version.rpartition("/")[0])


def pod_template(workload: dict[str, Any]) -> dict[str, Any]:
    """The mapping that holds the pods' `metadata` and `spec`. For a Pod, that is the Pod."""
    path = KINDS[workload["kind"]].template_path
    template: dict[str, Any] = dig(workload, *path)
    if not isinstance(dig(template, "spec"), dict):
        raise PodspecError(f"{display_name(workload)} has no {'.'.join((*path, 'spec'))}; give the whole manifest")
    return template


def with_pod_template(workload: dict[str, Any], template: dict[str, Any]) -> dict[str, Any]:
    path = KINDS[workload["kind"]].template_path
    for depth in reversed(range(len(path))):
        template = {**dig(workload, *path[:depth]), path[depth]: template}
    return template


def pod_selector(workload: dict[str, Any]) -> dict[str, Any]:
    """The workload's selector as a LabelSelector; empty when it has none."""
    selector = dig(workload, *KINDS[workload["kind"]].template_path[:-1], "selector") or {}
    if not isinstance(selector, dict):
        raise PodspecError(f"the selector is {type_name(selector)}; give a mapping such as {{matchLabels: {{app: a}}}}")
    is_plain_mapping = workload["kind"] in ("DeploymentConfig", "ReplicationController")
    return {"matchLabels": selector} if is_plain_mapping and selector else selector


def ordinal_of(pod_name: str) -> int:
    """A pod's place in its StatefulSet, or -1."""
    suffix = pod_name.rpartition("-")[2]
    return int(suffix) if suffix.isdecimal() else -1


def display_name(manifest: dict[str, Any]) -> str:
    metadata = manifest.get("metadata") or {}
    name = "/".join(str(metadata[key]) for key in ("namespace", "name") if metadata.get(key))
    return f"{manifest.get('kind')} {name}".strip()
