"""Decides whether a successor may start while its old pod runs on.

The drain brings that about by taking the label `pod-template-hash` off the old pod, so that its ReplicaSet lets it go.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._cluster.views import View
from ..._errors import Warn
from ..._objects.drain_marks import TEMPLATE_HASH
from ..._objects.kinds import dig, pod_selector
from ..._objects.reference import Manifest
from ..._schema.selectors import requirements_of, selector_matches
from ..cluster import Cluster
from ..manifest import INLINE_DISKS
from .budgets import Budgets
from .movers import Mover

_SHARED_MODES = {"ReadWriteMany", "ReadOnlyMany"}
# These controllers adopt a pod that they select and that has no owner, whatever its name.
_ADOPTING_KINDS = ("ReplicaSet", "ReplicationController", "DaemonSet")


def _selects_by_hash(selector: Manifest) -> bool:
    return any(requirement["key"] == TEMPLATE_HASH for requirement in requirements_of(selector))


_SERVICES_BY_HASH = View(lambda service: service if dig(service, "spec", "selector", TEMPLATE_HASH) else None)
_BLIND_TO_HASH = View(lambda controller: None if _selects_by_hash(pod_selector(controller)) else controller)


def rule_out_surges(movers: Sequence[Mover], is_wanted: bool, cluster: Cluster, budgets: Budgets, warn: Warn) -> None:
    """Give each mover that cannot surge the reason. Whether the successors have a node then is tried later."""
    for mover in movers:
        mover.why_no_surge = next(_own_obstacles(mover, is_wanted, cluster), "")
    candidates = [mover for mover in movers if mover.surges]
    if not candidates:
        return
    reader = cluster.reader
    namespaces = {mover.ref.namespace for mover in candidates}
    scope = next(iter(namespaces)) if len(namespaces) == 1 else None
    views = {"Service": _SERVICES_BY_HASH, **dict.fromkeys(_ADOPTING_KINDS, _BLIND_TO_HASH)}
    unread_kinds = [kind for kind, view in views.items() if reader.list_objects(kind, scope, view) is None]
    if unread_kinds and reader.is_live:
        warn(f"A surge takes a label off the old pod. {cluster.describe_unread(unread_kinds)}")
    for mover in candidates:
        neighbours = [
            manifest
            for kind, view in views.items()
            if kind not in unread_kinds
            for manifest in reader.list_objects(kind, mover.ref.namespace, view) or ()
        ]
        obstacles = (text for pod in mover.pods for text in _needs_of_the_label(pod, neighbours, budgets))
        mover.why_no_surge = next(obstacles, "")


def unshared_disks(pod: Manifest, cluster: Cluster) -> Iterator[str]:
    """Yield the pod's disks that are not known to serve two nodes at once."""
    for volume in pod["spec"].get("volumes") or ():
        if volume.keys() & INLINE_DISKS:
            yield f"volume {volume.get('name')}"
        elif name := dig(volume, "persistentVolumeClaim", "claimName"):
            claims = cluster.objects("PersistentVolumeClaim", pod["metadata"]["namespace"])
            if _SHARED_MODES.isdisjoint(dig(claims, name, "spec", "accessModes") or ()):
                yield f"claim {name}"


def _own_obstacles(mover: Mover, is_wanted: bool, cluster: Cluster) -> Iterator[str]:
    if mover.ref.kind != "Deployment":
        yield "only a Deployment's can"
    elif mover.limits is None or any(TEMPLATE_HASH not in (pod["metadata"].get("labels") or ()) for pod in mover.pods):
        yield "its Deployment could not be read"
    elif not mover.limits.surge:
        is_recreated = dig(mover.controller, "spec", "strategy", "type") == "Recreate"
        yield "its strategy is Recreate" if is_recreated else "its maxSurge is 0"
    elif not is_wanted:
        yield "`surge` is false"
    for successors in mover.groups:
        for disk in unshared_disks(successors.group.pods[0], cluster):
            yield f"its {disk} is for one node at a time"
        if successors.quota_against_surge:
            yield successors.quota_against_surge


def _needs_of_the_label(pod: Manifest, neighbours: Sequence[Manifest], budgets: Budgets) -> Iterator[str]:
    """Yield what would treat the pod otherwise once it has lost the label."""
    labels = pod["metadata"]["labels"]
    for manifest in neighbours:
        title = f"{manifest['kind']} {manifest['metadata']['name']}"
        if manifest["kind"] == "Service":
            if manifest["spec"]["selector"].items() <= labels.items():
                yield f"the {title} selects by {TEMPLATE_HASH}, and would stop sending to the old pod"
        elif (selector := pod_selector(manifest)) and selector_matches(selector, labels):
            yield f"the {title} selects its pods too, and would adopt the old pod"
    for budget in budgets.holding(pod):
        if _selects_by_hash(budget.spec["selector"]):
            yield f"the disruption budget {budget.name} selects by {TEMPLATE_HASH}, and would lose sight of the old pod"
