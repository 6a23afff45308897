"""Sends writes through kubernetes.core's modules, and reads from their results what became of each."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from itertools import groupby
from typing import Any, NamedTuple

from .._cluster.errors import ApiError
from .._objects.reference import ObjectRef
from .._plan.plan import Write
from .._redact import redacted_message, secrets_in
from .host import Host

DELETED = "it was deleted between the read and the write"
_STATUS_OF_PHRASE = {**{status.phrase: status.value for status in HTTPStatus}, "Unprocessable Entity": 422}
# A module gets the time for one silent request, and this much more to start and for each object.
_SECONDS_TO_START, _SECONDS_EACH = 5, 0.1


class Outcome(NamedTuple):
    write: Write
    error: ApiError | None = None
    may_be_stored: bool = False  # In spite of the error.
    broke_off: bool = False  # The module gave no result, so this write may never have been sent.


def send(host: Host, writes: Sequence[Write], patience: float) -> list[Outcome]:
    """`patience` is how long one request may go unanswered. The modules have no limit of their own."""
    outcomes: list[Outcome] = []
    for (is_json_patch, _is_deletion), group in groupby(
        writes, lambda each: (bool(each.json_patch), each.verb == "delete")
    ):
        batch = list(group)
        limit = patience + _SECONDS_TO_START + _SECONDS_EACH * len(batch)
        outcomes += [_json_patch(host, each, limit) for each in batch] if is_json_patch else _k8s(host, batch, limit)
    return outcomes


def _k8s(host: Host, writes: list[Write], limit: float) -> list[Outcome]:
    verbs = {write.verb for write in writes}
    options = {
        # Inside a List, the module takes a kind such as AccessList for an object and not for a list.
        "definition": {"kind": "List", "items": [write.body for write in writes]},
        "state": "absent" if "delete" in verbs else "present" if "create" in verbs else "patched",
        # With more than one type, the module falls back to a patch that deletes sidecars.
        "merge_type": ["merge"],
        "continue_on_error": True,
    }
    result = host.write("kubernetes.core.k8s", options, limit)
    # The module gives a list of one a different shape from a longer one.
    results = (result.get("result") or {}).get("results") if len(writes) > 1 else [result]
    if "result" not in result or len(results or ()) != len(writes):
        return [_broken_off(write, result) for write in writes]
    return [_outcome(write, each) for write, each in zip(writes, results or ())]


def _outcome(write: Write, result: dict[str, Any]) -> Outcome:
    if "error" in result:
        return _refused(write, _STATUS_OF_PHRASE.get(result["error"].get("reason"), 0), str(result["error"].get("msg")))
    if not result.get("method"):
        return Outcome(write, ApiError(404, DELETED))
    # An error does not name its object, but a success must. The module takes "it exists already" for one.
    if write.verb != "delete" and not ("metadata" in result["result"] and ObjectRef.of(result["result"]) == write.ref):
        return Outcome(write, ApiError(409, "someone else created it between the read and the write"))
    return Outcome(write)


def _json_patch(host: Host, write: Write, limit: float) -> Outcome:
    names = {"api_version": write.body["apiVersion"], "kind": write.ref.kind, "namespace": write.ref.namespace}
    options = {**names, "name": write.ref.name, "patch": list(write.json_patch)}
    result = host.write("kubernetes.core.k8s_json_patch", options, limit)
    if "result" in result:
        return Outcome(write)
    return _refused(write, result["status"] or 0, result["msg"]) if "status" in result else _broken_off(write, result)


def _refused(write: Write, status: int, message: str) -> Outcome:
    was_sent = "Failed to retrieve" not in message[:400]  # The modules read an object before they write it.
    error = ApiError(0, f"the write got no answer ({message.partition(': ')[2][:300]})")
    if status:
        body: Any = message.partition("object: ")[2]
        with suppress(ValueError, SyntaxError):  # Older clients put the body's bytes literal in the message.
            body = ast.literal_eval(body) if re.match("b['\"]", body) else body
        error = ApiError.from_body(status, body, secrets_in(write.body))
    return Outcome(write, error, may_be_stored=was_sent and not 400 <= status < 500)


def _broken_off(write: Write, result: dict[str, Any]) -> Outcome:
    last_words = str(result.get("module_stderr") or result.get("msg")).strip().rpartition("\n")[2][:300]
    problem = result["msg"] if result.get("timed_out") else f"kubernetes.core gave no result ({last_words})"
    return Outcome(write, ApiError(0, redacted_message(problem, secrets_in(write.body))), True, broke_off=True)
