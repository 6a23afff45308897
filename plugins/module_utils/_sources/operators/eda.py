"""eda-server-operator: a block for each pod, laid over the operator's defaults, with its keys in snake_case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..._errors import PodspecError, Warn
from ..._merge.containers import EVERY_CONTAINER
from ..._objects.kinds import dig, pod_template
from ..._objects.reference import Manifest
from ..._schema.changes import Change
from ..coverage import Unreached
from ..custom.forms import NAMES, TEMPLATED
from ..custom.layout import Crash, Database, Fallback, Field, Layout, Part, Pod, Slot
from .eda_crash import CRASHING_FIELDS, is_crd_of_old_release, placement_crash
from .installation import Installation, OperatorTable
from .operator_sdk import (
    COMPONENT,
    IDLE_CAVEAT,
    INSTANCE,
    MANAGED_BY,
    PART_OF,
    PATCHED,
    container_slots,
    keeps_default_request,
    pod_slots,
    renamed,
    requests,
)


class _Block(NamedTuple):
    """What the operator makes of a block. The containers and the replicas count only while there is no workload."""

    component_label: str
    containers: tuple[str, ...]
    init_containers: tuple[str, ...]
    replicas: int
    default_resources: dict[str, Any]


_OPERATOR = "eda-operator"
_WAIT = ("wait-for-migrations",)
_API_INIT = ("run-migrations", "eda-initial-data")
# The blocks of all operator versions. No version has all of them.
_BLOCKS = {
    "api": _Block("eda-api", ("eda-api", "daphne", "nginx"), _API_INIT, 1, requests("50m", "350Mi")),
    "event_stream": _Block("eda-event-stream", ("eda-event-stream", "nginx"), _WAIT, 1, requests("50m", "350Mi")),
    "ui": _Block("eda-ui", ("eda-ui",), (), 1, requests("25m", "64Mi")),
    "scheduler": _Block("eda-scheduler", ("eda-scheduler",), (), 1, requests("50m", "256Mi")),
    "default_worker": _Block("eda-default-worker", ("eda-default-worker",), _WAIT, 2, requests("25m", "130Mi")),
    "activation_worker": _Block(
        "eda-activation-worker", ("eda-activation-worker",), _WAIT, 2, requests("25m", "150Mi")
    ),
    "redis": _Block("cache", ("redis",), (), 1, requests("50m", "100Mi")),
    "database": _Block("database", ("postgres",), (), 1, requests("50m", "100Mi")),
}
# These two share the deprecated block `worker`.
_WORKERS = ("default_worker", "activation_worker")
_UNREACHED = (
    Unreached("rulebook activations", "app=eda,job-name"),
    Unreached("backups and restores", f"{MANAGED_BY}={_OPERATOR},{COMPONENT}=eda"),
)
_RENAMES = "eda-server-operator turns every key into snake_case"
_USE_ADMISSION = "give it to the admission role, which adds it to the pods themselves"
_BROKEN_BY_RENAMING = {
    "affinity": "the pods would get an empty affinity; use node_selector",
    "topologySpreadConstraints": "the Deployments would be refused and the reconcile would fail; leave it out",
}
_NEEDS_SECRET = (
    "with an external database, an event_stream block that has no database_secret stops the reconcile; add that "
    f"secret to the resource, or use the admission role with the label selector {COMPONENT}=eda-event-stream"
)
_NEW_REQUESTS_CAVEAT = (
    "a worker that gets its own block also gets the operator's default requests, which `worker` did not get"
)


def _layout(manifest: Manifest, installation: Installation) -> Layout:
    spec = manifest.get("spec") or {}
    all_parts = installation.with_live_containers([_part(block, manifest, installation) for block in _BLOCKS])
    absent_parts = _absent_parts(all_parts, installation)
    parts = [part for part in all_parts if part.name not in absent_parts]
    obstacles = {}
    if not spec.get("event_stream") and not installation.lacks("event_stream", "database_secret"):
        obstacles["event_stream"] = _NEEDS_SECRET
    return Layout(
        parts,
        list(_fields(all_parts, _worker_block_wins(spec, installation))),
        # A worker's own block hides `worker` whole, so a new one starts as a copy of `worker`.
        seeds=dict.fromkeys(_WORKERS, _worker_block(spec) or {}),
        database=Database("database", dig(spec, "database", "database_secret"), obstacles),
        unreached=_UNREACHED,
        caveats=list(_caveats(spec, installation)),
        absent_parts=absent_parts,
        crash_on=partial(_crash_on, parts, installation),
    )


def _part(block: str, manifest: Manifest, installation: Installation) -> Part:
    name, spec, facts = dig(manifest, "metadata", "name"), manifest.get("spec") or {}, _BLOCKS[block]
    # Redis has `part-of: eda` whatever the resource is called.
    instance_label = {INSTANCE: f"redis-{name}"} if block == "redis" else {PART_OF: name}
    # The version that added ui_disabled also went from applying the UI's Deployment to patching it.
    is_optional_ui = block == "ui" and not installation.lacks("ui_disabled")
    is_disabled_ui = is_optional_ui and spec.get("ui_disabled")
    is_external_redis = block == "redis" and dig(spec, "redis", "redis_secret")
    return Part(
        block,
        facts.containers,
        facts.init_containers,
        main_container=EVERY_CONTAINER,
        objection=_objection,
        kind="StatefulSet" if block == "database" else "Deployment",
        workload_name="postgres" if block == "database" else "",
        labels={MANAGED_BY: _OPERATOR, **instance_label, COMPONENT: facts.component_label},
        replicas=_replicas(block, spec, installation),
        patched_fields=PATCHED if is_optional_ui else (),
        runs=not (is_disabled_ui or is_external_redis),
    )


def _replicas(block: str, spec: dict[str, Any], installation: Installation) -> Any:
    replicas = dig(_block_in_force(block, spec, installation), "replicas")
    if replicas is None and installation.spec_schema:
        replicas = installation.spec_schema.child(block).child("replicas").default
    return _BLOCKS[block].replicas if replicas is None else replicas


def _absent_parts(parts: Sequence[Part], installation: Installation) -> dict[str, str]:
    """Return the blocks that the installed operator makes no pods of, each with the reason."""
    if not installation.spec_schema:
        # Without a CRD, assume the newest operator, unless the resource has a block that only older ones take.
        if dig(installation.resource, "spec", "scheduler") is not None:
            return {}
        reason = "only older versions of eda-server-operator have it, and the CRD is not at hand to tell the version"
        return dict.fromkeys(("scheduler", "redis"), reason)
    has_worker_block = installation.lists("worker") and _worker_block(installation.resource.get("spec") or {})
    absent = {
        block: "the installed CRD has no such block"
        for block in _BLOCKS
        if installation.lacks(block) and not (block in _WORKERS and has_worker_block)
    }
    # Redis left the operator right after the scheduler did, but its block stayed in the CRD.
    if "scheduler" in absent and "redis" not in installation.match(parts).by_part:
        absent.setdefault("redis", "the installed operator runs no Redis, and ignores that block")
    return absent


def _worker_block(spec: dict[str, Any]) -> dict[str, Any] | None:
    return spec["worker"] if isinstance(spec.get("worker"), dict) else None


def _worker_block_wins(spec: dict[str, Any], installation: Installation) -> bool:
    """Tell whether `worker` hides the workers' own blocks, as it does up to 1.0.2. Later, the own blocks hide it."""
    return _worker_block(spec) is not None and is_crd_of_old_release(installation)


