"""The writes of a drain: cordons, the labels of a surge, and evictions.

kubernetes.core cannot evict a chosen pod, and a decision that rests on ready counts must not wait for a module to
start. So these go over the connection that the queries use.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._objects.drain_marks import CORDONED, DRAINING, RELEASED_FROM, RELEASED_HASH, TEMPLATE_HASH, UnfinishedDrain
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_ready
from .._text_enum import TextEnum
from .access import ClusterAccess
from .api import FIELD_MANAGER, Request
from .concurrency import at_once
from .errors import ApiError
from .kinds import BUILT_IN_KINDS
from .ownership import owner_name


class Deed(TextEnum):
    """What a write does. The words complete "the drain may not ..."."""

    CORDON = "cordon"
    UNCORDON = "uncordon"
    UNMARK = "unmark"
    RELEASE = "relabel"
    PUT_BACK = "put back"
    EVICT = "evict"


class DrainWrite(NamedTuple):
    """One write to a node or a pod."""

    deed: Deed
    ref: ObjectRef
    body: dict[str, Any]


class Refusal(NamedTuple):
    """Why a write was not stored. With the status 0 or one of 500 and more, it may have been."""

    status: int
    message: str


def node_ref(name: str) -> ObjectRef:
    """Return the reference to a node."""
    return ObjectRef("", "Node", None, name)


def cordon(node: Manifest, drain: UnfinishedDrain) -> DrainWrite:
    """Return the write that marks a node as being drained. A cordon that it has already stays whose it is."""
    body: dict[str, Any] = {"metadata": {"annotations": {DRAINING: drain.as_text()}}}
    if not node["spec"].get("unschedulable"):
        body["metadata"]["annotations"][CORDONED] = "true"
        body["spec"] = {"unschedulable": True}
    return DrainWrite(Deed.CORDON, node_ref(node["metadata"]["name"]), body)


def uncordon(name: str) -> DrainWrite:
    """Return the write that opens a node again, and removes a drain's marks."""
    body = {"metadata": {"annotations": {DRAINING: None, CORDONED: None}}, "spec": {"unschedulable": None}}
    return DrainWrite(Deed.UNCORDON, node_ref(name), body)


def unmark(name: str) -> DrainWrite:
    """Return the write that says that a node's drain has ended."""
    return DrainWrite(Deed.UNMARK, node_ref(name), {"metadata": {"annotations": {DRAINING: None}}})


def release(pod: Manifest) -> DrainWrite:
    """Return the write that takes a pod from its ReplicaSet, and notes the way back in the same step."""
    metadata, owner = pod["metadata"], owner_name(pod)
    labels = {TEMPLATE_HASH: None, RELEASED_HASH: metadata["labels"][TEMPLATE_HASH]}
    patch = {"uid": metadata["uid"], "labels": labels, "annotations": {RELEASED_FROM: owner and owner.name}}
    return DrainWrite(Deed.RELEASE, ObjectRef.of(pod), {"metadata": patch})


def put_back(pod: Manifest) -> DrainWrite:
    """Return the write that gives a released pod its label again, so that its ReplicaSet adopts it."""
    metadata = pod["metadata"]
    labels = {TEMPLATE_HASH: metadata["labels"][RELEASED_HASH], RELEASED_HASH: None}
    patch = {"uid": metadata["uid"], "labels": labels, "annotations": {RELEASED_FROM: None}}
    return DrainWrite(Deed.PUT_BACK, ObjectRef.of(pod), {"metadata": patch})


def eviction(pod: Manifest) -> DrainWrite:
    """Return the eviction of this very pod. One that is seen unready is not evicted if it has changed since."""
    metadata = pod["metadata"]
    preconditions = {"uid": metadata["uid"]}
    if not is_ready(pod):
        preconditions["resourceVersion"] = metadata["resourceVersion"]
    body = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": metadata["name"], "namespace": metadata["namespace"]},
        "deleteOptions": {"preconditions": preconditions},
    }
    return DrainWrite(Deed.EVICT, ObjectRef.of(pod), body)


def send_drain_writes(
    access: ClusterAccess, writes: Sequence[DrainWrite], is_dry_run: bool = False
) -> list[Refusal | None]:
    """Send the writes side by side, and return the refusal of each, if any. This runs on the task's host."""
    query = {"fieldManager": FIELD_MANAGER, **({"dryRun": "All"} if is_dry_run or access.check_mode else {})}

    def send(write: DrainWrite) -> Refusal | None:
        request = _request(write, query)
        try:
            access.reader.api.send(request)
        except ApiError as error:
            if error.is_transient and request.is_repeatable:
                raise  # The server is away, and the other writes need not wait for it too.
            # What is gone needs no write.
            return None if error.status == 404 else Refusal(error.status, str(error))
        return None

    return [Refusal(0, str(sent)) if isinstance(sent, PodspecError) else sent for sent in at_once(send, writes)]


def _request(write: DrainWrite, query: dict[str, Any]) -> Request:
    path = BUILT_IN_KINDS[write.ref.kind].path(write.ref.namespace, write.ref.name)
    if write.deed is Deed.EVICT:
        return Request("POST", f"{path}/eviction", query, write.body, is_repeatable=False)
    is_repeatable = write.deed is not Deed.RELEASE or "dryRun" in query
    return Request("PATCH", path, query, write.body, "application/merge-patch+json", is_repeatable=is_repeatable)
