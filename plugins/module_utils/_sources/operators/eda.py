"""eda-server-operator: a block for each pod, laid over the operator's defaults, with its keys in snake_case."""

from __future__ import annotations

from typing import Any

from ..._errors import PodspecError, Warn
from ..._merge.containers import EVERY_CONTAINER
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._schema.changes import Change
from ..coverage import Unreached
from ..custom.forms import NAMES, TEMPLATED
from ..custom.layout import Database, Fallback, Field, Layout, Part, Slot
from .operator_sdk import LABEL, PATCHED, container_slots, keeps_default_request, pod_slots, renamed, requests

_WAIT = ("wait-for-migrations",)
# By block: the component label, the containers, the init containers, and the default replicas and requests.
_BLOCKS = {
    "api": ("eda-api", ("eda-api", "daphne", "nginx"), ("run-migrations", "eda-initial-data"), 1, "50m", "350Mi"),
    "event_stream": ("eda-event-stream", ("eda-event-stream", "nginx"), _WAIT, 1, "50m", "350Mi"),
    "ui": ("eda-ui", ("eda-ui",), (), 1, "25m", "64Mi"),
    "default_worker": ("eda-default-worker", ("eda-default-worker",), _WAIT, 2, "25m", "130Mi"),
    "activation_worker": ("eda-activation-worker", ("eda-activation-worker",), _WAIT, 2, "25m", "150Mi"),
    "database": ("database", ("postgres",), (), 1, "50m", "100Mi"),
}
_WORKERS = ("default_worker", "activation_worker")  # Each takes the block `worker` while it has none.
_UNREACHED = (
    Unreached("rulebook activations", "app=eda,job-name"),
    Unreached("backups and restores", f"{LABEL}managed-by=eda-operator,{LABEL}component=eda"),
)
_RENAMES = "eda-server-operator turns every key into snake_case"
_BY_ADMISSION = "give it to the admission role, which adds it to the pods themselves"
_REFUSED = {
    "affinity": "the pods would get an empty affinity; use node_selector",
    "topologySpreadConstraints": "the Deployments would be refused and the reconcile would fail; leave it out",
}
_NEEDS_SECRET = (
    "with an external database, an event_stream block that has no database_secret stops the reconcile; add that "
    f"secret to the resource, or use the admission role with the label selector {LABEL}component=eda-event-stream"
)


def eda_layout(manifest: Manifest) -> Layout:
    name, spec = dig(manifest, "metadata", "name"), manifest.get("spec") or {}
    worker = spec["worker"] if isinstance(spec.get("worker"), dict) else None
    parts, fields = [], []
    for block, (component, containers, init_containers, replicas, cpu, memory) in _BLOCKS.items():
        in_force = worker if block in _WORKERS and spec.get(block) is None else spec.get(block)
        part = Part(
            block,
            containers,
            init_containers,
            main=EVERY_CONTAINER,
            objection=_objection,
            kind="StatefulSet" if block == "database" else "Deployment",
            labels={f"{LABEL}managed-by": "eda-operator", f"{LABEL}part-of": name, f"{LABEL}component": component},
            replicas=replicas if dig(in_force, "replicas") is None else dig(in_force, "replicas"),
            patched_fields=PATCHED if block == "ui" else (),
            runs=not (block == "ui" and spec.get("ui_disabled")),
        )
        parts.append(part)
        # Resources come last: once a worker has a block, the operator's requests lie under those of `worker`.
        fields += [
            _field(block, "node_selector", pod_slots("nodeSelector", [block])),
            _field(block, "tolerations", pod_slots("tolerations", [block])),
            _field(block, "resource_requirements", container_slots("resources", part), requests(cpu, memory)),
        ]
    fields += [
        _field("database", "priority_class", pod_slots("priorityClassName", ["database"])),
        Field(("image_pull_secrets",), NAMES, pod_slots("imagePullSecrets", _BLOCKS), adds_up=True),
    ]
    required_by = {} if spec.get("event_stream") else {"event_stream": _NEEDS_SECRET}
    database = Database("database", dig(spec, "database", "database_secret"), required_by)
    seeds = dict.fromkeys(_WORKERS, worker or {})
    return Layout(parts, fields, seeds, database, _UNREACHED, _caveats(spec, worker))


def _field(block: str, key: str, slots: tuple[Slot, ...], default: Any = None) -> Field:
    fallback = Fallback(("worker", key), hidden_by=(block,)) if block in _WORKERS else None
    return Field((block, key), TEMPLATED, slots, fallback, default, merges_default=bool(default))


def _objection(change: Change, warn: Warn) -> str | None:
    field, key = str(change.path[1]), change.path[-1]
    if change.after is None:
        return keeps_default_request(change, warn)
    if field in _REFUSED:
        raise PodspecError(f"{field}: {_RENAMES}, so {_REFUSED[field]}")
    if field == "tolerations" and "tolerationSeconds" in change.after:
        raise PodspecError(f"tolerationSeconds: {_RENAMES}, so the seconds would be lost; {_BY_ADMISSION}")
    if isinstance(key, str) and (mangled := renamed(key)):
        if field == "nodeSelector":
            mend = f"select by a label whose key has no dash or capital, or {_BY_ADMISSION}"
            raise PodspecError(f"nodeSelector: {_RENAMES}, so {key} would reach the pods as {mangled}; {mend}")
        if change.path[3:4] == ("resources",):
            raise PodspecError(f"resources: {_RENAMES}, so {key} would reach the pods as {mangled}; use a LimitRange")
    return None


def _caveats(spec: dict[str, Any], worker: dict[str, Any] | None) -> list[str]:
    given = {key for side in ("requests", "limits") for key in dig(worker, "resource_requirements", side) or ()}
    if worker is None or {"cpu", "memory"} <= given or all(spec.get(block) is not None for block in _WORKERS):
        return []
    return ["a worker that gets its own block also gets the operator's default requests, which `worker` went without"]
