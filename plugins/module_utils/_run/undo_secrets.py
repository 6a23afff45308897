"""Stores the undo Secrets that writes need, and at the end of a run deletes those that no record needs any more."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.access import ClusterAccess
from .._cluster.retries import SILENCE_SHARE
from .._objects.reference import Manifest, ObjectRef
from .._plan.plan import Changes, TidyUndoSecrets
from .._plan.write import Verb, Write, planned_deletion, planned_write
from .._record.annotation import record_text
from .._record.literals import secret_names_in, undo_secret
from .sending import Sent, send
from .state import RunState


def with_undo_secrets_stored(run: RunState, changes: Changes) -> Changes:
    """Create the undo Secrets of these patches. An object whose Secret cannot be created fails, and is not written.

    The Secret of a new object waits for the end of the run, since it needs that object's UID.
    """
    run.writes_with_undo_secrets += [
        write for write in changes.writes if write.undo_secret or secret_names_in(record_text(write.before))
    ]
    secrets = {write.ref: write.undo_secret for write in changes.writes if write.undo_secret and write.before}
    results = _send(run, [planned_write(None, secret, secret) for secret in secrets.values()])
    problems = {
        ref: f"the Secret for its former env values could not be created: {sent.error}"
        for ref, sent in zip(secrets, results)
        if sent.error
    }
    return changes._replace(
        rows=[row.failed(problems[row.ref]) if row.ref in problems else row for row in changes.rows],
        writes=[write for write in changes.writes if write.ref not in problems],
    )


def tidy_undo_secrets(_step: TidyUndoSecrets, run: RunState) -> None:
    """Create the undo Secrets of new objects, and delete those that the written objects no longer refer to."""
    if not run.writes_with_undo_secrets:
        return
    for sent in _send(run, run.host.query(plan_undo_secrets, run.writes_with_undo_secrets)):
        if sent.error and sent.write.verb is Verb.DELETE:
            run.host.warn(f"{sent.write.ref} is no longer needed, but could not be deleted ({sent.error}); delete it")
        elif sent.error:
            run.host.warn(f"{sent.write.ref}, which undo needs, could not be created ({sent.error}); run again")


def plan_undo_secrets(access: ClusterAccess, writes: Sequence[Write]) -> list[Write]:
    """Return the writes to undo Secrets that follow from what these writes' objects hold now. This is a query."""
    planned: dict[ObjectRef, Write] = {}
    for write in writes:
        live = access.reader.get_object(write.ref, write.body["apiVersion"])
        needed = secret_names_in(record_text(live))
        names = secret_names_in(record_text(write.before))
        if write.undo_secret and write.before:
            names.add(write.undo_secret["metadata"]["name"])
        elif live and write.undo_secret and write.undo_secret["metadata"]["name"] in needed:
            secret = undo_secret(write.undo_secret["metadata"]["name"], write.undo_secret["data"], live)
            planned[ObjectRef.of(secret)] = planned_write(None, secret, secret)
        for name in sorted(names - needed):
            secret = undo_secret(name, {}, write.body)
            if _belongs_to(access.reader.get("Secret", write.ref.namespace, name), write.ref):
                planned[ObjectRef.of(secret)] = planned_deletion(secret)
    return list(planned.values())


def _belongs_to(secret: Manifest | None, ref: ObjectRef) -> bool:
    """A record that was copied along with its object still refers to the Secret of the first object."""
    references = (secret["metadata"].get("ownerReferences") or ()) if secret else ()
    return any((reference["kind"], reference["name"]) == (ref.kind, ref.name) for reference in references)


def _send(run: RunState, writes: Sequence[Write]) -> list[Sent]:
    return send(run.host, writes, patience=run.host.request_timeout * SILENCE_SHARE)
