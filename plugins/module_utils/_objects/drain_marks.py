"""The marks that a drain leaves on nodes and pods, from which a later run learns what an earlier one has done."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import NamedTuple

from .kinds import dig
from .reference import Manifest, ObjectRef

# A node has this annotation for as long as its cordon is a drain's.
CORDONED = "podspec.core/cordoned"
# A node has this annotation until its drain has ended. It holds an `UnfinishedDrain`.
DRAINING = "podspec.core/draining"
# A ReplicaSet lets a pod go once the pod lacks this label.
TEMPLATE_HASH = "pod-template-hash"
# A released pod keeps its hash in this label, and the name of its ReplicaSet in the annotation.
RELEASED_HASH = "podspec.core/released"
RELEASED_FROM = "podspec.core/released-from"


class Headcount(NamedTuple):
    """How many pods a controller had before the drain."""

    # This counts only for a controller whose own number of replicas cannot be read.
    wanted: int = 0
    # So many were missing or broken already, and the drain does not wait for them.
    excused: int = 0


class UnfinishedDrain(NamedTuple):
    """A drain that is under way, or that was killed. It owes these controllers ready pods."""

    run_id: str
    headcounts: Mapping[ObjectRef, Headcount]

    def as_text(self) -> str:
        """Return the value of the annotation."""
        entries = [[*ref, *headcount] for ref, headcount in self.headcounts.items()]
        return json.dumps({"run": self.run_id, "controllers": entries}, separators=(",", ":"))


def unfinished_drain(annotations: Mapping[str, str]) -> UnfinishedDrain | None:
    """Return the drain that a cordoned node's annotations tell of. A mark that someone has damaged names nothing."""
    if DRAINING not in annotations:
        return None
    try:
        mark = json.loads(annotations[DRAINING])
        headcounts = {
            ObjectRef(*map(str, names)): Headcount(int(wanted), int(excused))
            for *names, wanted, excused in mark["controllers"]
        }
        return UnfinishedDrain(str(mark["run"]), headcounts)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return UnfinishedDrain("", {})


def drain_under_way(node: Manifest) -> UnfinishedDrain | None:
    """Return the drain that has not finished with a node. Its mark means nothing once the node is uncordoned."""
    return unfinished_drain(dig(node, "metadata", "annotations") or {}) if node["spec"].get("unschedulable") else None


def has_drains_cordon(node: Manifest, field_manager: str) -> bool:
    """Return whether a drain has cordoned the node. The mark outlives `kubectl uncordon`, so the manager counts too."""
    if not dig(node, "spec", "unschedulable") or dig(node, "metadata", "annotations", CORDONED) is None:
        return False
    entries = node["metadata"].get("managedFields") or ()
    managers = {
        entry.get("manager") for entry in entries if "f:unschedulable" in (dig(entry, "fieldsV1", "f:spec") or ())
    }
    return not managers or field_manager in managers


def is_released(pod: Manifest) -> bool:
    """Return whether a drain has taken the pod from its ReplicaSet."""
    metadata = pod["metadata"]
    return bool(dig(metadata, "labels", RELEASED_HASH) and dig(metadata, "annotations", RELEASED_FROM))


def as_owned(pod: Manifest) -> Manifest:
    """Return a released pod with its ReplicaSet and its hash again, and still marked. Return any other as it is."""
    if not is_released(pod):
        return pod
    metadata = pod["metadata"]
    labels = {**metadata["labels"], TEMPLATE_HASH: metadata["labels"][RELEASED_HASH]}
    name = metadata["annotations"][RELEASED_FROM]
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": name, "controller": True}
    return {**pod, "metadata": {**metadata, "labels": labels, "ownerReferences": [owner]}}


def is_node_bound(pod: Manifest) -> bool:
    """Return whether the pod belongs to its node, so that a drain leaves it there: it is static, or a DaemonSet's."""
    references = pod["metadata"].get("ownerReferences") or ()
    has_such_owner = any(owner.get("controller") and owner["kind"] in ("Node", "DaemonSet") for owner in references)
    return has_such_owner or bool(dig(pod, "metadata", "annotations", "kubernetes.io/config.mirror"))
