"""`plan_id` and `approved`: a digest of a run's changes, and the stop for any changes but those."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._cluster.access import ClusterAccess
from .._cluster.errors import tolerating
from .._errors import PodspecError
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .._record.record import SPELLING
from .._redact import redacted_value
from .._report.rows import Action, Fingerprint, Row
from .._schema.changes import Change, changes_between
from .._schema.shapes import ANY
from .dry_run import own_content
from .edit import Edit
from .plan import Changes

_PLAN_ID = re.compile(r"[a-f][0-9a-f]{15}")
_REPLICAS = ("spec", "replicas")
# These make each guess at a hidden value slow even for someone who can read the UIDs.
_ROUNDS = 200_000


def read_approved(value: Any, option_name: str) -> list[str]:
    """Return the approved ids. An empty value is refused, since a pipeline that has lost its id must not go ahead."""
    if value is None:
        return []
    ids = " ".join(map(str, value if isinstance(value, list) else [value])).lower().replace(",", " ").split()
    if not ids or not all(map(_PLAN_ID.fullmatch, ids)):
        fault = f"is {str(value)[:60]!r}" if ids else "is empty"
        raise PodspecError(f"{option_name} {fault}; give the plan_id of a run with --check, or leave it unset")
    return ids


def with_fingerprint(edit: Edit, definition: Manifest | None) -> Edit:
    """Return the edit with a digest of what it asks of its object, if it asks anything.

    The digest is of what is sent, and not of the dry run's answer, in which the cluster makes up addresses and UIDs.
    An autoscaler moves the replica count, so only the count that a definition declares is part of it.
    """
    changes = list(_changes(edit))
    own = [change for change in changes if change.path != _REPLICAS]
    replicas = dig(definition, *_REPLICAS)
    action = Action.UNCHANGED if changes and not own else edit.row.action
    if action is Action.UNCHANGED and replicas is None:
        return edit
    kind = edit.row.ref.kind
    has_hidden_values = any(
        redacted_value(kind, change.path, value) != value
        for change in own
        for value in (change.before, change.after)
        if value is not None
    )
    fingerprint = Fingerprint(_digest([action, own, replicas]).hex(), bool(own), has_hidden_values)
    return edit._replace(row=edit.row._replace(fingerprint=fingerprint))


def plan_id_of(access: ClusterAccess, edits: Sequence[Edit]) -> str:
    """Return a short digest of the objects and their changes. The same changes have the same id in every cluster.

    The exception is a change to a hidden value. Anyone could test guesses against a plain digest, so that one is keyed
    with UIDs, which neither a report nor a snapshot shows.
    """
    entries, keys = [], []
    for edit in sorted(edits, key=lambda edit: json.dumps(edit.row.ref)):
        if fingerprint := edit.row.fingerprint:
            entries.append([edit.row.ref, fingerprint.digest])
            if fingerprint.has_hidden_values:
                keys.append(_key_for(access, edit))
    digest = _digest(entries)
    if keys:
        digest = hashlib.pbkdf2_hmac("sha256", digest, _digest(keys), _ROUNDS)
    # YAML would read some ids as numbers if they started with a digit.
    return "abcdef"[digest[0] % 6] + digest.hex()[2:17]


def refusal_of_other_plan(plan_id: str, approved: Sequence[str], option_name: str) -> str:
    """Return why a run must stop for its `approved`, or empty text if it may go on."""
    if not approved or plan_id in approved:
        return ""
    return (
        f"The changes are not those that were approved: `{option_name}` is {', '.join(approved)}, and the plan_id is "
        f"now {plan_id}. The settings or the objects have changed. Review them again with --check --diff."
    )


def without_unapproved(changes: Changes, approved_rows: Mapping[ObjectRef, Row]) -> Changes:
    """Return changes that were planned afresh, with every object failed whose changes are no longer the approved ones.

    A write that changes no field passes, such as the second write of an undo.
    """

    def checked(row: Row) -> Row:
        if row.fingerprint and row.fingerprint.changes_fields and row.fingerprint != approved_rows[row.ref].fingerprint:
            return row.failed("its changes are no longer those that were approved; review it again with --check --diff")
        return row

    rows = list(map(checked, changes.rows))
    failed = {row.ref for row in rows if row.problem}
    return changes._replace(rows=rows, writes=[write for write in changes.writes if write.ref not in failed])


def _changes(edit: Edit) -> Iterator[Change]:
    """Yield the changes that an edit's write asks for, but for those to the undo record."""
    if not edit.write:
        return
    after = edit.asked.merged if edit.asked else edit.result
    if not edit.write.before:
        yield Change((), None, after)
        return
    source, before = edit.source, own_content(edit.write.before)
    view = source.get(after)
    of_pods = changes_between(source.shape, source.get(before), view)
    yield from (change for change in of_pods if change.path[0] != SPELLING and not change.is_bookkeeping)
    if (edit.asked and edit.asked.owner and edit.asked.owner.definition_outline) or not source.has_pods:
        yield from changes_between(ANY, source.put(before, view), own_content(after))


def _key_for(access: ClusterAccess, edit: Edit) -> str:
    """Return the UID of the edit's object. For a new object, return that of something which is there already."""
    if uid := dig(edit.write and edit.write.before, "metadata", "uid"):
        return str(uid)
    namespace = edit.row.ref.namespace or "default"
    stand_ins = (
        ("Namespace", None, namespace),
        ("ServiceAccount", namespace, "default"),
        ("Namespace", None, "default"),
    )
    for kind, own_namespace, name in stand_ins:
        with tolerating(403):
            if uid := dig(access.reader.get(kind, own_namespace, name), "metadata", "uid"):
                return str(uid)
    # With nothing to key it, the digest must not follow from the values. No later run gets the same id.
    if access.check_mode:
        access.warn(
            f"This plan_id cannot be approved. It covers a new object's hidden values only if this account may get the "
            f"namespace {namespace}."
        )
    return secrets.token_hex()


def _digest(value: Any) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).digest()
