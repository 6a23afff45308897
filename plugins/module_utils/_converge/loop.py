"""The loop of every role that writes objects: plan, write, and plan again where a write did not get through."""

from __future__ import annotations

from itertools import count
from typing import Any

from .._errors import PodspecError
from .._report.report import Report
from .._report.rows import WRITTEN, Row
from .plan import Host, Planner
from .writes import DELETED, send

# 404 and 409: the object has changed since the read. 500 is also the answer to creating a deleted object anew.
_WORTH_A_RETRY = (404, 409, 429, 500, 503, 504)


def converge(host: Host, planner: Planner, request: Any, retries: int) -> Report:
    plan = host.read(planner, request, None)
    if any(row.problem for row in plan.rows):
        return Report([_not_started(row) for row in plan.rows], host.check_mode)
    rows = {row.ref: row for row in plan.rows}
    for tries in count(1):
        again = []
        for write, error in send(host, plan.writes) if plan.writes and not host.check_mode else ():
            if error:
                mend = "; grant that right" if error.status == 403 and " cannot " in str(error) else ""
                rows[write.ref] = rows[write.ref].failed(f"{error}{f' (tried {tries} times)' * (tries > 1)}{mend}")
                again += [write.ref] * (error.status in _WORTH_A_RETRY and tries <= retries)
        if not again:
            break
        try:
            plan = host.read(planner, request, again)
        except PodspecError as error:
            return Report(list(rows.values()), error=str(error))
        rows.update({ref: rows[ref].failed(DELETED) for ref in again})
        rows.update({row.ref: row for row in plan.rows})
    return Report(list(rows.values()), host.check_mode)


def _not_started(row: Row) -> Row:
    return row._replace(action="not_started") if row.action in WRITTEN else row