def _block_in_force(block: str, spec: dict[str, Any], installation: Installation) -> Any:
    """Return the content of the block that the operator reads for this part."""
    if block in _WORKERS and (spec.get(block) is None or _worker_block_wins(spec, installation)):
        return _worker_block(spec)
    return spec.get(block)


def _fields(parts: Sequence[Part], worker_block_wins: bool) -> Iterator[Field]:
    workers = [part for part in parts if part.name in _WORKERS]
    for field in _block_fields("worker", workers, _BLOCKS["default_worker"].default_resources):
        yield field._replace(is_ignored=not worker_block_wins)
    for part in parts:
        for field in _block_fields(part.name, [part], _BLOCKS[part.name].default_resources):
            if part.name in _WORKERS:
                fallback = Fallback(("worker", field.path[-1]), hidden_by=(part.name,))
                yield field._replace(fallback=fallback, is_ignored=worker_block_wins)
            else:
                yield field
    yield Field(("database", "priority_class"), TEMPLATED, pod_slots("priorityClassName", ["database"]))
    yield Field(("image_pull_secrets",), NAMES, pod_slots("imagePullSecrets", _BLOCKS), adds_up=True)


def _block_fields(block: str, parts: Sequence[Part], default_resources: dict[str, Any]) -> list[Field]:
    """Return the fields of one block, which feeds these parts."""
    names = [part.name for part in parts]
    resource_slots: tuple[Slot, ...] = tuple(slot for part in parts for slot in container_slots("resources", part))
    return [
        Field((block, "node_selector"), TEMPLATED, pod_slots("nodeSelector", names)),
        Field((block, "tolerations"), TEMPLATED, pod_slots("tolerations", names)),
        # Resources are written last, because making a worker's block changes which default requests it gets.
        Field(
            (block, "resource_requirements"), TEMPLATED, resource_slots, default=default_resources, merges_default=True
        ),
    ]


