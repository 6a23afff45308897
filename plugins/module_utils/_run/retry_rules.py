"""Decides what follows from one try at a write. It does no I/O."""

from __future__ import annotations

from typing import NamedTuple

from .._cluster.errors import is_transient_status
from .._text_enum import TextEnum

# Losing a race to a status update or to another owner's run uses up no retry. This limit ends a loop that never would.
MOST_TRIES = 100
_CONFLICT = 409


class ObjectState(TextEnum):
    """What reading an object back shows after a write that failed, or that got no answer."""

    # It holds what the write was to store.
    STORED = "stored"
    UNTOUCHED = "untouched"
    # Its version has moved, but nothing that the plan rests on.
    STATUS_WRITTEN = "status written"
    # Another run of this collection got in first.
    OTHER_OWNER = "other owner"
    EDITED = "edited"
    UNREADABLE = "unreadable"


class Attempt(NamedTuple):
    """The facts about one try at one write."""

    # The HTTP status of the refusal. It is 0 if there was no answer, and None if the write succeeded.
    status: int | None
    state: ObjectState
    # This try or an earlier one ended in a way that does not rule out that it was stored.
    may_have_been_stored: bool = False
    is_deletion: bool = False
    is_json_patch: bool = False
    # The module broke off after it had stored other writes, so it may never have got to this one.
    was_held_up: bool = False
    tries: int = 1
    retries_left: int = 0
    is_out_of_time: bool = False


class Next(TextEnum):
    """What the writer does after a try."""

    DONE = "done"
    SEND_AGAIN = "send again"
    PLAN_AGAIN = "plan again"
    FAIL = "fail"
    REPORT_UNCONFIRMED = "report unconfirmed"


def decide(attempt: Attempt) -> Next:
    """Return what follows from a try."""
    if attempt.status is None:
        return Next.DONE
    # After a plain refusal, an object that holds the very same change has it from another host's run.
    if attempt.state is ObjectState.STORED and (attempt.may_have_been_stored or attempt.is_deletion):
        return Next.DONE
    if attempt.state is ObjectState.UNREADABLE:
        return Next.REPORT_UNCONFIRMED if attempt.may_have_been_stored else Next.FAIL
    if attempt.is_out_of_time or attempt.tries >= MOST_TRIES or (uses_a_retry(attempt) and attempt.retries_left < 1):
        return Next.FAIL
    if attempt.state not in (ObjectState.UNTOUCHED, ObjectState.STATUS_WRITTEN):
        return Next.PLAN_AGAIN
    # A JSON patch whose test has failed is refused with 422, like an invalid one.
    may_pass_later = is_transient_status(attempt.status) or attempt.status == _CONFLICT or attempt.is_json_patch
    return Next.SEND_AGAIN if may_pass_later else Next.FAIL


def uses_a_retry(attempt: Attempt) -> bool:
    """Return whether a failed try counts against the option `retries`."""
    if attempt.was_held_up or attempt.state in (ObjectState.STORED, ObjectState.OTHER_OWNER):
        return False
    lost_to_status_update = attempt.state is ObjectState.STATUS_WRITTEN and attempt.status == _CONFLICT
    return not lost_to_status_update or attempt.is_json_patch
