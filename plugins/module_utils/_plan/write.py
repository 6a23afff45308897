"""One write to one object, ready to be sent."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._deployers.declared import Fields
from .._objects.reference import Manifest, ObjectRef
from .._text_enum import TextEnum
from .patches import locked, merge_patch, without_server_fields


class Verb(TextEnum):
    """What a write does to its object."""

    CREATE = "create"
    PATCH = "patch"
    DELETE = "delete"


class Write(NamedTuple):
    """A request for kubernetes.core to send, with what it takes to tell afterwards whether it was stored."""

    verb: Verb
    # The new object, or the patch with its lock.
    body: Manifest
    # The JSON merge patch without its lock.
    patch: Manifest = {}
    # If there is a JSON patch, it is sent in place of the body.
    json_patch: Sequence[dict[str, Any]] = ()
    fields_to_disown: Fields | None = None
    # Giving up the ownership of restored fields takes another write, which is planned once this one is stored.
    needs_second_write: bool = False
    # The object as it was read, and as the dry run returned it.
    before: Manifest | None = None
    after: Manifest = {}
    # The undo record in this write refers to this new Secret.
    undo_secret: Manifest | None = None

    @property
    def ref(self) -> ObjectRef:
        """The object that is written."""
        return ObjectRef.of(self.body)


def planned_write(
    live: Manifest | None, wanted: Manifest, stored: Manifest, fields_to_disown: Fields | None = None
) -> Write:
    """Return the write that turns `live` into `wanted`. `stored` is what the dry run made of it."""
    if not live:
        # The module would patch an object that has come since the read. A made-up UID lets it create, and no more.
        body = {**wanted, "metadata": {**wanted["metadata"], "uid": str(uuid.uuid4())}}
        return Write(Verb.CREATE, body, after=stored)
    before = without_server_fields(live)
    patch = merge_patch(before, wanted)
    before["metadata"]["uid"] = live["metadata"]["uid"]
    body = locked(patch, live, fields_to_disown)
    return Write(Verb.PATCH, body, patch, fields_to_disown=fields_to_disown, before=before, after=stored)


def planned_deletion(live: Manifest) -> Write:
    """Return the write that deletes an object."""
    names = {key: value for key, value in live["metadata"].items() if key in ("name", "namespace")}
    return Write(Verb.DELETE, {"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": names})
