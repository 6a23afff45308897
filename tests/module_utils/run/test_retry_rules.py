import pytest

from ansible_collections.podspec.core.plugins.module_utils._run.retry_rules import (
    MOST_TRIES,
    Attempt,
    Next,
    ObjectState,
    decide,
    uses_a_retry,
)

STORED, UNTOUCHED, STATUS_WRITTEN, OTHER_OWNER, EDITED, UNREADABLE = ObjectState
ONE_LEFT = {"retries_left": 1}
MAYBE = {"may_have_been_stored": True}

DECISIONS = {
    "it succeeded": (Attempt(None, STORED), Next.DONE),
    "its answer was lost": (Attempt(0, STORED, **MAYBE), Next.DONE),
    "an earlier try landed late": (Attempt(409, STORED, **MAYBE), Next.DONE),
    "someone else deleted it first": (Attempt(404, STORED, is_deletion=True), Next.DONE),
    "it was stored just in time": (Attempt(504, STORED, is_out_of_time=True, **MAYBE), Next.DONE),
    "another host made the same change": (Attempt(409, STORED), Next.PLAN_AGAIN),
    "another owner got in first": (Attempt(409, OTHER_OWNER), Next.PLAN_AGAIN),
    "someone edited it": (Attempt(409, EDITED, **ONE_LEFT), Next.PLAN_AGAIN),
    "someone keeps editing it": (Attempt(409, EDITED), Next.FAIL),
    "it was deleted": (Attempt(404, EDITED, **ONE_LEFT), Next.PLAN_AGAIN),
    "only the status moved": (Attempt(409, STATUS_WRITTEN), Next.SEND_AGAIN),
    "the status never rests": (Attempt(409, STATUS_WRITTEN, tries=MOST_TRIES), Next.FAIL),
    "a JSON patch's test failed": (Attempt(422, STATUS_WRITTEN, is_json_patch=True, **ONE_LEFT), Next.SEND_AGAIN),
    "a JSON patch keeps failing": (Attempt(409, STATUS_WRITTEN, is_json_patch=True), Next.FAIL),
    "the server was busy": (Attempt(429, UNTOUCHED, **ONE_LEFT), Next.SEND_AGAIN),
    "it never arrived": (Attempt(503, UNTOUCHED, **MAYBE, **ONE_LEFT), Next.SEND_AGAIN),
    "it never arrives": (Attempt(503, UNTOUCHED, **MAYBE), Next.FAIL),
    "the time is up": (Attempt(503, UNTOUCHED, is_out_of_time=True, **ONE_LEFT), Next.FAIL),
    "another write held it up": (Attempt(0, UNTOUCHED, was_held_up=True, **MAYBE), Next.SEND_AGAIN),
    "it is forbidden": (Attempt(403, UNTOUCHED, **ONE_LEFT), Next.FAIL),
    "it is invalid": (Attempt(422, UNTOUCHED, **ONE_LEFT), Next.FAIL),
    "it is invalid, and the status moved": (Attempt(422, STATUS_WRITTEN, **ONE_LEFT), Next.FAIL),
    "nothing tells what became of it": (Attempt(502, UNREADABLE, **MAYBE, **ONE_LEFT), Next.REPORT_UNCONFIRMED),
    "it was refused, and cannot be read": (Attempt(409, UNREADABLE, **ONE_LEFT), Next.FAIL),
}


@pytest.mark.parametrize(("attempt", "decision"), DECISIONS.values(), ids=DECISIONS)
def test_what_follows_from_a_try(attempt, decision):
    assert decide(attempt) is decision


@pytest.mark.parametrize(
    ("attempt", "counts"),
    [
        (Attempt(409, STATUS_WRITTEN), False),
        (Attempt(409, OTHER_OWNER), False),
        (Attempt(0, UNTOUCHED, was_held_up=True), False),
        (Attempt(503, STATUS_WRITTEN), True),
        (Attempt(409, EDITED), True),
    ],
)
def test_losing_a_race_uses_no_retry(attempt, counts):
    assert uses_a_retry(attempt) is counts
