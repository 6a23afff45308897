"""Merges the settings of an object's owners, one owner after another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._errors import PodspecError, Warn, no_warning
from .._objects.reference import Manifest
from .._record.annotation import damaged_record_error
from .._record.document import Document
from .._record.record import SPELLING, Owner
from .._record.replay import replay_owner
from .._schema.changes import Change, Path, changes_between, path_text
from .._sources.source import PodSource
from .._wording import abridged


class Merged(NamedTuple):
    """The source's view of an object with all the owners' settings, and what was learnt in merging them."""

    view: Document
    owners: list[Owner]
    warnings: list[str]


def merge_owners(source: PodSource, base: Manifest, owners: Sequence[Owner], warn: Warn) -> Merged:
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
            if fields := listed_paths(lost_paths):
                warnings.append(f"owner {owner.name!r} came later and also sets {fields}; it wins")
        elif not owner.settings.is_recorded and owner.key != owners[-1].key:
            running_changes = list(changes_between(source.shape, source.get(before), source.get(manifest)))
        merged_owners.append(owner)
    return Merged(Document(source.shape, source.get(manifest)), merged_owners, warnings)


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


def listed_paths(paths: Sequence[Path]) -> str:
    """Return the paths as users see them, or an empty text if there are none."""
    texts = [path_text(path) for path in paths if path[0] != SPELLING]
    return abridged(texts) if texts else ""
