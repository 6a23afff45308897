"""Sends writes, reads back those that did not get through, and sends them again where the retry rules say so."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable

from .._cluster.errors import ApiError
from .._cluster.retries import SILENCE_SHARE, pause_after
from .._errors import PodspecError
from .._objects.reference import ObjectRef
from .._plan.plan import Changes
from .._plan.revert_goal import RevertGoal
from .._plan.write import Verb, Write
from .._report.rows import Action, Row
from .host import Host
from .read_back import ReadBack, read_back
from .retry_rules import Attempt, Next, ObjectState, decide, uses_a_retry
from .sending import DELETED, Sent, send

NO_LONGER_SELECTED = "it is gone, or a component that selected it no longer does"
# 422 is also the answer to a failed test in a JSON patch, and to patching an object that we meant to create.
_CONFLICT_STATUSES = (404, 409, 422)


class Writer:
    """Sees the writes of one batch through. It never plans: it hands back the objects whose writes are outdated."""

    def __init__(self, host: Host, retries: int) -> None:
        self._host = host
        self._retries = retries
        self._deadline = time.monotonic() + host.request_timeout
        self._tries: Counter[ObjectRef] = Counter()
        self._retries_used: Counter[ObjectRef] = Counter()
        self._latest_rows: dict[ObjectRef, Row] = {}
        # These are the rows of the first write that was stored, and of the last one that may have been.
        self._stored_rows: dict[ObjectRef, Row] = {}
        self._possibly_stored_rows: dict[ObjectRef, Row] = {}
        # Each outdated object has the problem to report if the new plan leaves it out.
        self._outdated: dict[ObjectRef, str] = {}
        self.reverts: dict[ObjectRef, RevertGoal] = {}

    def write(self, changes: Changes) -> list[ObjectRef]:
        """Send the writes, and return the objects that need a new plan. Call it again with that plan."""
        self._take_new_plan(changes)
        writes = list(changes.writes)
        while writes:
            writes = self._try(writes)
        return list(self._outdated)

    def give_up(self, refs: Iterable[ObjectRef], problem: str) -> None:
        """Fail these objects."""
        for ref in refs:
            self._latest_rows[ref] = self._latest_rows[ref].failed(problem)

    def final_rows(self) -> list[Row]:
        """Return what has become of every object."""
        return [self._final_row(row) for row in self._latest_rows.values()]

    def _take_new_plan(self, changes: Changes) -> None:
        new_rows = {row.ref: row for row in changes.rows}
        self._latest_rows.update(new_rows)
        for ref, problem in self._outdated.items():
            if ref not in new_rows and problem:
                self.give_up([ref], problem)
            elif ref in new_rows and new_rows[ref].action is Action.UNCHANGED and ref in self._possibly_stored_rows:
                # A write that got no answer has been stored after all.
                self._stored_rows.setdefault(ref, self._possibly_stored_rows[ref])
        self._outdated = {}

    def _try(self, writes: list[Write]) -> list[Write]:
        """Send the writes once, and return those that are to be sent again."""
        time_left = max(self._deadline - time.monotonic(), 0)
        sent = send(self._host, writes, patience=min(self._host.request_timeout * SILENCE_SHARE, time_left))
        self._tries.update(write.ref for write in writes)
        results = list(zip(sent, self._read_back(sent)))
        states = {found.state for _sent, found in results}
        # The time limit is for a server that does not answer, so any sign of life starts it anew.
        if states - {ObjectState.UNTOUCHED, ObjectState.UNREADABLE}:
            self._deadline = time.monotonic() + self._host.request_timeout
        pause = self._pause_after(results)
        is_out_of_time = time.monotonic() + pause >= self._deadline
        again = []
        for result, found in results:
            self._note_possible_write(result, found)
            attempt = self._attempt(result, found, ObjectState.STORED in states, is_out_of_time)
            again += self._act_on(attempt, result, found)
        if any(result.broke_off for result in sent):
            # The module may have hung on the first write, which must not hold the others up again.
            again = again[1:] + again[:1]
        if again or self._outdated:
            time.sleep(pause)
        return again

    def _read_back(self, sent: list[Sent]) -> list[ReadBack]:
        """Return the state of every write's object. It is read only where the module's result leaves a doubt."""
        doubtful = [
            result.write
            for result in sent
            if result.may_be_stored_despite_error or (result.error and result.error.status in _CONFLICT_STATUSES)
        ]
        contended = [write.ref for write in doubtful if self._tries[write.ref] > 1]
        try:
            answers = self._host.query(read_back, doubtful, contended) if doubtful else []
        except PodspecError as error:
            answers = [ReadBack(ObjectState.UNREADABLE, problem=str(error))] * len(doubtful)
        by_ref = {write.ref: answer for write, answer in zip(doubtful, answers)}
        return [
            by_ref.get(result.write.ref, ReadBack(ObjectState.UNTOUCHED if result.error else ObjectState.STORED))
            for result in sent
        ]

    def _pause_after(self, results: list[tuple[Sent, ReadBack]]) -> float:
        """Return how long to wait before the next try. Losing to a status update calls for no pause."""
        delays = [
            result.error.retry_after
            for result, found in results
            if result.error and found.state is not ObjectState.STORED
            if result.error.is_transient or found.state is not ObjectState.STATUS_WRITTEN
        ]
        return pause_after(1 + max(self._retries_used.values(), default=0), max(delays)) if delays else 0

    def _note_possible_write(self, result: Sent, found: ReadBack) -> None:
        """Remember the way back for a patch that was stored, or that may have been."""
        write = result.write
        if result.may_be_stored_despite_error:
            self._possibly_stored_rows[write.ref] = self._latest_rows[write.ref]
            may_have_changed = found.state is not ObjectState.UNTOUCHED
        else:
            has_landed_late = found.state is ObjectState.STORED and write.ref in self._possibly_stored_rows
            may_have_changed = result.error is None or has_landed_late
        if may_have_changed and write.before:
            earlier = self.reverts.get(write.ref)
            after = {**write.after, "metadata": {**write.after["metadata"], "uid": write.before["metadata"]["uid"]}}
            self.reverts[write.ref] = RevertGoal(earlier.before if earlier else write.before, after)

    def _attempt(self, result: Sent, found: ReadBack, has_stored_some: bool, is_out_of_time: bool) -> Attempt:
        ref = result.write.ref
        return Attempt(
            status=result.error.status if result.error else None,
            state=found.state,
            may_have_been_stored=ref in self._possibly_stored_rows,
            is_deletion=result.write.verb is Verb.DELETE,
            is_json_patch=bool(result.write.json_patch),
            was_held_up=result.broke_off and has_stored_some,
            tries=self._tries[ref],
            retries_left=self._retries - self._retries_used[ref],
            is_out_of_time=is_out_of_time,
        )

    def _act_on(self, attempt: Attempt, result: Sent, found: ReadBack) -> list[Write]:
        """Carry out the decision about one write, and return the write if it is to be sent again."""
        ref, decision = result.write.ref, decide(attempt)
        if decision is Next.DONE or result.error is None:
            self._stored_rows.setdefault(ref, self._latest_rows[ref])
            if result.write.needs_second_write:
                self._outdated[ref] = ""
            return []
        if uses_a_retry(attempt):
            self._retries_used[ref] += 1
        if decision is Next.SEND_AGAIN:
            return [found.relocked or result.write]
        if decision is Next.PLAN_AGAIN:
            self._outdated[ref] = DELETED if attempt.status == 404 else NO_LONGER_SELECTED
            return []
        self.give_up([ref], _problem_text(result.error, found, attempt.tries))
        if decision is Next.REPORT_UNCONFIRMED:
            self._latest_rows[ref] = self._latest_rows[ref]._replace(action=Action.UNCONFIRMED)
        return []

    def _final_row(self, latest: Row) -> Row:
        stored = self._stored_rows.get(latest.ref)
        if not stored or not stored.action.is_write:
            return latest
        if not latest.problem:
            return stored
        second_write_failed = "it is written, but the task still owns the restored fields; run again to give them up"
        return stored._replace(problem=f"{second_write_failed}: {latest.problem}")


def _problem_text(error: ApiError, found: ReadBack, tries: int) -> str:
    """Return why a write has failed for good, with the fix."""
    if found.state is ObjectState.UNREADABLE:
        return f"{error}, and reading it back failed: {found.problem}"
    problem = f"{error} (tried {tries} times)" if tries > 1 else str(error)
    if found.state is ObjectState.EDITED and error.status != 404:
        return f"{problem}; someone keeps editing it, so allow more retries"
    if error.status == 403 and " cannot " in problem:
        return f"{problem}; grant that right"
    if error.is_transient:
        return f"{problem}; it is unchanged, so run again once the API server has recovered"
    return problem
