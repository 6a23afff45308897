"""What each owner has set on one object, from its undo record."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._errors import no_warning
from ..._objects.reference import Manifest, ObjectRef
from ..._record.document import Document
from ..._record.record import SPELLING, Owner, Record, digest, digest_of_recorded
from ..._record.replay import replay_owner, undo
from ..._redact import redacted_value
from ..._schema.changes import Change, changes_between, is_contained, path_key, path_text
from ..._sources.context import Context
from ..._sources.registry import source_of
from ..._sources.source import PodSource


def setting_rows(live: Manifest, record: Record, context: Context) -> Iterator[dict[str, Any]]:
    ref = ObjectRef.of(live)
    source = source_of(live, context, is_bundled=True) if record.changes else PodSource()
    source.check_record(record.changes)
    now = Document(source.shape, source.get(live))
    made, merged = _by_owner(source, live, record)
    # Admission may have rewritten what was asked for, and the record has what was stored.
    stored = {path_key(each.path): digest_of_recorded(each.after) for each in record.changes}
    for owner, changes in zip(record.owners, made):
        head = {"api_version": live["apiVersion"], "kind": ref.kind, "namespace": ref.namespace, "name": ref.name}
        head.update(owner=owner.name, role=owner.role, time=owner.time)
        if owner.definition_outline:
            yield {**head, "field": "(definition)", "before": None, "after": None, "in_force": None}
        for path, before, after in (each for each in changes if not each.is_bookkeeping and each.path[0] != SPELLING):
            current = now.get(path)
            is_as_stored = merged.get(path) == after and stored.get(path_key(path)) == digest(current)
            yield {
                **head,
                "field": path_text(path),
                "before": before if before is None else redacted_value(ref.kind, path, before),
                "after": after if after is None else redacted_value(ref.kind, path, after),
                "in_force": is_as_stored or is_contained(after, current),
            }


def _by_owner(source: PodSource, live: Manifest, record: Record) -> tuple[list[list[Change]], Document]:
    """The record holds only the sum, so the owners are merged again over the original. Also gives that merge."""
    manifest = source.put(live, undo(source.shape, source.get(live), record.changes))
    made = []
    for owner in record.owners:
        before, manifest = manifest, _merged(source, manifest, owner)
        made.append(
            list(owner.replayed_changes or changes_between(source.shape, source.get(before), source.get(manifest)))
        )
    return made, Document(source.shape, source.get(manifest))


def _merged(source: PodSource, manifest: Manifest, owner: Owner) -> Manifest:
    if owner.replayed_changes:
        return source.put(manifest, replay_owner(source.shape, source.get(manifest), owner.replayed_changes))
    return manifest if owner.settings.is_empty else source.merge(manifest, owner.settings, no_warning)
