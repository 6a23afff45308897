"""awx-operator: a field for each pod's setting, most of them YAML text, and each in place of a global one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..._errors import PodspecError, Warn
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._schema.changes import Change
from ..._schema.labels import check_label_key, check_label_value
from ..coverage import Unreached
from ..custom.forms import NAMES, TEMPLATED, TEXT, Text
from ..custom.layout import Database, Fallback, Field, Layout, Part, Slot, container_path
from .awx_jobs import Override, merge_job_pod
from .operator_sdk import LABEL, pod_slots, requests

COMPONENTS = ("web", "task", "postgres", "jobs")
JOB_SETTING = "DEFAULT_EXECUTION_QUEUE_POD_SPEC_OVERRIDE"

_BOTH = ("web", "task")
_INIT = ("init-database", "init-receptor")
_WITH_FALLBACK = (
    ("node_selector", "nodeSelector", TEXT),
    ("tolerations", "tolerations", TEXT),
    ("topology_spread_constraints", "topologySpreadConstraints", TEXT),
    ("affinity", "affinity", TEMPLATED),
    ("annotations", "annotations", Text(empty="# none\n")),  # They are pasted in among the operator's own.
)
_POD_FIELDS = (
    *(
        Field((f"{part}_{name}",), form, pod_slots(key, [part]), Fallback((name,)))
        for part in _BOTH
        for name, key, form in _WITH_FALLBACK
    ),
    Field(("postgres_selector",), TEXT, pod_slots("nodeSelector", ["postgres"])),
    Field(("postgres_tolerations",), TEXT, pod_slots("tolerations", ["postgres"])),
    Field(("postgres_annotations",), TEXT, pod_slots("annotations", ["postgres"])),
    Field(("postgres_priority_class",), TEMPLATED, pod_slots("priorityClassName", ["postgres"])),
    Field(("postgres_extra_volumes",), TEXT, pod_slots("volumes", ["postgres"])),
    Field(("control_plane_priority_class",), TEMPLATED, pod_slots("priorityClassName", _BOTH)),
    Field(("security_context_settings",), TEMPLATED, pod_slots("securityContext", _BOTH)),
    Field(("host_aliases",), TEMPLATED, pod_slots("hostAliases", _BOTH)),
    Field(("termination_grace_period_seconds",), TEMPLATED, pod_slots("terminationGracePeriodSeconds", ["task"])),
    Field(("extra_volumes",), TEXT, pod_slots("volumes", _BOTH), adds_up=True),
    Field(("image_pull_secrets",), NAMES, pod_slots("imagePullSecrets", [*_BOTH, "postgres"]), adds_up=True),
)
_DEFAULT_REQUESTS = {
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
_AS_LABELS = "awx-operator 2.19 turns postgres_annotations into labels"
_IN_WAIT = (
    "auto_upgrade is false, so awx-operator leaves a running AWX alone: changes to the resource reach its pods only "
    "with the next upgrade. Set auto_upgrade: true to have them applied now"
)


def awx_layout(manifest: Manifest) -> Layout:
    name, spec = str(dig(manifest, "metadata", "name")), manifest.get("spec") or {}
    labels = {f"{LABEL}part-of": name, f"{LABEL}managed-by": "awx-operator"}
    objection, as_labels = (partial(_objection, spec, is_database) for is_database in (False, True))
    projects = spec.get("projects_existing_claim") or f"{name}-projects-claim"

    def server(part: str, *others: str, init_containers: tuple[str, ...] = ()) -> Part:
        return Part(
            part,
            ("redis", f"{name}-{part}", *(f"{name}-{each}" for each in others)),
            init_containers,
            main=f"{name}-{part}",
            objection=objection,
            labels={**labels, f"{LABEL}name": f"{name}-{part}", f"{LABEL}component": "awx"},
            replicas=spec.get(f"{part}_replicas", spec.get("replicas", 1)),
            claims=[projects] if spec.get("projects_persistence") else [],
        )

    parts = (
        server("web", "rsyslog"),
        server("task", "ee", "rsyslog", init_containers=_INIT),
        Part("postgres", ["postgres"], main="postgres", objection=as_labels, kind="StatefulSet", labels=labels),
        Part("jobs", merge=merge_job_pod, kind="Pod"),
    )
    others = f"{LABEL}managed-by=awx-operator,{LABEL}component=awx,{LABEL}name notin ({name}-web,{name}-task)"
    return Layout(
        parts,
        [*_POD_FIELDS, *_container_fields(name), Field((JOB_SETTING,), Override(), (Slot("jobs", ()),))],
        database=Database("postgres", spec.get("postgres_configuration_secret")),
        unreached=[Unreached("backups, restores and metrics reports", others)],
        caveats=[_IN_WAIT] if spec.get("auto_upgrade") is False and dig(manifest, "metadata", "uid") else [],
    )


def _container_fields(awx: str) -> Iterator[Field]:
    """`awx` is the resource's name, which is part of its containers' names."""
    # By the prefix of their fields: each container with its part.
    containers = {
        "redis": [(part, "redis") for part in _BOTH],
        **{part: [(part, f"{awx}-{part}")] for part in _BOTH},
        "postgres": [("postgres", "postgres")],
        "ee": [("task", f"{awx}-ee")],
        "rsyslog": [(part, f"{awx}-rsyslog") for part in _BOTH],
        "init_container": [("task", name) for name in _INIT],
    }

    def slots(key: str, *prefixes: str) -> tuple[Slot, ...]:
        return tuple(
            Slot(part, container_path(name, key, "initContainers" if name in _INIT else "containers"))
            for prefix in prefixes
            for part, name in containers[prefix]
        )

    for prefix, default in _DEFAULT_REQUESTS.items():
        yield Field((f"{prefix}_resource_requirements",), TEMPLATED, slots("resources", prefix), default=default)
    for prefix in ("web", "task", "ee", "rsyslog"):
        yield Field((f"{prefix}_extra_env",), TEXT, slots("env", prefix))
        yield Field((f"{prefix}_extra_volume_mounts",), TEXT, slots("volumeMounts", prefix))
    yield Field(("postgres_extra_volume_mounts",), _DATABASE_MOUNTS, slots("volumeMounts", "postgres"))
    # These mounts reach init-receptor, but not init-database.
    yield Field(("init_container_extra_volume_mounts",), TEXT, slots("volumeMounts", "init_container")[1:])
    for prefix in ("web", "task", "rsyslog"):
        yield from (Field((f"{prefix}_{key}",), TEMPLATED, slots(key, prefix)) for key in ("command", "args"))
    yield Field(("postgres_extra_args",), TEMPLATED, slots("args", "postgres"))
    yield Field(("postgres_security_context_settings",), TEMPLATED, slots("securityContext", "postgres"))
    yield Field(("image_pull_policy",), TEMPLATED, slots("imagePullPolicy", *containers), default="IfNotPresent")


def _objection(spec: dict[str, Any], is_database: bool, change: Change, warn: Warn) -> str | None:
    if change.path[1] == "imagePullSecrets" and spec.get("image_pull_secret") is not None:
        raise PodspecError("spec.image_pull_secret hides spec.image_pull_secrets; move its value into that list first")
    # The operator pastes postgres_annotations among the pod's labels, where most texts would stop the database.
    if not is_database or change.path[:-1] != ("metadata", "annotations") or change.after is None:
        return None
    try:
        check_label_key(str(change.path[-1]))
        check_label_value(change.after)
    except PodspecError:
        return f"{_AS_LABELS}, and a label cannot hold"
    warn(f"{_AS_LABELS}, so the postgres pod may get annotations.{change.path[-1]} as a label")
    return None
