"""awx-operator: a field for each pod's setting, most of them YAML text, and each in place of a global field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ..._errors import PodspecError, Warn
from ..._layers.layers import Layer
from ..._merge.stack import History
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._schema.changes import Change
from ..._schema.labels import check_label_key, check_label_value
from ..coverage import Unreached
from ..custom.forms import NAMES, TEMPLATED, TEXT, Text
from ..custom.layout import Database, Fallback, Field, Layout, Part, Pod, Slot, container_path
from .awx_jobs import merge_job_pod
from .awx_override import JOB_SETTING, Override, stray_keys
from .awx_settings_files import settings_file_warnings
from .installation import Installation, OperatorTable
from .operator_sdk import COMPONENT, MANAGED_BY, NAME, PART_OF, pod_slots, requests

COMPONENTS = ("web", "task", "postgres", "jobs")

_OPERATOR = "awx-operator"
_SERVERS = ("web", "task")
_INIT_CONTAINERS = ("init-database", "init-receptor")
# The global fields that `web_NAME` and `task_NAME` hide, with their pod fields and forms.
_GLOBAL_FIELDS = (
    ("node_selector", "nodeSelector", TEXT),
    ("tolerations", "tolerations", TEXT),
    ("topology_spread_constraints", "topologySpreadConstraints", TEXT),
    ("affinity", "affinity", TEMPLATED),
    # The operator pastes this text in among its own annotations, where `{}` would not parse.
    ("annotations", "annotations", Text(empty="# none\n")),
)
_OTHER_POD_FIELDS = (
    Field(("postgres_selector",), TEXT, pod_slots("nodeSelector", ["postgres"])),
    Field(("postgres_tolerations",), TEXT, pod_slots("tolerations", ["postgres"])),
    Field(("postgres_annotations",), TEXT, pod_slots("annotations", ["postgres"])),
    Field(("postgres_priority_class",), TEMPLATED, pod_slots("priorityClassName", ["postgres"])),
    Field(("postgres_extra_volumes",), TEXT, pod_slots("volumes", ["postgres"])),
    Field(("control_plane_priority_class",), TEMPLATED, pod_slots("priorityClassName", _SERVERS)),
    Field(("security_context_settings",), TEMPLATED, pod_slots("securityContext", _SERVERS)),
    Field(("host_aliases",), TEMPLATED, pod_slots("hostAliases", _SERVERS)),
    Field(("termination_grace_period_seconds",), TEMPLATED, pod_slots("terminationGracePeriodSeconds", ["task"])),
    Field(("extra_volumes",), TEXT, pod_slots("volumes", _SERVERS), adds_up=True),
    Field(("image_pull_secrets",), NAMES, pod_slots("imagePullSecrets", [*_SERVERS, "postgres"]), adds_up=True),
)
_JOB_POD_FIELD = Field((JOB_SETTING,), Override(), (Slot("jobs", ()),))
# By the prefix of the field `PREFIX_resource_requirements`.
_DEFAULT_RESOURCES = {
    "web": requests("100m", "128Mi"),
    "task": requests("100m", "128Mi"),
    "ee": requests("100m", "64Mi"),
    "redis": requests("50m", "64Mi"),
    "rsyslog": requests("100m", "128Mi"),
    "init_container": requests("100m", "128Mi"),
    "postgres": requests("10m", "64Mi"),
}
# The operator's template indents this field's first line twice, which only a comment survives.
_DATABASE_MOUNTS = Text(first_line="# Keep a comment on the first line.\n")
_ANNOTATIONS_BECOME_LABELS = "awx-operator 2.19 turns postgres_annotations into labels"
_NO_AUTO_UPGRADE_CAVEAT = (
    "auto_upgrade is false, so awx-operator leaves a running AWX alone: changes to the resource reach its pods only "
    "with the next upgrade. Set auto_upgrade: true to have them applied now"
)


def _layout(manifest: Manifest, installation: Installation) -> Layout:
    name, spec = str(dig(manifest, "metadata", "name")), manifest.get("spec") or {}
    servers = [_server_part(server, name, spec, installation) for server in _SERVERS]
    postgres = Part(
        "postgres",
        ["postgres"],
        main_container="postgres",
        objection=partial(_database_objection, spec),
        kind="StatefulSet",
        labels={PART_OF: name, MANAGED_BY: _OPERATOR},
    )
    jobs = Part("jobs", merge=partial(_merge_jobs, manifest, installation), kind="Pod")
    server_names = ",".join(dict.fromkeys(server.labels[NAME] for server in servers))
    other_pods = f"{MANAGED_BY}={_OPERATOR},{COMPONENT}=awx,{NAME} notin ({server_names})"
    waits_for_upgrade = spec.get("auto_upgrade") is False and dig(manifest, "metadata", "uid")
    return Layout(
        [*servers, postgres, jobs],
        [*_server_fields(installation), *_OTHER_POD_FIELDS, *_container_fields(name), _JOB_POD_FIELD],
        database=Database("postgres", spec.get("postgres_configuration_secret")),
        unreached=[Unreached("backups, restores and metrics reports", other_pods)],
        caveats=[_NO_AUTO_UPGRADE_CAVEAT] if waits_for_upgrade else [],
    )


def _server_part(server: str, awx_name: str, spec: dict[str, Any], installation: Installation) -> Part:
    """Return the part `web` or `task`."""
    containers = ("web", "rsyslog") if server == "web" else ("task", "ee", "rsyslog")
    # Before version 2.0, web and task are containers of one Deployment, which has the resource's own name.
    deployment_name = awx_name if installation.lacks(f"{server}_node_selector") else f"{awx_name}-{server}"
    projects_claim = spec.get("projects_existing_claim") or f"{awx_name}-projects-claim"
    return Part(
        server,
        ("redis", *(f"{awx_name}-{container}" for container in containers)),
        _INIT_CONTAINERS if server == "task" else (),
        main_container=f"{awx_name}-{server}",
        objection=partial(_pull_secret_objection, spec),
        labels={PART_OF: awx_name, MANAGED_BY: _OPERATOR, NAME: deployment_name, COMPONENT: "awx"},
        replicas=spec.get(f"{server}_replicas", spec.get("replicas", 1)),
        claims=[projects_claim] if spec.get("projects_persistence") else [],
    )


def _server_fields(installation: Installation) -> Iterator[Field]:
    """Yield the global fields, then the own fields of web and task. A global one is set only if the CRD lacks those."""
    for name, pod_field, form in _GLOBAL_FIELDS:
        without_own_field = [server for server in _SERVERS if installation.lacks(f"{server}_{name}")]
        slots = pod_slots(pod_field, without_own_field or _SERVERS)
        yield Field((name,), form, slots, is_ignored=not without_own_field)
    for server in _SERVERS:
        for name, pod_field, form in _GLOBAL_FIELDS:
            yield Field((f"{server}_{name}",), form, pod_slots(pod_field, [server]), Fallback((name,)))


def _container_fields(awx_name: str) -> Iterator[Field]:
    # By the prefix of their fields: the containers, each with its part.
    containers = {
        "redis": [(server, "redis") for server in _SERVERS],
        "web": [("web", f"{awx_name}-web")],
        "task": [("task", f"{awx_name}-task")],
        "postgres": [("postgres", "postgres")],
        "ee": [("task", f"{awx_name}-ee")],
        "rsyslog": [(server, f"{awx_name}-rsyslog") for server in _SERVERS],
        "init_container": [("task", name) for name in _INIT_CONTAINERS],
    }

    def slots(key: str, *prefixes: str) -> tuple[Slot, ...]:
        return tuple(
            Slot(part, container_path(name, key, "initContainers" if name in _INIT_CONTAINERS else "containers"))
            for prefix in prefixes
            for part, name in containers[prefix]
        )

    for prefix, default in _DEFAULT_RESOURCES.items():
        yield Field((f"{prefix}_resource_requirements",), TEMPLATED, slots("resources", prefix), default=default)
    for prefix in ("web", "task", "ee", "rsyslog"):
        yield Field((f"{prefix}_extra_env",), TEXT, slots("env", prefix))
        yield Field((f"{prefix}_extra_volume_mounts",), TEXT, slots("volumeMounts", prefix))
    yield Field(("postgres_extra_volume_mounts",), _DATABASE_MOUNTS, slots("volumeMounts", "postgres"))
    # These mounts reach init-receptor, but not init-database.
    receptor_mounts = Slot("task", container_path("init-receptor", "volumeMounts", "initContainers"))
    yield Field(("init_container_extra_volume_mounts",), TEXT, (receptor_mounts,))
    for prefix in ("web", "task", "rsyslog"):
        yield Field((f"{prefix}_command",), TEMPLATED, slots("command", prefix))
        yield Field((f"{prefix}_args",), TEMPLATED, slots("args", prefix))
    yield Field(("postgres_extra_args",), TEMPLATED, slots("args", "postgres"))
    yield Field(("postgres_security_context_settings",), TEMPLATED, slots("securityContext", "postgres"))
    yield Field(("image_pull_policy",), TEMPLATED, slots("imagePullPolicy", *containers), default="IfNotPresent")


def _merge_jobs(
    manifest: Manifest, installation: Installation, pod: Pod, layers: Sequence[Layer], warn: Warn
) -> History:
    """Merge layers into the job pod, and warn of whatever keeps the override from reaching job pods."""
    for message in settings_file_warnings(manifest, installation.context):
        warn(message)
    if keys := stray_keys(pod):
        warn(f"the job pod override in extra_settings has {', '.join(keys)} beside spec, where a pod has no such field")
    return merge_job_pod(pod, layers, warn)


def _pull_secret_objection(spec: dict[str, Any], change: Change, _warn: Warn) -> None:
    if change.path[1] == "imagePullSecrets" and spec.get("image_pull_secret") is not None:
        raise PodspecError("spec.image_pull_secret hides spec.image_pull_secrets; move its value into that list first")


def _database_objection(spec: dict[str, Any], change: Change, warn: Warn) -> str | None:
    """Object to an annotation that is no valid label, since the operator pastes annotations among the pod's labels."""
    _pull_secret_objection(spec, change, warn)
    if change.path[:-1] != ("metadata", "annotations") or change.after is None:
        return None
    try:
        check_label_key(str(change.path[-1]))
        check_label_value(change.after)
    except PodspecError:
        return f"{_ANNOTATIONS_BECOME_LABELS}, and a label cannot hold"
    warn(f"{_ANNOTATIONS_BECOME_LABELS}, so the postgres pod may get annotations.{change.path[-1]} as a label")
    return None


AWX = OperatorTable(_OPERATOR, _layout)
