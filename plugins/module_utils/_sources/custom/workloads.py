"""The workloads that an operator makes of a resource, as they will be with the resource's new settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..._layers.layers import CONTAINER_LISTS
from ..._objects.kinds import SCALED_AS, STANDS_FOR, dig, display_name, pod_template, with_pod_template
from ..._objects.reference import Manifest, ObjectRef
from ..._record.replay import redo, value_at
from ..._schema.changes import Change, changes_between
from ..._schema.shapes import TEMPLATE
from ..._wording import abridged
from ..context import Context
from ..source import ExpectedWorkload
from .database import has_external_database
from .layout import MAIN_CONTAINER, Layout, Part, Pod
from .matching import Matches, match_workloads
from .pods import place_text, pod_of
from .view import values_of

# A patch replaces the lists in these fields whole. It merges the other lists of a pod by key.
_REPLACED_WHOLE = ("tolerations", "affinity")
# A StatefulSet's name must leave room for the revision hash in a label of 63 characters.
_MAX_NAME_LENGTH = 52
# Most operators make these kinds of workload.
_USUAL_KINDS = ("Deployment", "StatefulSet")


class PodChange(NamedTuple):
    """A part's pod before and after a write to the resource."""

    before: Pod
    after: Pod


def expected_workloads(
    resource: Manifest,
    layout: Layout,
    changes: dict[str, PodChange],
    context: Context,
    planned: Mapping[ObjectRef, Manifest],
) -> list[ExpectedWorkload]:
    """Return the workloads of the parts in `changes`, as their operator will leave them.

    `planned` has the workloads that the same run writes directly. A part that has no workload yet gets a stand-in.
    """
    live_by_part = _live_workloads(resource, layout, context).by_part if changes else {}
    expected: dict[tuple[ObjectRef, str], ExpectedWorkload] = {}
    first_parts: dict[ObjectRef, str] = {}
    for part in layout.parts:
        if part.name not in changes or not part.runs:
            continue
        pods = changes[part.name]
        for live in live_by_part.get(part.name, ()):
            # Parts may share a workload, as web and task do before awx-operator 2.0. It is listed under the first.
            ref = ObjectRef.of(live)
            key = ref, first_parts.setdefault(ref, part.name)
            workload = expected[key].manifest if key in expected else planned.get(ref, live)
            expected[key] = _updated(layout, part, workload, pods)._replace(part=first_parts[ref])
        if part.name not in live_by_part and not _is_external_database(part, resource, layout, context):
            stand_in = _stand_in(resource, part, _with_claims(pods.after, part, resource, context))
            expected[ObjectRef.of(stand_in), part.name] = ExpectedWorkload(part.name, stand_in)
    if len(layout.parts) == len(expected) == 1:
        return [only._replace(manifest=_scaled_as(resource, only.manifest)) for only in expected.values()]
    return list(expected.values())


def neighbours_of(resource: Manifest, layout: Layout, context: Context) -> list[Manifest]:
    """Return the workloads of the resource's namespace that are of a kind which its table knows by labels."""
    namespace = dig(resource, "metadata", "namespace")
    labelled_kinds = dict.fromkeys(part.kind for part in layout.parts if part.labels)
    return [workload for kind in labelled_kinds for workload in context.items("apps/v1", kind, namespace)]


def why_left_out(resource: Manifest, layout: Layout, context: Context) -> Iterator[str]:
    """Yield why `expected_workloads` leaves out some of a stored resource's workloads, each reason with its fix."""
    if not dig(resource, "metadata", "uid"):
        return
    namespace = dig(resource, "metadata", "namespace")
    unread = [f"{kind}s" for kind in _USUAL_KINDS if context.reader.list_objects(kind, namespace) is None]
    if unread and context.reader.is_live:
        yield (
            f"Its parts were judged by their settings alone, since {' and '.join(unread)} {context.reader.why_unread}. "
            "To fix: grant that right."
        )
    # An operator's table names the pods that no field reaches, so its strays need no second mention.
    strays = [] if layout.unreached else _live_workloads(resource, layout, context).strays
    if strays:
        yield (
            f"It owns {abridged(map(display_name, strays), 5)}, but no part is known to be for those pods, so they "
            "were not judged. To fix: look at them after the change."
        )


def _scaled_as(resource: Manifest, workload: Manifest) -> Manifest:
    """Return the workload, marked so that an autoscaler which aims at the resource counts for it."""
    metadata = workload["metadata"]
    annotations = {
        **(metadata.get("annotations") or {}),
        SCALED_AS: f"{resource['kind']}/{resource['metadata']['name']}",
    }
    return {**workload, "metadata": {**metadata, "annotations": annotations}}


def _live_workloads(resource: Manifest, layout: Layout, context: Context) -> Matches:
    neighbours = neighbours_of(resource, layout, context)
    return match_workloads(resource, layout.parts, neighbours, context.ownership.workloads_of(resource))


def _is_external_database(part: Part, resource: Manifest, layout: Layout, context: Context) -> bool:
    database = layout.database
    if not database or part.name != database.part:
        return False
    return has_external_database(resource, database.secret, context)


