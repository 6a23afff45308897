"""Adds, replaces and removes the owners in a record, which keep the order in which they first wrote."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._schema.changes import Path
from .original import Original, result_key
from .record import Owner, Record
from .stored_form import owner_data

DEFAULT_OWNER = "default"
EVERY_OWNER = "*"


def matches_owner(owner: Owner, who: Owner) -> bool:
    """Return whether `who` names this recorded owner, either exactly or as `*`."""
    return who.name == EVERY_OWNER or owner.key == who.key


def with_owner(owners: Sequence[Owner], who: Owner, entry: Owner | None) -> list[Owner]:
    """Return the owners with `entry` in the place of `who`, or at the end if `who` is new.

    Without an entry, `who` is removed.
    """
    replaced = [entry if matches_owner(owner, who) else owner for owner in owners]
    if entry not in replaced:
        replaced.append(entry)
    remaining = [owner for owner in replaced if owner]
    # An idle owner is kept only to hold its place ahead of later owners, so the last one need not be kept.
    while remaining and remaining[-1].is_idle:
        remaining.pop()
    return remaining


def without_edited_changes(owners: Sequence[Owner], record: Record, original: Original) -> list[Owner]:
    """Return the owners without those of their replayed changes that someone has overruled since.

    An owner with no recorded settings leaves such a field to its editor, until the owner runs again.
    """
    if not any(owner.replayed_changes for owner in owners):
        return list(owners)
    overruled = set(map(result_key, record.changes)) - set(map(result_key, original.undone))
    return [
        owner._replace(
            replayed_changes=[change for change in owner.replayed_changes if result_key(change) not in overruled]
        )
        for owner in owners
    ]


def is_replayed(record: Record, path: Path) -> bool:
    """Return whether the value at this path comes from an owner's replayed change, and not from settings."""
    return any(change.path == path for owner in record.owners for change in owner.replayed_changes)


def record_can_stay(before: Record, after: Record, former: Owner, stands_in: Callable[[], bool]) -> bool:
    """Return whether a run that leaves the object as it is may also leave the record as it is.

    `former` is the running owner's entry in `before`. If that entry lacks the owner's settings, there is nothing to
    compare, and `stands_in` says whether the entry has the same effect as the settings.
    """
    lacks_settings = former.replayed_changes or (former.definition_outline and former.time is None)
    if lacks_settings:
        return stands_in()
    return _requests(before) == _requests(after)


def _requests(record: Record) -> list[dict[str, Any]]:
    """Return what each owner asks for, whenever it asked."""
    return [owner_data(owner._replace(time=None, replayed_changes=())) for owner in record.owners]
