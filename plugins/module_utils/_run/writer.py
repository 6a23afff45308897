"""Sends a plan's writes, reads back those that did not get through, and tries them again."""

from __future__ import annotations

import time
from collections import Counter
from typing import Any

from .._cluster.errors import ApiError
from .._cluster.retries import SILENCE_SHARE, pause_after
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._plan.plan import Plan, Planner, Write
from .._report.rows import WRITTEN, Row
from .host import Host
from .read_back import EDITED, OTHER_OWNER, STATUS_WRITTEN, STORED, UNREADABLE, UNTOUCHED, ReadBack, read_back
from .writes import DELETED, Outcome, send

# Losing to a status update or to another owner's run uses up no retry. This only ends a loop that never would.
_MOST_TRIES = 100


class Writer:
    """Sees one plan's writes through."""

    def __init__(self, host: Host, planner: Planner, request: Any, retries: int) -> None:
        self._host, self._planner, self._request, self._retries = host, planner, request, retries
        self._rows: dict[ObjectRef, Row] = {}  # As last planned.
        self._stored: dict[ObjectRef, Row] = {}
        self._may_be_stored: dict[ObjectRef, Row] = {}
        self._tries: Counter[ObjectRef] = Counter()
        self._failures: Counter[ObjectRef] = Counter()
        self._to_send: list[Write] = []
        # For each object that was or may have been patched: before the first write, and after the last.
        self.history: dict[ObjectRef, tuple[Manifest, Manifest]] = {}
        self._to_plan: dict[ObjectRef, str] = {}  # With what to say if the new plan does not have it.

    def write(self, plan: Plan) -> list[Row]:
        self._rows, self._to_send = {row.ref: row for row in plan.rows}, list(plan.writes)
        limit = self._host.request_timeout
        deadline = time.monotonic() + limit
        while self._to_send:
            writes, self._to_send = self._to_send, []
            patience = max(min(limit * SILENCE_SHARE, deadline - time.monotonic()), 0)
            outcomes = self._looked_into(send(self._host, writes, patience))
            # The time limit is for a server that does not answer, so any sign of life starts it anew.
            if any(seen.state not in (UNTOUCHED, UNREADABLE) for _outcome, seen in outcomes):
                deadline = time.monotonic() + limit
            left = [(outcome.error, seen) for outcome, seen in outcomes if seen.state != STORED]
            errors = [error for error, seen in left if error and (error.is_transient or seen.state != STATUS_WRITTEN)]
            rounds = 1 + max(self._failures.values(), default=0)
            pause = pause_after(rounds, max(each.retry_after for each in errors)) if errors else 0
            has_progress = len(left) < len(outcomes)
            for outcome, seen in outcomes:
                self._settle(outcome, seen, has_progress, is_late=time.monotonic() + pause >= deadline)
            if any(outcome.broke_off for outcome, _seen in outcomes):  # It hung on the first, which now goes last.
                self._to_send = self._to_send[1:] + self._to_send[:1]
            time.sleep(pause if self._to_send or self._to_plan else 0)
            self._plan_again()
        return [self._final(row) for row in self._rows.values()]

    def _looked_into(self, outcomes: list[Outcome]) -> list[tuple[Outcome, ReadBack]]:
        self._tries.update(each.write.ref for each in outcomes)
        unclear = [each.write for each in outcomes if each.error and (each.may_be_stored or _is_conflict(each.error))]
        contended = [each.ref for each in unclear if self._tries[each.ref] > 1]
        try:
            found = self._host.read(read_back, unclear, contended) if unclear else []
        except PodspecError as error:
            found = [ReadBack(UNREADABLE, None, str(error))] * len(unclear)
        seen = {write.ref: each for write, each in zip(unclear, found)}
        return [
            (each, seen.get(each.write.ref, ReadBack(UNTOUCHED if each.error else STORED, each.write)))
            for each in outcomes
        ]

    def _settle(self, outcome: Outcome, seen: ReadBack, has_progress: bool, is_late: bool) -> None:
        write, error, ref = outcome.write, outcome.error, outcome.write.ref
        if write.before and (
            not error
            or (outcome.may_be_stored and seen.state != UNTOUCHED)
            or (ref in self._may_be_stored and seen.state == STORED)
        ):
            after = {**write.after, "metadata": {**write.after["metadata"], "uid": write.before["metadata"]["uid"]}}
            self.history[ref] = self.history.get(ref, [write.before])[0], after
        if outcome.may_be_stored:
            self._may_be_stored[ref] = self._rows[ref]
        # After a plain refusal, the very same change is the work of another host.
        if not error or (seen.state == STORED and (ref in self._may_be_stored or write.verb == "delete")):
            self._stored.setdefault(ref, self._rows[ref])
            if write.has_sequel:
                self._to_plan[ref] = ""
            return
        if seen.state == UNREADABLE:
            problem = f"{error}, and reading it back failed: {seen.problem}"
            self._fail(ref, problem, "unconfirmed" if ref in self._may_be_stored else "failed")
            return
        lost_a_race = seen.state in (STORED, OTHER_OWNER) or (
            seen.state == STATUS_WRITTEN and error.status == 409 and not write.json_patch
        )
        self._failures[ref] += not (lost_a_race or (outcome.broke_off and has_progress))
        is_worth_it = error.is_transient or error.status == 409 or write.json_patch or seen.write is None
        if not is_worth_it or is_late or self._failures[ref] > self._retries or self._tries[ref] >= _MOST_TRIES:
            self._fail(ref, _with_mend(error, seen, self._tries[ref]))
        elif seen.write:
            self._to_send.append(seen.write)
        else:
            self._to_plan[ref] = DELETED if error.status == 404 else "it changed, and no component selects it any more"

    def _plan_again(self) -> None:
        asked, self._to_plan = self._to_plan, {}
        try:
            plan = self._host.read(self._planner, self._request, list(asked)) if asked else Plan([], [])
        except PodspecError as error:
            plan, asked = Plan([], []), dict.fromkeys(asked, f"it could not be read again: {error}")
        planned = {row.ref: row for row in plan.rows}
        self._rows.update(planned)
        self._to_send += plan.writes
        for ref, problem in asked.items():
            if ref in planned and planned[ref].action == "unchanged" and ref in self._may_be_stored:
                self._stored.setdefault(ref, self._may_be_stored[ref])
            elif problem and ref not in planned:
                self._fail(ref, problem)

    def _fail(self, ref: ObjectRef, problem: str, action: str = "failed") -> None:
        self._rows[ref] = self._rows[ref].failed(problem)._replace(action=action)

    def _final(self, row: Row) -> Row:
        stored = self._stored.get(row.ref)
        if not stored or stored.action not in WRITTEN:
            return row
        sequel = "it is written, but giving up the restored fields' ownership failed, so run again"
        return stored._replace(problem=row.problem and f"{sequel}: {row.problem}")


def _is_conflict(error: ApiError) -> bool:
    """422 is also the answer to a failed test in a JSON patch, and to patching what we meant to create."""
    return error.status in (404, 409, 422)


def _with_mend(error: ApiError, seen: ReadBack, tries: int) -> str:
    problem = f"{error} (tried {tries} times)" if tries > 1 else str(error)
    if seen.state == EDITED and error.status != 404:
        return f"{problem}; someone keeps editing it, so allow more retries"
    if error.status == 403 and " cannot " in problem:
        return f"{problem}; grant that right"
    return f"{problem}; it is unchanged, so run again once the API server is well" if error.is_transient else problem
