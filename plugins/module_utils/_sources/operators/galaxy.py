"""galaxy-operator: placement as YAML text that all pods share, and a block for each pod's affinity and resources."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._merge.containers import EVERY_CONTAINER
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._schema.shapes import ANY, Shape
from ..coverage import Unreached
from ..custom.forms import NAMES, TEMPLATED, TEXT
from ..custom.layout import Database, Fallback, Field, Layout, Part, Slot
from .installation import Installation, OperatorTable
from .operator_sdk import (
    COMPONENT,
    IDLE_CAVEAT,
    INSTANCE,
    MANAGED_BY,
    PATCHED,
    container_slots,
    keeps_default_request,
    pod_slots,
    requests,
)


class _Workload(NamedTuple):
    """What the operator makes of a part. The containers and the replicas count only while there is no workload."""

    instance_prefix: str  # The instance label is this prefix, a dash and the resource's name.
    init_containers: tuple[str, ...]
    replicas: int


_OPERATOR = "galaxy-operator"
_WORKLOADS = {
    "api": _Workload("galaxy-api", ("run-migrations",), 1),
    "content": _Workload("galaxy-content", ("wait-for-migrations",), 2),
    "worker": _Workload("galaxy-worker", ("wait-for-migrations",), 2),
    "web": _Workload("nginx", ("wait-for-content-service",), 1),
    "redis": _Workload("redis", (), 1),
    "postgres": _Workload("postgres", (), 1),
}
_SERVERS = ("api", "content", "worker", "web")
_DEPLOYMENTS = (*_SERVERS, "redis")
_AMOUNTS = Shape("struct", fields={"cpu": ANY, "memory": ANY})
_RESOURCES = Shape("struct", fields={"requests": _AMOUNTS, "limits": _AMOUNTS})
_NODE_AFFINITY = ("affinity", "node_affinity")
_UNREACHED = (
    Unreached("backups and restores", f"{MANAGED_BY}={_OPERATOR},{COMPONENT}=backup-manager"),
    Unreached("the Jobs that copy content for those, whose pods have only a Job's labels", "job-name"),
)


def _layout(manifest: Manifest, installation: Installation) -> Layout:
    spec = manifest.get("spec") or {}
    all_parts = installation.with_live_containers([_part(name, manifest) for name in _WORKLOADS])
    running = installation.match(all_parts).by_part
    absent_parts = {
        name: "the installed CRD has no such block, and the resource has no such workload"
        for name in _DEPLOYMENTS
        if installation.lacks(name) and name not in running
    }
    is_idle = spec.get("idle_deployment") and not installation.lacks("idle_deployment")
    return Layout(
        [part for part in all_parts if part.name not in absent_parts],
        [*_pod_fields(), *_affinity_fields(installation), *_resource_fields(all_parts)],
        database=Database("postgres", spec.get("postgres_configuration_secret")),
        unreached=_UNREACHED,
        caveats=[IDLE_CAVEAT] if is_idle else [],
        absent_parts=absent_parts,
    )


def _part(name: str, manifest: Manifest) -> Part:
    spec, facts = manifest.get("spec") or {}, _WORKLOADS[name]
    replicas = dig(spec, name, "replicas")
    part = Part(
        name,
        (name,),
        facts.init_containers,
        main_container=EVERY_CONTAINER,
        labels={MANAGED_BY: _OPERATOR, INSTANCE: f"{facts.instance_prefix}-{dig(manifest, 'metadata', 'name')}"},
        replicas=facts.replicas if replicas is None else replicas,
    )
    if name == "postgres":
        return part._replace(kind="StatefulSet")
    is_disabled = name == "redis" and dig(spec, "pulp_settings", "cache_enabled") is False
    return part._replace(
        objection=keeps_default_request, patched_fields=(*PATCHED, "tolerations"), runs=not is_disabled
    )


def _pod_fields() -> list[Field]:
    pull_secret_slots = pod_slots("imagePullSecrets", _WORKLOADS)
    return [
        Field(("node_selector",), TEXT, pod_slots("nodeSelector", _DEPLOYMENTS)),
        Field(("tolerations",), TEXT, pod_slots("tolerations", _DEPLOYMENTS)),
        Field(("topology_spread_constraints",), TEXT, pod_slots("topologySpreadConstraints", _SERVERS)),
        Field(("postgres_selector",), TEXT, pod_slots("nodeSelector", ["postgres"])),
        Field(("postgres_tolerations",), TEXT, pod_slots("tolerations", ["postgres"])),
        Field(("image_pull_secrets",), NAMES, pull_secret_slots, Fallback(("image_pull_secret",)), adds_up=True),
    ]


def _affinity_fields(installation: Installation) -> Iterator[Field]:
    """Yield the global node affinity, and the servers' own affinities, which hide it. Older CRDs lack the latter."""
    without_own_field = [name for name in _SERVERS if installation.lacks(name, "affinity")]
    slots = tuple(
        Slot(name, ("spec", "affinity", "nodeAffinity")) for name in (*without_own_field, "redis", "postgres")
    )
    yield Field(_NODE_AFFINITY, TEMPLATED, slots)
    fallback = Fallback(_NODE_AFFINITY, under=("nodeAffinity",))
    for name in _SERVERS:
        yield Field((name, "affinity"), TEMPLATED, pod_slots("affinity", [name]), fallback)


def _resource_fields(parts: Sequence[Part]) -> Iterator[Field]:
    for part in parts:
        slots = container_slots("resources", part)
        if part.name == "postgres":
            yield Field(("postgres_resource_requirements",), TEMPLATED, slots, schema=_RESOURCES)
        else:
            path, default = (part.name, "resource_requirements"), requests("200m", "512Mi")
            yield Field(path, TEMPLATED, slots, default=default, merges_default=True, schema=_RESOURCES)


GALAXY = OperatorTable(_OPERATOR, _layout)
