"""The one rule of undo: an object is its original, plus outside edits, plus its owners' settings in their order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn, no_warning
from .._objects.reference import Manifest
from .._record.annotation import damaged_record_error
from .._record.document import Document
from .._record.order import in_live_order
from .._record.original import Original, find_original
from .._record.owners import is_replayed, without_edited_changes
from .._record.record import SPELLING, Owner, Record
from .._record.replay import redo, replay_owner
from .._schema.changes import Change, Path, changes_between, path_key, path_text
from .._sources.source import PodSource
from .._wording import abridged


class Rebuilt(NamedTuple):
    original: Original
    base: Manifest  # The object without any owner's settings.
    merged: Any  # The source's view of it with the settings, as the merge leaves it.
    result: Manifest  # That, with others' edits inside our additions, and with lists in their live order.
    owners: list[Owner]
    carried: list[Change]  # Others' edits inside what the owners add. They are in the result, and are not ours.
    warnings: list[str]
    notes: list[str]  # Warnings that hold only if there is a write.


def rebuild(
    source: PodSource,
    live: Manifest,
    record: Record,
    owners: Sequence[Owner],
    define: Callable[[Manifest], Manifest],
    warn: Warn,
) -> Rebuilt:
    """Merges these owners' settings afresh. `define` applies a definition, which goes under all settings."""
    shape, view = source.shape, source.get(live)
    original = find_original(shape, view, record)
    owners = without_edited_changes(owners, record, original)
    base = define(source.put(live, original.value))
    result, merged, warnings = _merge_all(source, base, owners, warn)
    now, dropped = Document(shape, source.get(result)), []
    if orphans := [each for each in original.edited_additions if now.get(each.path) is None]:
        # What no owner adds any more goes, unless someone has overwritten a part of what was given.
        given = Document(shape, source.get(_merge_all(source, base, record.owners, no_warning)[0]))
        theirs = [
            each.path
            for each in orphans
            if is_replayed(record, each.path) or any(given.get(edit.path) for edit in _edits_inside(given, each))
        ]
        dropped = [each.path for each in orphans if each.path not in theirs]
        original = find_original(shape, view, record, set(map(path_key, theirs)))
        base = define(source.put(live, original.value))
        result, merged, warnings = _merge_all(source, base, owners, no_warning)
        now = Document(shape, source.get(result))
    carried = [
        edit._replace(before=None)
        for each in original.edited_additions
        if now.get(each.path) is not None
        for edit in _edits_inside(now, each)
        if edit.after is not None and now.get(edit.path) is None
    ]
    was = redo(
        shape, original.value, [*original.undone, *(each._replace(before=None) for each in original.edited_additions)]
    )
    value = in_live_order(shape, view, was, redo(shape, now.get(), carried))

    current = Document(shape, view)
    left = [path for path in original.edited_paths if now.get(path) == current.get(path)]
    taken = [path for path in original.revived_paths if now.get(path) != current.get(path)]
    notes = [
        *_note("someone has edited {} since it was set, so it is not restored", left),
        *_note("no owner adds {} any more, so it goes, along with what someone has added to it", dropped),
        *_note("an earlier run set {} and a rollback brought it back; no owner sets it now, so it is undone", taken),
    ]
    return Rebuilt(original, base, now.get(), source.put(base, value), merged, carried, warnings, notes)


def _merge_all(
    source: PodSource, base: Manifest, owners: Sequence[Owner], warn: Warn
) -> tuple[Manifest, list[Owner], list[str]]:
    """Also gives the owners, with the main container that each one's settings went to, and who overrules this run's."""
    manifest, merged, warnings = base, [], []
    own: list[Change] = []
    for owner in owners:
        before = manifest
        if owner.replayed_changes:
            manifest = source.put(before, replay_owner(source.shape, source.get(before), owner.replayed_changes))
        elif not owner.settings.is_empty:
            container = owner.settings.container or source.main_container(owner.settings, before, base)
            owner = owner._replace(settings=owner.settings._replace(container=container))
            manifest = _merge_one(source, before, owner, warn)
        if own:
            own, lost = _standing(Document(source.shape, source.get(manifest)), own)
            warnings += _note("owner {name!r} came later and also sets {}; it wins", lost, name=owner.name)
        elif not owner.settings.is_recorded and owner.key != owners[-1].key:
            own = list(changes_between(source.shape, source.get(before), source.get(manifest)))
        merged.append(owner)
    return manifest, merged, warnings


def _merge_one(source: PodSource, manifest: Manifest, owner: Owner, warn: Warn) -> Manifest:
    if not owner.settings.is_recorded:
        return source.merge(manifest, owner.settings, warn)
    try:
        return source.merge(manifest, owner.settings, no_warning)
    except PodspecError as error:
        raise PodspecError(
            f"the settings of owner {owner.name!r} would no longer apply ({error}); "
            "change that owner's settings first, or undo them"
        ) from None
    except (AttributeError, KeyError, TypeError):  # Recorded layers are not read again, so an edit to them ends here.
        raise damaged_record_error(manifest) from None


def _standing(now: Document, own: list[Change]) -> tuple[list[Change], list[Path]]:
    """The changes that still stand, and the paths of the others. Adding to a container or to affinity is no loss."""
    standing, lost = [], []
    for change in own:
        value = None if change.is_bookkeeping else now.get(change.path)
        is_shared = value and now.shape_at(change.path).name in ("Container", "NodeSelector")
        if change.is_bookkeeping or is_shared or value == change.after:
            standing.append(change)
        else:
            lost.append(change.path)
    return standing, lost


def _edits_inside(document: Document, amended: Change) -> list[Change]:
    edits = changes_between(document.shape_at(amended.path), amended.before, amended.after, amended.path)
    return [edit for edit in edits if not edit.is_bookkeeping]


def _note(text: str, paths: list[Path], **words: Any) -> list[str]:
    shown = [path_text(path) for path in paths if path[0] != SPELLING]
    return [text.format(abridged(shown), **words)] if shown else []
