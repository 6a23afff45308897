"""Owners come and go, and keep the order in which they first wrote."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .annotation import owner_data
from .record import Owner, Record

EVERY_OWNER = "*"


def matches_owner(owner: Owner, who: Owner) -> bool:
    return who.name == EVERY_OWNER or owner.key == who.key


def with_owner(owners: Sequence[Owner], who: Owner, entry: Owner | None) -> list[Owner]:
    """`entry` in the place of `who`, or last if that is new. With no entry, `who` leaves."""
    replaced = [entry if matches_owner(owner, who) else owner for owner in owners]
    result = [owner for owner in (replaced if entry in replaced else [*replaced, entry]) if owner]
    # An owner with no settings stays only so that later owners still come after it when it has some again.
    while result and result[-1].is_idle:
        result.pop()
    return result


def record_can_stay(before: Record, after: Record, former: Owner, stands_in: Callable[[], bool]) -> bool:
    """Whether the record can stay as it is, given that the object does.

    A run that changes nothing leaves an owner's version 1 entry alone, if `stands_in` for the owner's settings.
    """
    if former.replayed_changes or (before.is_migrated and former.definition_outline):
        return stands_in()
    return _intents(before) == _intents(after)


def _intents(record: Record) -> list[object]:
    return [owner_data(owner._replace(time=None, replayed_changes=())) for owner in record.owners]
