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
from .._plan.write import Verb, Write
from .._redact import redacted_message, secrets_in
from .host import Host

DELETED = "it was deleted between the read and the write"
# Python 3.13 has another phrase for 422 than the API server.
_STATUS_OF_PHRASE = {**{status.phrase: status.value for status in HTTPStatus}, "Unprocessable Entity": 422}
# The module quotes the response's body at the end of its message. Older clients give it as a bytes literal.
_RESPONSE_BODY = re.compile(r"""(?P<literal>b['"])?\{.*""", re.DOTALL)
# A module gets the time for one silent request, and this much more to start and for each object.
_SECONDS_TO_START = 5
_SECONDS_FOR_AN_OBJECT = 0.1


class Sent(NamedTuple):
    """What the module said about one write."""

    write: Write
    error: ApiError | None = None
    # The module gave no result at all, so it may not have got as far as this write.
    broke_off: bool = False

    @property
    def may_be_stored_despite_error(self) -> bool:
        """Whether the write may have been stored. Only a refusal with a 4xx status rules that out."""
        return self.error is not None and not 400 <= self.error.status < 500


def send(host: Host, writes: Sequence[Write], patience: float) -> list[Sent]:
    """Send the writes in order. `patience` is how long one request may go unanswered."""
    results: list[Sent] = []
    for (is_json_patch, _is_deletion), similar in groupby(writes, _module_and_state):
        group = list(similar)
        time_limit = patience + _SECONDS_TO_START + _SECONDS_FOR_AN_OBJECT * len(group)
        if is_json_patch:
            results += [_send_json_patch(host, write, time_limit) for write in group]
        else:
            results += _send_list(host, group, time_limit)
    return results


def _module_and_state(write: Write) -> tuple[bool, bool]:
    return bool(write.json_patch), write.verb is Verb.DELETE


def _send_list(host: Host, writes: list[Write], time_limit: float) -> list[Sent]:
    verbs = {write.verb for write in writes}
    options = {
        # Inside a List, the module takes a kind such as AccessList for an object and not for a list.
        "definition": {"kind": "List", "items": [write.body for write in writes]},
        "state": "absent" if Verb.DELETE in verbs else "present" if Verb.CREATE in verbs else "patched",
        # With more than one type, the module falls back to a patch that deletes sidecars.
        "merge_type": ["merge"],
        "continue_on_error": True,
    }
    result = host.write("kubernetes.core.k8s", options, time_limit)
    # The module gives a list of one a different shape from a longer one.
    results = ((result.get("result") or {}).get("results") or []) if len(writes) > 1 else [result]
    if "result" not in result or len(results) != len(writes):
        return [_broken_off(write, result) for write in writes]
    return [_from_result(write, own_result) for write, own_result in zip(writes, results)]


def _from_result(write: Write, result: dict[str, Any]) -> Sent:
    if "error" in result:
        return _refused(write, _STATUS_OF_PHRASE.get(result["error"].get("reason"), 0), str(result["error"].get("msg")))
    if not result.get("method"):
        return Sent(write, ApiError(404, DELETED))
    # The module reports a creation that met an existing object as a success, but then returns no object.
    returned = result["result"]
    if write.verb is not Verb.DELETE and not ("metadata" in returned and ObjectRef.of(returned) == write.ref):
        return Sent(write, ApiError(409, "someone else created it between the read and the write"))
    return Sent(write)


def _send_json_patch(host: Host, write: Write, time_limit: float) -> Sent:
    names = {"api_version": write.body["apiVersion"], "kind": write.ref.kind, "namespace": write.ref.namespace}
    options = {**names, "name": write.ref.name, "patch": list(write.json_patch)}
    result = host.write("kubernetes.core.k8s_json_patch", options, time_limit)
    if "result" in result:
        return Sent(write)
    return _refused(write, result["status"] or 0, result["msg"]) if "status" in result else _broken_off(write, result)


def _refused(write: Write, status: int, message: str) -> Sent:
    secrets = secrets_in(write.body)
    if not status:
        return Sent(write, ApiError(0, redacted_message(f"the write got no answer ({message[:300]})", secrets)))
    body: Any = None
    if match := _RESPONSE_BODY.search(message):
        with suppress(ValueError, SyntaxError):
            body = ast.literal_eval(match[0]) if match["literal"] else match[0]
    return Sent(write, ApiError.from_body(status, body, secrets))


def _broken_off(write: Write, result: dict[str, Any]) -> Sent:
    last_line = str(result.get("module_stderr") or result.get("msg")).strip().rpartition("\n")[2][:300]
    problem = result["msg"] if result.get("timed_out") else f"kubernetes.core gave no result ({last_line})"
    return Sent(write, ApiError(0, redacted_message(problem, secrets_in(write.body))), broke_off=True)
