"""galaxy-operator: placement as YAML text that all pods share, and a block for each pod's affinity and resources."""

from __future__ import annotations

from ..._merge.containers import EVERY_CONTAINER
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._schema.shapes import ANY, Shape
from ..coverage import Unreached
from ..custom.forms import NAMES, TEMPLATED, TEXT
from ..custom.layout import Database, Fallback, Field, Layout, Part, Slot
from .operator_sdk import LABEL, PATCHED, container_slots, keeps_default_request, pod_slots, requests

# By part: the start of its instance label, its init container, and its default replicas.
_PARTS = {
    "api": ("galaxy-api", ("run-migrations",), 1),
    "content": ("galaxy-content", ("wait-for-migrations",), 2),
    "worker": ("galaxy-worker", ("wait-for-migrations",), 2),
    "web": ("nginx", ("wait-for-content-service",), 1),
    "redis": ("redis", (), 1),
    "postgres": ("postgres", (), 1),
}
_SERVERS = ("api", "content", "worker", "web")
_AMOUNTS = Shape("struct", fields={"cpu": ANY, "memory": ANY})
_RESOURCES = Shape("struct", fields={"requests": _AMOUNTS, "limits": _AMOUNTS})
_NODE_AFFINITY = ("affinity", "node_affinity")
_UNREACHED = (
    Unreached("backups and restores", f"{LABEL}managed-by=galaxy-operator,{LABEL}component=backup-manager"),
    Unreached("the Jobs that copy content for those, whose pods have only a Job's labels", "job-name"),
)


def galaxy_layout(manifest: Manifest) -> Layout:
    name, spec = dig(manifest, "metadata", "name"), manifest.get("spec") or {}
    parts = [
        Part(
            part,
            (part,),
            init_containers,
            main=EVERY_CONTAINER,
            objection=None if part == "postgres" else keeps_default_request,
            kind="StatefulSet" if part == "postgres" else "Deployment",
            labels={f"{LABEL}managed-by": "galaxy-operator", f"{LABEL}instance": f"{instance}-{name}"},
            replicas=replicas if dig(spec, part, "replicas") is None else spec[part]["replicas"],
            patched_fields=() if part == "postgres" else (*PATCHED, "tolerations"),
            runs=not (part == "redis" and dig(spec, "pulp_settings", "cache_enabled") is False),
        )
        for part, (instance, init_containers, replicas) in _PARTS.items()
    ]
    *blocks, postgres = parts
    fields = [
        Field(("node_selector",), TEXT, pod_slots("nodeSelector", [*_SERVERS, "redis"])),
        Field(("tolerations",), TEXT, pod_slots("tolerations", [*_SERVERS, "redis"])),
        Field(("topology_spread_constraints",), TEXT, pod_slots("topologySpreadConstraints", _SERVERS)),
        Field(("postgres_selector",), TEXT, pod_slots("nodeSelector", ["postgres"])),
        Field(("postgres_tolerations",), TEXT, pod_slots("tolerations", ["postgres"])),
        Field(
            ("postgres_resource_requirements",), TEMPLATED, container_slots("resources", postgres), schema=_RESOURCES
        ),
        Field(
            ("image_pull_secrets",),
            NAMES,
            pod_slots("imagePullSecrets", _PARTS),
            Fallback(("image_pull_secret",)),
            adds_up=True,
        ),
        Field(
            _NODE_AFFINITY,
            TEMPLATED,
            tuple(Slot(each, ("spec", "affinity", "nodeAffinity")) for each in ("redis", "postgres")),
        ),
        *(
            Field(
                (each, "affinity"),
                TEMPLATED,
                pod_slots("affinity", [each]),
                Fallback(_NODE_AFFINITY, ("nodeAffinity",)),
            )
            for each in _SERVERS
        ),
        *(
            Field(
                (each.name, "resource_requirements"),
                TEMPLATED,
                container_slots("resources", each),
                default=requests("200m", "512Mi"),
                merges_default=True,
                schema=_RESOURCES,
            )
            for each in blocks
        ),
    ]
    return Layout(
        parts, fields, database=Database("postgres", spec.get("postgres_configuration_secret")), unreached=_UNREACHED
    )
