"""The one rule of undo: an object is its original, plus its owners' settings in their order, plus outside edits.

An owner's run sets that owner's fields again, and leaves an outside edit to any other field as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from .._errors import Warn, no_warning
from .._objects.reference import Manifest
from .._record.document import Document
from .._record.order import in_live_order
from .._record.original import Original, edits_inside, find_original
from .._record.owners import is_replayed, without_edited_changes
from .._record.record import Owner, Record
from .._record.replay import redo
from .._record.spelling import in_live_spelling
from .._schema.changes import Change, Path, path_key
from .._sources.source import PodSource
from .overruled import Situation, overruling_edits, with_edits
from .owner_merge import listed_paths, merge_owners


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


def rebuild(
    source: PodSource,
    live: Manifest,
    record: Record,
    owners: Sequence[Owner],
    running: Owner,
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
    merged = merge_owners(source, base, owners, warn)

    abandoned = [addition for addition in original.edited_additions if merged.view.get(addition.path) is None]
    taken_over = _taken_over(source, base, record, abandoned)
    if taken_over:
        original = find_original(shape, live_view, record, taken_over)
        base = define(source.put(live, original.value))
        merged = merge_owners(source, base, owners, no_warning)
    dropped_paths = [addition.path for addition in abandoned if path_key(addition.path) not in taken_over]

    overruling = overruling_edits(Situation(source, live, record, original, base, running), merged)
    added_inside = _added_inside(merged.view, original.edited_additions)
    additions = [addition._replace(before=None) for addition in original.edited_additions]
    former_view = redo(shape, original.value, [*original.undone, *additions])
    edited_view = with_edits(Document(shape, redo(shape, merged.view.get(), added_inside)), overruling, former_view)
    result_view = in_live_spelling(shape, live_view, in_live_order(shape, live_view, former_view, edited_view))
    overruled_paths = {path_key(edit.path) for edit in overruling}
    revived_paths = [path for path in original.revived_paths if path_key(path) not in overruled_paths]
    return Rebuilt(
        original=original,
        base=base,
        merged=merged.view.get(),
        result=source.put(base, result_view),
        owners=merged.owners,
        outside_edits=[*added_inside, *overruling],
        warnings=merged.warnings,
        write_warnings=_write_warnings(
            Document(shape, live_view), merged.view, original._replace(revived_paths=revived_paths), dropped_paths
        ),
    )


def _taken_over(source: PodSource, base: Manifest, record: Record, abandoned: Sequence[Change]) -> Collection[str]:
    """Return the path keys of those additions that stay although no owner adds them any more.

    An addition belongs to its editor once the editor has overwritten a part of what the settings gave.
    """
    if not abandoned:
        return set()
    former_view = merge_owners(source, base, record.owners, no_warning).view
    return {
        path_key(addition.path)
        for addition in abandoned
        if is_replayed(record, addition.path)
        or any(former_view.get(edit.path) for edit in edits_inside(former_view, addition))
    }


def _added_inside(view: Document, edited_additions: Sequence[Change]) -> list[Change]:
    """Return what others have added inside those of our additions that the view still has."""
    added = []
    for addition in edited_additions:
        if view.get(addition.path) is not None:
            for edit in edits_inside(view, addition):
                if edit.after is not None and view.get(edit.path) is None:
                    added.append(edit._replace(before=None))
    return added


def _write_warnings(live: Document, merged: Document, original: Original, dropped_paths: list[Path]) -> list[str]:
    warnings = []
    if fields := listed_paths([path for path in original.edited_paths if merged.get(path) == live.get(path)]):
        warnings.append(f"someone has edited {fields} since it was set, so it is not restored")
    if fields := listed_paths(dropped_paths):
        warnings.append(f"no owner adds {fields} any more, so it is removed with what someone has added to it")
    if fields := listed_paths([path for path in original.revived_paths if merged.get(path) != live.get(path)]):
        warnings.append(
            f"an earlier run set {fields} and a rollback brought it back; no owner sets it now, so it is undone"
        )
    return warnings
