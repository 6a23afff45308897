"""The one rule of undo: an object is its original, plus outside edits, plus its owners' settings in their order."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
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
    """An object whose owners' settings have been taken off and merged again.

    Attributes:
        original: The source's view of the live object without the recorded changes.
        base: The object without any owner's settings, and with the run's definition if it has one.
        merged: The source's view of `base` with the settings, as the merge leaves it.
        result: The object to write: `merged` with `outside_edits`, and with its lists in their live order.
        owners: The owners, each with the main container that its settings went to.
        outside_edits: What others have added inside the owners' additions. It is in the result, and is not ours.
        warnings: What the user should know in any case.
        write_warnings: What the user should know only if the object is written.
    """

    original: Original
    base: Manifest
    merged: Any
    result: Manifest
    owners: list[Owner]
    outside_edits: list[Change]
    warnings: list[str]
    write_warnings: list[str]


class _Merged(NamedTuple):
    """The source's view of an object with all the owners' settings, and the other fields of `Rebuilt` that follow."""

    view: Document
    owners: list[Owner]
    warnings: list[str]


def rebuild(
    source: PodSource,
    live: Manifest,
    record: Record,
    owners: Sequence[Owner],
    define: Callable[[Manifest], Manifest],
    warn: Warn,
) -> Rebuilt:
    """Take the record's changes off the live object, and merge these owners' settings into what is left.

    `define` applies the run's definition, which goes under all settings.
    """
    shape, live_view = source.shape, source.get(live)
    original = find_original(shape, live_view, record)
    owners = without_edited_changes(owners, record, original)
    base = define(source.put(live, original.value))
    merged = _merge_all(source, base, owners, warn)

    abandoned = [addition for addition in original.edited_additions if merged.view.get(addition.path) is None]
    taken_over = _taken_over(source, base, record, abandoned)
    if taken_over:
        original = find_original(shape, live_view, record, taken_over)
        base = define(source.put(live, original.value))
        merged = _merge_all(source, base, owners, no_warning)
    dropped_paths = [addition.path for addition in abandoned if path_key(addition.path) not in taken_over]

    outside_edits = _added_inside(merged.view, original.edited_additions)
    additions = [addition._replace(before=None) for addition in original.edited_additions]
    former_view = redo(shape, original.value, [*original.undone, *additions])
    result_view = in_live_order(shape, live_view, former_view, redo(shape, merged.view.get(), outside_edits))
    return Rebuilt(
        original=original,
        base=base,
        merged=merged.view.get(),
        result=source.put(base, result_view),
        owners=merged.owners,
        outside_edits=outside_edits,
        warnings=merged.warnings,
        write_warnings=_write_warnings(Document(shape, live_view), merged.view, original, dropped_paths),
    )


def _taken_over(source: PodSource, base: Manifest, record: Record, abandoned: Sequence[Change]) -> Collection[str]:
    """Return the path keys of those additions that stay although no owner adds them any more.

    An addition belongs to its editor once the editor has overwritten a part of what the settings gave.
    """
    if not abandoned:
        return set()
    former_view = _merge_all(source, base, record.owners, no_warning).view
    return {
        path_key(addition.path)
        for addition in abandoned
        if is_replayed(record, addition.path)
        or any(former_view.get(edit.path) for edit in _edits_inside(former_view, addition))
    }


def _added_inside(view: Document, edited_additions: Sequence[Change]) -> list[Change]:
    """Return what others have added inside those of our additions that the view still has."""
    added = []
    for addition in edited_additions:
        if view.get(addition.path) is not None:
            for edit in _edits_inside(view, addition):
                if edit.after is not None and view.get(edit.path) is None:
                    added.append(edit._replace(before=None))
    return added


def _edits_inside(view: Document, addition: Change) -> list[Change]:
    edits = changes_between(view.shape_at(addition.path), addition.before, addition.after, addition.path)
    return [edit for edit in edits if not edit.is_bookkeeping]


def _merge_all(source: PodSource, base: Manifest, owners: Sequence[Owner], warn: Warn) -> _Merged:
    """Merge the owners' settings in their order, and note where a later owner overrules the running one."""
    manifest, merged_owners, warnings = base, [], []
    running_changes: list[Change] = []
    for owner in owners:
        before = manifest
        if owner.replayed_changes:
            manifest = source.put(before, replay_owner(source.shape, source.get(before), owner.replayed_changes))
        elif not owner.settings.is_empty:
            container = owner.settings.container or source.main_container(owner.settings, before, base)
            owner = owner._replace(settings=owner.settings._replace(container=container))
            manifest = _merge_owner(source, before, owner, warn)
        if running_changes:
            running_changes, lost_paths = _still_standing(Document(source.shape, source.get(manifest)), running_changes)
            if fields := _listed(lost_paths):
                warnings.append(f"owner {owner.name!r} came later and also sets {fields}; it wins")
        elif not owner.settings.is_recorded and owner.key != owners[-1].key:
            running_changes = list(changes_between(source.shape, source.get(before), source.get(manifest)))
        merged_owners.append(owner)
    return _Merged(Document(source.shape, source.get(manifest)), merged_owners, warnings)


def _merge_owner(source: PodSource, manifest: Manifest, owner: Owner, warn: Warn) -> Manifest:
    if not owner.settings.is_recorded:
        return source.merge(manifest, owner.settings, warn)
    try:
        return source.merge(manifest, owner.settings, no_warning)
    except PodspecError as error:
        raise PodspecError(
            f"the settings of owner {owner.name!r} would no longer apply ({error}); "
            "change that owner's settings first, or undo them"
        ) from None
    except (AttributeError, KeyError, TypeError):
        # Recorded layers are not validated as they are read, so a bad edit to the annotation shows only here.
        raise damaged_record_error(manifest) from None


def _still_standing(view: Document, changes: list[Change]) -> tuple[list[Change], list[Path]]:
    """Return the changes that the view still holds, and the paths of the others.

    A container or a node affinity to which another owner has added something still stands.
    """
    standing, lost_paths = [], []
    for change in changes:
        value = None if change.is_bookkeeping else view.get(change.path)
        is_shared = value and view.shape_at(change.path).name in ("Container", "NodeSelector")
        if change.is_bookkeeping or is_shared or value == change.after:
            standing.append(change)
        else:
            lost_paths.append(change.path)
    return standing, lost_paths


def _write_warnings(live: Document, merged: Document, original: Original, dropped_paths: list[Path]) -> list[str]:
    warnings = []
    if fields := _listed([path for path in original.edited_paths if merged.get(path) == live.get(path)]):
        warnings.append(f"someone has edited {fields} since it was set, so it is not restored")
    if fields := _listed(dropped_paths):
        warnings.append(f"no owner adds {fields} any more, so it goes, along with what someone has added to it")
    if fields := _listed([path for path in original.revived_paths if merged.get(path) != live.get(path)]):
        warnings.append(
            f"an earlier run set {fields} and a rollback brought it back; no owner sets it now, so it is undone"
        )
    return warnings


def _listed(paths: Sequence[Path]) -> str:
    """Return the paths as users see them, or an empty text if there are none."""
    texts = [path_text(path) for path in paths if path[0] != SPELLING]
    return abridged(texts) if texts else ""