def _objection(change: Change, warn: Warn) -> str | None:
    """Raise for a setting that the operator's renaming of keys would mangle."""
    pod_field, key = str(change.path[1]), change.path[-1]
    if change.after is None:
        return keeps_default_request(change, warn)
    if pod_field in _BROKEN_BY_RENAMING:
        raise PodspecError(f"{pod_field}: {_RENAMES}, so {_BROKEN_BY_RENAMING[pod_field]}")
    if pod_field == "tolerations" and "tolerationSeconds" in change.after:
        raise PodspecError(f"tolerationSeconds: {_RENAMES}, so the seconds would be lost; {_USE_ADMISSION}")
    mangled = renamed(key) if isinstance(key, str) else None
    if mangled and pod_field == "nodeSelector":
        fix = f"select by a label whose key has no dash or capital, or {_USE_ADMISSION}"
        raise PodspecError(f"nodeSelector: {_RENAMES}, so {key} would reach the pods as {mangled}; {fix}")
    if mangled and change.path[3:4] == ("resources",):
        raise PodspecError(f"resources: {_RENAMES}, so {key} would reach the pods as {mangled}; use a LimitRange")
    return None


def _caveats(spec: dict[str, Any], installation: Installation) -> Iterator[str]:
    if spec.get("idle_deployment") and not installation.lacks("idle_deployment"):
        yield IDLE_CAVEAT
    worker = _worker_block(spec)
    if worker is None or _worker_block_wins(spec, installation):
        return
    sized = {key for side in ("requests", "limits") for key in dig(worker, "resource_requirements", side) or ()}
    if not {"cpu", "memory"} <= sized and any(spec.get(block) is None for block in _WORKERS):
        yield _NEW_REQUESTS_CAVEAT


def _crash_on(parts: Sequence[Part], installation: Installation, pods: Sequence[Pod]) -> Crash | None:
    if not any(dig(pod, "spec", pod_field) for pod in pods for pod_field in CRASHING_FIELDS.values()):
        return None
    return placement_crash(installation, _has_rendered_placement(parts, installation))


def _has_rendered_placement(parts: Sequence[Part], installation: Installation) -> bool:
    """Tell whether the stored resource has selectors or tolerations, and its workloads have all got such values."""
    spec = installation.resource.get("spec") or {}
    by_part = installation.match(parts).by_part
    live_values = [
        dig(pod_template(workload), "spec", pod_field)
        for part_name, workloads in by_part.items()
        for key, pod_field in CRASHING_FIELDS.items()
        if dig(_block_in_force(part_name, spec, installation), key)
        for workload in workloads
    ]
    return bool(live_values) and all(live_values)


EDA = OperatorTable(_OPERATOR, _layout, _objection)
