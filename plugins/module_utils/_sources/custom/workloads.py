"""The workloads that an operator has made of a resource, as they will be with its new settings."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..._errors import Warn
from ..._layers.layers import CONTAINER_LISTS
from ..._objects.kinds import dig, display_name, pod_template, with_pod_template
from ..._objects.reference import Manifest, ObjectRef
from ..._record.replay import redo, value_at
from ..._schema.changes import Change, changes_between
from ..._schema.shapes import TEMPLATE, fold_name
from ..._wording import abridged
from ..context import Context
from ..source import ExpectedWorkload
from .layout import MAIN, Layout, Part, Pod
from .parts import words_of
from .pods import place_text

_REPLACED_WHOLE = ("tolerations", "affinity")  # A patch merges the other lists of a pod by key.


def workloads_of(
    resource: Manifest,
    layout: Layout,
    moving: dict[str, tuple[Pod, Pod]],
    context: Context,
    planned: Mapping[ObjectRef, Manifest],
    warn: Warn,
) -> list[ExpectedWorkload]:
    """`moving` has the pod before and after, by part. A part that has no workload yet is given one."""
    found = _by_part(resource, layout.parts, context, warn) if moving else {}
    database = layout.database
    workloads = []
    for part in (each for each in layout.parts if each.name in moving and each.runs):
        if live := found.get(part.name):
            workloads += [_made(part, planned.get(ObjectRef.of(each), each), *moving[part.name]) for each in live]
        elif not (database and part.name == database.part and context.has_external_database(resource, database.secret)):
            pod = _with_claims(moving[part.name][1], part, resource, context)
            workloads.append(ExpectedWorkload(part.name, _imagined(resource, part, pod)))
    return workloads


def _by_part(resource: Manifest, parts: Sequence[Part], context: Context, warn: Warn) -> dict[str, list[Manifest]]:
    """By the labels that a table knows, or else by ownership and name."""
    labelled = {
        part.name: [
            each
            for each in context.items("apps/v1", part.kind, dig(resource, "metadata", "namespace"))
            if part.labels.items() <= (dig(pod_template(each), "metadata", "labels") or {}).items()
        ]
        for part in parts
        if part.labels
    }
    if any(labelled.values()):
        return labelled
    found: dict[str, list[Manifest]] = {}
    for workload in context.ownership.workloads_of(resource):
        name = workload["metadata"]["name"].replace(resource["metadata"]["name"], "", 1)
        found.setdefault(_part_named_in(fold_name(name), parts), []).append(workload)
    if strays := found.get(""):
        warn(f"no part is known to be that of {abridged(map(display_name, strays), 5)}, so the preflight leaves it out")
    return found


def _part_named_in(name: str, parts: Sequence[Part]) -> str:
    """The part with the most of its name in the workload's. Failing that, the only one or the outermost, if any."""

    def score(part: Part) -> int:
        words = {*words_of(part.name), *(part.containers if len(part.containers) == 1 and part.labels else ())}
        return sum(len(word) for word in set(map(fold_name, words)) if word in name)

    if score(best := max(parts, key=score)):
        return best.name
    first, *others = [part.name for part in parts if not (part.switch or part.obstacle)] or [""]
    return first if not others or any(part.outer == first for part in parts) else ""


def _made(part: Part, workload: Manifest, before: Pod, after: Pod) -> ExpectedWorkload:
    template = pod_template(workload)
    main = template["spec"]["containers"][0]["name"]
    # All of the new settings, since the operator may not have caught up with the old ones.
    changes, staying = [], []
    for change in (*changes_between(TEMPLATE, before, after), *changes_between(TEMPLATE, _bare(after), after)):
        placed = _in_container(change, main)
        if _is_ignored(part, change, after):
            if not change.is_bookkeeping and value_at(TEMPLATE, template, placed.path) is not None:
                staying.append(place_text(placed.path))
        elif not _is_outline(change):
            changes.append(placed)
    problem = (
        f"Its operator only patches it, so it keeps {abridged(staying, 4)}, which the resource drops. "
        "To fix: select this workload too, with the same settings, or delete it after the write to have it made anew."
    )
    return ExpectedWorkload(
        part.name, _replacement(workload, redo(TEMPLATE, template, changes)), problem if staying else ""
    )


def _is_ignored(part: Part, change: Change, after: Pod) -> bool:
    """Whether it is a removal that the operator's patch would not carry out."""
    path = change.path
    if change.after is not None or len(path) < 2 or path[1] not in part.patched_fields:
        return False
    is_entry_of_replaced_list = path[1] in _REPLACED_WHOLE and isinstance(path[-1], dict)
    return not (is_entry_of_replaced_list and value_at(TEMPLATE, after, path[:-1]))


def _replacement(workload: Manifest, template: Pod) -> Manifest:
    if workload["kind"] == "Pod":  # Its successor is bound afresh.
        template = {**template, "spec": {key: value for key, value in template["spec"].items() if key != "nodeName"}}
    if workload["kind"] == "ReplicaSet":  # Its owner replaces it with another, as a Deployment does.
        name = workload["metadata"]["name"]
        metadata = {"name": name.rpartition("-")[0] or name, "namespace": workload["metadata"]["namespace"]}
        workload = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": workload["spec"]}
    return with_pod_template(workload, template)


def _is_outline(change: Change) -> bool:
    """A whole container without an image only stands for one that the operator makes."""
    is_container = len(change.path) == 3 and change.path[1] in CONTAINER_LISTS
    return is_container and not dig(change.after or change.before, "image")


def _bare(pod: Pod) -> Pod:
    lists = {key: pod["spec"].get(key) for key in CONTAINER_LISTS}
    return {"spec": {key: [{"name": each["name"]} for each in found] for key, found in lists.items() if found}}


def _in_container(change: Change, main: str) -> Change:
    return change._replace(path=tuple({"name": main} if step == {"name": MAIN} else step for step in change.path))


def _with_claims(pod: Pod, part: Part, resource: Manifest, context: Context) -> Pod:
    """A claim that the operator has yet to make ties the pod to nothing."""
    stored = context.items("v1", "PersistentVolumeClaim", dig(resource, "metadata", "namespace")) if part.claims else []
    names = [each["metadata"]["name"] for each in stored if each["metadata"]["name"] in part.claims]
    claims = [{"name": f"claim-{at}", "persistentVolumeClaim": {"claimName": name}} for at, name in enumerate(names)]
    return {**pod, "spec": {**pod["spec"], "volumes": [*pod["spec"].get("volumes", ()), *claims]}} if claims else pod


def _imagined(resource: Manifest, part: Part, pod: Pod) -> Manifest:
    containers = [
        {**each, "name": "main"} if each["name"] == MAIN else each for each in pod["spec"].get("containers", ())
    ]
    spec: dict[str, Any] = {**pod["spec"], "containers": containers}
    labels = {**(dig(pod, "metadata", "labels") or {}), **part.labels}
    name = "-".join(re.findall(r"[a-z0-9]+", f"{resource['metadata']['name']} {part.name}".lower()))[:52].rstrip("-")
    metadata = {"name": name, "namespace": dig(pod, "metadata", "namespace") or dig(resource, "metadata", "namespace")}
    if part.kind == "Pod":
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {**metadata, "labels": labels}, "spec": spec}
    labels = labels or {"app": name}
    template = {"metadata": {"labels": labels}, "spec": spec}
    workload = {"replicas": part.replicas, "selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": part.kind, "metadata": metadata, "spec": workload}
