"""The fields of an AWX resource that shape pods, and where awx-operator's templates put each one."""

from __future__ import annotations

from functools import reduce
from typing import Any, NamedTuple

from ..._schema.changes import Path
from ..._schema.shapes import TEMPLATE, Shape

JOBS = "jobs"
COMPONENTS = ("web", "task", "postgres", JOBS)
JOB_SETTING = "DEFAULT_EXECUTION_QUEUE_POD_SPEC_OVERRIDE"

# How the resource holds a value: as YAML text, as it is, as a list of names, or as Python source in extra_settings.
TEXT, PLAIN, NAMES, PYTHON = "text", "plain", "names", "python"


class Slot(NamedTuple):
    component: str
    path: Path  # Within the component's pod template.


class Field(NamedTuple):
    name: str
    form: str
    slots: tuple[Slot, ...]
    fallback: str | None = None  # The global field that applies while this one is empty.
    default: Any = None  # What the operator uses while this one is absent.
    adds_up: bool = False  # One pod's entries do no harm in the others that share the field.

    @property
    def shape(self) -> Shape:
        steps = self.slots[0].path
        return reduce(lambda shape, step: shape.child(step) if isinstance(step, str) else shape.item, steps, TEMPLATE)


def main_container(awx: str, component: str) -> str:
    return "postgres" if component == "postgres" else f"{awx}-{component}"


def bare_pod(awx: str, component: str) -> dict[str, Any]:
    """The containers that the operator always makes, with nothing in them."""
    spec: dict[str, Any] = {}
    for slots in _containers(awx).values():
        for owner, (_spec, list_name, container) in slots:
            if owner == component:
                spec.setdefault(str(list_name), []).append(container)
    return {"spec": spec}


def fields_of(awx: str) -> list[Field]:
    """`awx` is the resource's name, which is part of its containers' names."""
    return [*_pod_fields(), *_container_fields(_containers(awx)), Field(JOB_SETTING, PYTHON, (Slot(JOBS, ()),))]


def _containers(awx: str) -> dict[str, list[Slot]]:
    """By the prefix of their fields."""

    def slots(name: str, *components: str, list_name: str = "containers") -> list[Slot]:
        return [Slot(component, ("spec", list_name, {"name": name})) for component in components]

    return {
        "redis": slots("redis", "web", "task"),
        **{each: slots(main_container(awx, each), each) for each in ("web", "task", "postgres")},
        "ee": slots(f"{awx}-ee", "task"),
        "rsyslog": slots(f"{awx}-rsyslog", "web", "task"),
        "init_container": [
            *slots("init-database", "task", list_name="initContainers"),
            *slots("init-receptor", "task", list_name="initContainers"),
        ],
    }


def _pod_fields() -> list[Field]:
    def slots(key: str, *components: str) -> tuple[Slot, ...]:
        return tuple(Slot(each, ("metadata" if key == "annotations" else "spec", key)) for each in components)

    with_fallback = (
        ("node_selector", "nodeSelector", TEXT),
        ("tolerations", "tolerations", TEXT),
        ("topology_spread_constraints", "topologySpreadConstraints", TEXT),
        ("affinity", "affinity", PLAIN),
        ("annotations", "annotations", TEXT),
    )
    return [
        *(
            Field(f"{component}_{name}", form, slots(key, component), fallback=name)
            for component in ("web", "task")
            for name, key, form in with_fallback
        ),
        Field("postgres_selector", TEXT, slots("nodeSelector", "postgres")),
        Field("postgres_tolerations", TEXT, slots("tolerations", "postgres")),
        Field("postgres_annotations", TEXT, slots("annotations", "postgres")),
        Field("postgres_priority_class", PLAIN, slots("priorityClassName", "postgres")),
        Field("postgres_extra_volumes", TEXT, slots("volumes", "postgres")),
        Field("control_plane_priority_class", PLAIN, slots("priorityClassName", "web", "task")),
        Field("security_context_settings", PLAIN, slots("securityContext", "web", "task")),
        Field("host_aliases", PLAIN, slots("hostAliases", "web", "task")),
        Field("termination_grace_period_seconds", PLAIN, slots("terminationGracePeriodSeconds", "task")),
        Field("extra_volumes", TEXT, slots("volumes", "web", "task"), adds_up=True),
        Field("image_pull_secrets", NAMES, slots("imagePullSecrets", "web", "task", "postgres"), adds_up=True),
    ]


_DEFAULT_REQUESTS = {
    "web": ("100m", "128Mi"),
    "task": ("100m", "128Mi"),
    "ee": ("100m", "64Mi"),
    "redis": ("50m", "64Mi"),
    "rsyslog": ("100m", "128Mi"),
    "init_container": ("100m", "128Mi"),
    "postgres": ("10m", "64Mi"),
}


def _container_fields(containers: dict[str, list[Slot]]) -> list[Field]:
    def slots(key: str, *prefixes: str) -> tuple[Slot, ...]:
        return tuple(Slot(owner, (*path, key)) for prefix in prefixes for owner, path in containers[prefix])

    return [
        *(
            Field(
                f"{prefix}_resource_requirements",
                PLAIN,
                slots("resources", prefix),
                default={"requests": {"cpu": cpu, "memory": memory}},
            )
            for prefix, (cpu, memory) in _DEFAULT_REQUESTS.items()
        ),
        *(Field(f"{prefix}_extra_env", TEXT, slots("env", prefix)) for prefix in ("web", "task", "ee", "rsyslog")),
        *(
            Field(f"{prefix}_extra_volume_mounts", TEXT, slots("volumeMounts", prefix))
            for prefix in ("web", "task", "ee", "rsyslog", "postgres")
        ),
        # These mounts reach init-receptor, but not init-database.
        Field("init_container_extra_volume_mounts", TEXT, slots("volumeMounts", "init_container")[1:]),
        *(
            Field(f"{prefix}_{key}", PLAIN, slots(key, prefix))
            for prefix in ("web", "task", "rsyslog")
            for key in ("command", "args")
        ),
        Field("postgres_extra_args", PLAIN, slots("args", "postgres")),
        Field("postgres_security_context_settings", PLAIN, slots("securityContext", "postgres")),
        Field("image_pull_policy", PLAIN, slots("imagePullPolicy", *containers), default="IfNotPresent"),
    ]