def _updated(layout: Layout, part: Part, workload: Manifest, pods: PodChange) -> ExpectedWorkload:
    """Return a live workload with the part's new settings on it."""
    template = pod_template(workload)
    main_container = template["spec"]["containers"][0]["name"]
    # All of the resource's settings are applied, since the operator may not have caught up with the old ones. A table's
    # defaults are not, since the workload shows the real ones.
    unset = pod_of(layout, part, values_of(layout.fields, {})) if part.labels else _only_container_names(pods.after)
    changes = [*changes_between(TEMPLATE, pods.before, pods.after), *changes_between(TEMPLATE, unset, pods.after)]
    applied, leftovers = [], []
    for change in changes:
        live_change = _in_container(change, main_container)
        if is_ignored_removal(part, change, pods.after):
            if not change.is_bookkeeping and value_at(TEMPLATE, template, live_change.path) is not None:
                leftovers.append(place_text(live_change.path))
        elif not _is_container_outline(change) and not _is_in_absent_container(part, live_change, template):
            applied.append(live_change)
    manifest = _successor(workload, redo(TEMPLATE, template, applied))
    settings = [_in_container(change, main_container) for change in changes_between(TEMPLATE, pods.before, pods.after)]
    if not leftovers:
        return ExpectedWorkload(part.name, manifest, settings=settings)
    problem = (
        f"Its operator only patches it, so it keeps {abridged(leftovers, 4)}, which the resource drops. "
        "To fix: select this workload too, with the same settings, or delete it after the write to have it made anew."
    )
    return ExpectedWorkload(part.name, manifest, staying=problem, settings=settings)


def is_ignored_removal(part: Part, change: Change, after: Pod) -> bool:
    """Tell whether the change is a removal that the operator's patch would not carry out."""
    path = change.path
    if change.after is not None or len(path) < 2 or path[1] not in part.patched_fields:
        return False
    is_entry_of_replaced_list = path[1] in _REPLACED_WHOLE and isinstance(path[-1], dict)
    return not (is_entry_of_replaced_list and value_at(TEMPLATE, after, path[:-1]))


def _is_container_outline(change: Change) -> bool:
    """Tell whether the change is a whole container without an image, which only stands for one of the operator's."""
    is_container = len(change.path) == 3 and change.path[1] in CONTAINER_LISTS
    return is_container and not dig(change.after or change.before, "image")


def _is_in_absent_container(part: Part, change: Change, template: Pod) -> bool:
    """Tell whether the change lies in a container that a table lists, but that this operator version does not make."""
    if not part.labels or len(change.path) <= 3 or change.path[1] not in CONTAINER_LISTS:
        return False
    return value_at(TEMPLATE, template, change.path[:3]) is None


def _successor(workload: Manifest, template: Pod) -> Manifest:
    """Return the workload with a new pod template, in the form in which the preflight should judge it."""
    if workload["kind"] == "Pod":
        # The pod that replaces this one is scheduled afresh.
        template = {**template, "spec": {key: value for key, value in template["spec"].items() if key != "nodeName"}}
    if workload["kind"] == "ReplicaSet":
        # The resource replaces a ReplicaSet with another, as a Deployment does.
        name = workload["metadata"]["name"]
        metadata = {"name": name.rpartition("-")[0] or name, "namespace": workload["metadata"]["namespace"]}
        workload = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": workload["spec"]}
    return with_pod_template(workload, template)


def _only_container_names(pod: Pod) -> Pod:
    spec = {}
    for list_name in CONTAINER_LISTS:
        if containers := pod["spec"].get(list_name):
            spec[list_name] = [{"name": container["name"]} for container in containers]
    return {"spec": spec}


def _in_container(change: Change, main_container: str) -> Change:
    """Return the change with the main container's real name in its path."""
    path = tuple({"name": main_container} if step == {"name": MAIN_CONTAINER} else step for step in change.path)
    return change._replace(path=path)


def _with_claims(pod: Pod, part: Part, resource: Manifest, context: Context) -> Pod:
    """Return the pod with the part's claims that exist. A claim that is yet to be made ties the pod to no node."""
    if not part.claims:
        return pod
    claims = context.items("v1", "PersistentVolumeClaim", dig(resource, "metadata", "namespace"))
    names = [claim["metadata"]["name"] for claim in claims if claim["metadata"]["name"] in part.claims]
    if not names:
        return pod
    volumes = [
        {"name": f"claim-{index}", "persistentVolumeClaim": {"claimName": name}} for index, name in enumerate(names)
    ]
    return {**pod, "spec": {**pod["spec"], "volumes": [*pod["spec"].get("volumes", ()), *volumes]}}


def _stand_in(resource: Manifest, part: Part, pod: Pod) -> Manifest:
    """Return a workload that stands for one that the operator has not made yet."""
    containers = [
        {**container, "name": "main"} if container["name"] == MAIN_CONTAINER else container
        for container in pod["spec"].get("containers", ())
    ]
    spec: dict[str, Any] = {**pod["spec"], "containers": containers}
    labels = {**(dig(pod, "metadata", "labels") or {}), **part.labels}
    words = re.findall(r"[a-z0-9]+", f"{resource['metadata']['name']} {part.name}".lower())
    name = "-".join(words)[:_MAX_NAME_LENGTH].rstrip("-")
    metadata = {"name": name, "namespace": dig(pod, "metadata", "namespace") or dig(resource, "metadata", "namespace")}
    metadata["annotations"] = {STANDS_FOR: f"{display_name(resource)} ({part.name})"}
    if part.kind == "Pod":
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {**metadata, "labels": labels}, "spec": spec}
    labels = labels or {"app": name}
    template = {"metadata": {"labels": labels}, "spec": spec}
    workload_spec = {"replicas": part.replicas, "selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": part.kind, "metadata": metadata, "spec": workload_spec}
