"""Reads what the write task did with a plan, and decides between done, again and failed."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .._errors import abridged
from .._k8s.api import ApiError
from .report import row_name, table

_NOT_FOUND = "it was deleted between the read and the write"
# 404 and 409: the object moved under us. 500 is also the answer to creating a deleted object under its old lock.
_WORTH_A_RETRY = (404, 409, 429, 500, 503, 504)


def settle(
    plan: Mapping[str, Any], write: Mapping[str, Any], earlier: Mapping[str, Any], retries: int
) -> dict[str, Any]:
    """A task result. `earlier` is this function's last result, which counts only if it asked for a retry."""
    asked = earlier.get("retry") or []
    attempt = earlier["attempt"] + 1 if asked else 0
    rows = {row_name(row): row for row in (earlier["rows"] if asked else ())}
    errors = dict(earlier["errors"]) if asked else {}
    retry, diffs = [], []
    if "rows" in plan:
        planned = {row_name(row): row for row in plan["rows"]}
        errors.update({name: _NOT_FOUND for name in asked if name not in planned})
        rows.update(planned)
        pending = [name for name, row in planned.items() if row["action"] != "unchanged"]
        for name, diff, refusal in zip(pending, plan["diffs"], _refusals(write, len(pending))):
            if refusal is None:
                diffs.append(diff)
                continue
            rows[name] = {**rows[name], "action": "failed"}
            if refusal.status in _WORTH_A_RETRY and attempt < retries:
                retry.append(name)
            else:
                errors[name] = f"{refusal} (tried {attempt + 1} times)" if attempt else str(refusal)
    written = [name for name, row in rows.items() if row["action"] not in ("unchanged", "failed")]
    problems = [f"{name}: {problem}" for name, problem in errors.items()]
    if "rows" not in plan:
        problems.insert(0, _task_failure(plan))
    result = {
        "changed": bool(diffs),
        "diff": diffs,
        "attempt": attempt,
        "retry": retry,
        "errors": errors,
        "rows": list(rows.values()),
        "written": written,
        "table": table(list(rows.values())),
    }
    if problems and not retry:
        return {"changed": bool(diffs), "diff": diffs, "failed": True, "msg": _failure(problems, written, write)}
    return result


def _refusals(write: Mapping[str, Any], count: int) -> list[ApiError | None]:
    """One for each write. kubernetes.core.k8s gives a list of one a different shape from a longer one."""
    if write.get("skipped"):
        return [None] * count
    if "result" not in write:
        return [ApiError(0, _task_failure(write))] * count
    return [_refusal(result) for result in (write["result"].get("results") if count > 1 else [write])]


def _refusal(result: Mapping[str, Any]) -> ApiError | None:
    if "error" not in result:
        return None if result.get("method") else ApiError(404, _NOT_FOUND)
    message = str(result["error"].get("msg"))
    status = re.search(r'"code":\s*([0-9]{3})', message)
    if not status:
        return ApiError(429 if result["error"].get("reason") == "Too Many Requests" else 0, message[:500])
    body = message[message.index("{") :]
    with suppress(ValueError, SyntaxError):  # Older clients put the body's bytes literal in the message.
        body = ast.literal_eval(message[message.index("b'{") :])
    return ApiError.from_body(int(status[1]), body)


def _task_failure(result: Mapping[str, Any]) -> str:
    """Under `failed_when: false`, each core keeps a crash's details in another place."""
    details = (result.get(key) for key in ("msg", "module_stderr", "failed_when_suppressed_exception"))
    return " ".join(str(each)[-4000:] for each in details if each) or "the task gave no result"


def _failure(problems: list[str], written: list[str], write: Mapping[str, Any]) -> str:
    problem = "; ".join(problems[:5]).rstrip(".") + (f"; and {len(problems) - 5} more" if len(problems) > 5 else "")
    if not write.get("skipped") and "result" not in write:
        return f"{problem}. The write task broke off, so some objects may be written. Run again to finish."
    if not written:
        return f"{problem}. Nothing was written."
    return f"{problem}. These were written: {abridged(written, 1000)}. Run again to finish the rest."
