"""Sends writes through kubernetes.core's modules, and reads from their results what became of each."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from itertools import groupby
from typing import Any, NamedTuple

from .._cluster.errors import ApiError
from .._objects.kinds import dig, is_workload
from .._objects.reference import ObjectRef
from .._plan.write import Verb, Write
from .._redact import redacted_message, secrets_in
from .host import Host
from .module_failure import failure_reason

DELETED = "it was deleted between the read and the write"
# Python 3.13 has another phrase for 422 than the API server.
_STATUS_OF_PHRASE = {**{status.phrase: status.value for status in HTTPStatus}, "Unprocessable Entity": 422}
# The module quotes the response's body at the end of its message. Older clients give it as a bytes literal.
_RESPONSE_BODY = re.compile(r"""(?P<literal>b['"])?\{.*""", re.DOTALL)
# A module gets the time for one silent request, and this much more to start and for each object.
_SECONDS_TO_START = 5
_SECONDS_FOR_AN_OBJECT = 0.1
# The module reads each object before it writes it.
_REQUESTS_FOR_A_WRITE = 2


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


class _Route(NamedTuple):
    """What neighbouring writes must have in common to be sent together."""

    is_json_patch: bool
    is_deletion: bool


def send(host: Host, writes: Sequence[Write], patience: float) -> list[Sent]:
    """Send the writes, and return what became of each. `patience` is how long one request may go unanswered."""
    results = _send_once(host, writes, patience)
    # A token may have rotated while the module ran. A new run of the module reads the token again.
    unauthorized = [index for index, sent in enumerate(results) if sent.error and sent.error.status == 401]
    for index, sent in zip(unauthorized, _send_once(host, [writes[index] for index in unauthorized], patience)):
        results[index] = sent
    return results


def _send_once(host: Host, writes: Sequence[Write], patience: float) -> list[Sent]:
    results: list[Sent] = []
    for route, neighbours in groupby(writes, _route_of):
        group = list(neighbours)
        time_limit = patience + _SECONDS_TO_START + _SECONDS_FOR_AN_OBJECT * len(group)
        if route.is_json_patch:
            results += [_send_json_patch(host, write, time_limit) for write in group]
            continue
        for shares in _in_stages(host, group):
            results += _send_lists(host, shares, time_limit)
    return results


def _route_of(write: Write) -> _Route:
    return _Route(bool(write.json_patch), write.verb is Verb.DELETE)


def _in_stages(host: Host, writes: list[Write]) -> list[list[list[Write]]]:
    """Return stages that follow one another. Each is a list of shares, for runs of the module at the same time.

    Only neighbouring patches to workloads are shared out, since nothing depends on their order. Any other object, such
    as a ConfigMap or a Namespace, is written after all that comes before it and before all that follows.
    """
    stages: list[list[list[Write]]] = []
    for is_independent, neighbours in groupby(writes, _is_workload_patch):
        group = list(neighbours)
        runs = host.runs_worth_starting(_REQUESTS_FOR_A_WRITE * len(group)) if is_independent else 1
        if runs > 1:
            size = math.ceil(len(group) / runs)
            stages.append([group[start : start + size] for start in range(0, len(group), size)])
        elif stages and len(stages[-1]) == 1:
            stages[-1][0] += group
        else:
            stages.append([group])
    return stages


def _is_workload_patch(write: Write) -> bool:
    return write.verb is Verb.PATCH and is_workload(write.body)


def _send_lists(host: Host, shares: list[list[Write]], time_limit: float) -> list[Sent]:
    runs = list(map(_k8s_options, shares))
    if len(runs) == 1:
        module_results = [host.write("kubernetes.core.k8s", runs[0], time_limit)]
    else:
        # Modules that start together compete for the processor.
        module_results = host.write_at_once("kubernetes.core.k8s", runs, time_limit + _SECONDS_TO_START)
    return [sent for share, result in zip(shares, module_results) for sent in _from_list_result(share, result)]


def _k8s_options(writes: list[Write]) -> dict[str, Any]:
    verbs = {write.verb for write in writes}
    state = "present" if Verb.CREATE in verbs else "patched"
    return {
        # Inside a List, the module takes a kind such as AccessList for an object and not for a list.
        "definition": {"kind": "List", "items": [write.body for write in writes]},
        "state": "absent" if Verb.DELETE in verbs else state,
        # With more than one type, the module falls back to a patch that deletes sidecars.
        "merge_type": ["merge"],
        "continue_on_error": True,
    }


def _from_list_result(writes: list[Write], result: dict[str, Any]) -> list[Sent]:
    # The module gives a list of one a different shape from a longer one.
    own_results = [result] if len(writes) == 1 else dig(result, "result", "results") or []
    if "result" not in result or len(own_results) != len(writes):
        return [_broken_off(write, result) for write in writes]
    return [_from_result(write, own_result) for write, own_result in zip(writes, own_results)]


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
    match = _RESPONSE_BODY.search(message)
    if match:
        with suppress(ValueError, SyntaxError):
            body = ast.literal_eval(match[0]) if match["literal"] else match[0]
    return Sent(write, ApiError.from_body(status, body, secrets))


def _broken_off(write: Write, result: dict[str, Any]) -> Sent:
    reason = failure_reason(result, secrets_in(write.body)).rpartition("\n")[2][:300]
    problem = reason if result.get("timed_out") else f"kubernetes.core gave no result ({reason})"
    return Sent(write, ApiError(0, problem), broke_off=True)
