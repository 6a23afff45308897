"""Tells from an object's undo record what each owner has set on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ..._cluster.concurrency import at_once
from ..._cluster.errors import ApiError
from ..._cluster.reader import ClusterReader
from ..._deployers.registry import deployer_of
from ..._errors import PodspecError, no_warning
from ..._objects.reference import Manifest, ObjectRef
from ..._plan.taken_back import adopted_changes, declared_view
from ..._record.annotation import read_record, record_text
from ..._record.document import Document
from ..._record.literals import read_literals, unsealed
from ..._record.record import SPELLING, Owner, Record, digest, digest_of_recorded
from ..._record.replay import replay_owner, undo
from ..._redact import redacted_value
from ..._report.rows import Action, Row, Setting
from ..._schema.changes import Change, Path, changes_between, is_contained, path_key, path_text
from ..._schema.tolerations import is_same_toleration
from ..._sources.context import Context
from ..._sources.registry import source_of
from ..._sources.source import PodSource


def settings_rows(reader: ClusterReader, listed: Sequence[Manifest]) -> list[Row]:
    """Return a row for each object, of which only the metadata has been listed. A damaged record fails only its row."""
    rows = []
    for manifest, outcome in zip(listed, at_once(partial(_read_settings, Context(reader)), listed)):
        if isinstance(outcome, ApiError) and outcome.is_transient:
            raise outcome
        row = Row.of(manifest, Action.UNCHANGED)
        rows.append(row.failed(outcome) if isinstance(outcome, PodspecError) else row._replace(settings=outcome))
    return rows


def _read_settings(context: Context, listed: Manifest) -> list[Setting]:
    # A controller copies a workload's record to its ReplicaSets. Such a copy has no owners, so it costs no request.
    if not read_record(listed).owners:
        return []
    live = context.reader.get_object(ObjectRef.of(listed), listed["apiVersion"])
    if not live:
        return []
    literals = read_literals(context.reader, ObjectRef.of(live).namespace, record_text(live))
    return list(_settings_on(live, unsealed(read_record(live), literals), context))


def _settings_on(live: Manifest, record: Record, context: Context) -> Iterator[Setting]:
    source = source_of(live, context, is_bundled=True) if record.changes else PodSource()
    source.check_record(record.changes)
    changes_by_owner, with_all_settings = _merge_owners_again(source, live, record)
    live_view = Document(source.shape, source.get(live))
    merged_view = Document(source.shape, source.get(with_all_settings))
    stored_digests = {path_key(change.path): digest_of_recorded(change.after) for change in record.changes}

    def is_in_force(change: Change) -> bool:
        live_value = live_view.get(change.path)
        if is_contained(change.after, live_value) or is_same_toleration(change.after, live_value):
            return True
        # Admission may have rewritten the value that was asked for. The record has the value that was stored then.
        has_last_word = merged_view.get(change.path) == change.after
        return has_last_word and stored_digests.get(path_key(change.path)) == digest(live_value)

    deployer = deployer_of(live, context.reader) if record.changes else None
    declared = declared_view(source, deployer, live, context.reader) if deployer else Document(source.shape, {})
    for owner, changes in zip(record.owners, changes_by_owner):
        adopted = adopted_changes(changes, declared)
        if owner.definition_outline:
            yield Setting(owner.name, owner.role, owner.time, "(definition)")
        for change in changes:
            if change.is_bookkeeping or change.path[0] == SPELLING:
                continue
            before = _shown_value(live["kind"], change.path, change.before)
            after = _shown_value(live["kind"], change.path, change.after)
            setting = Setting(owner.name, owner.role, owner.time, path_text(change.path), before, after)
            declared_by = str(deployer) if change in adopted else None
            yield setting._replace(in_force=is_in_force(change), declared_by=declared_by)


def _shown_value(kind: str, path: Path, value: Any) -> Any:
    return None if value is None else redacted_value(kind, path, value)


def _merge_owners_again(source: PodSource, live: Manifest, record: Record) -> tuple[list[list[Change]], Manifest]:
    """Return each owner's changes, and the object with them all. The record holds only the sum of those changes."""
    manifest = source.put(live, undo(source.shape, source.get(live), record.changes))
    changes_by_owner = []
    for owner in record.owners:
        view_before = source.get(manifest)
        manifest = _with_settings_of(owner, source, manifest)
        changes = owner.replayed_changes or changes_between(source.shape, view_before, source.get(manifest))
        changes_by_owner.append(list(changes))
    return changes_by_owner, manifest


def _with_settings_of(owner: Owner, source: PodSource, manifest: Manifest) -> Manifest:
    if owner.replayed_changes:
        return source.put(manifest, replay_owner(source.shape, source.get(manifest), owner.replayed_changes))
    return manifest if owner.settings.is_empty else source.merge(manifest, owner.settings, no_warning)
