"""Compiles a placement into a MutatingAdmissionPolicy and its binding."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from .placement import TOLERATIONS, PolicyPlacement

GROUP = "admissionregistration.k8s.io"
POLICY, BINDING = "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"
MANAGED_BY = {"app.kubernetes.io/managed-by": "podspec.core"}
# On the policy: its placement as JSON, for people and for diffs.
PLACEMENT = "podspec.core/placement"
# On a dry-run pod: a policy's name, which that policy answers with its revision.
PROBE = "podspec.core/probe"

# Before any policy runs, the API server has a pod tolerate these for a while, unless the pod speaks of them itself.
_SERVER_TAINTS = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
_SERVER_SECONDS = 300

# A selector would strand a pod that is tied to one node.
_IS_FREE = (
    'object.spec.?nodeName.orValue("") == "" && '
    '!object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == "DaemonSet")'
)


def compile_policy(name: str, placement: PolicyPlacement, api_version: str) -> list[dict[str, Any]]:
    """The policy, then its binding. The policy holds the scope, so that one write changes scope and settings."""
    names = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": placement.namespaces}
    expressions = [
        *(_selector_default(key, value) for key, value in placement.node_selector.items()),
        *(_server_toleration_removal(key) for key in _SERVER_TAINTS if _speaks_of(placement.tolerations, key)),
        *map(_toleration_default, placement.tolerations),
        _probe_answer(name, revision(placement)),
    ]
    policy = {
        "matchConstraints": {
            "resourceRules": [
                {
                    "apiGroups": [""],
                    "apiVersions": ["v1"],
                    "operations": ["CREATE"],
                    "resources": ["pods"],
                    "scope": "*",
                }
            ],
            "namespaceSelector": {"matchExpressions": [names]},
            "matchPolicy": "Equivalent",
            "objectSelector": placement.label_selector,
        },
        "failurePolicy": "Fail",
        "reinvocationPolicy": "Never",
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": each}} for each in expressions],
    }
    metadata = {"name": name, "labels": MANAGED_BY}
    annotated = {**metadata, "annotations": {PLACEMENT: _as_json(placement)}}
    return [
        {"apiVersion": api_version, "kind": POLICY, "metadata": annotated, "spec": policy},
        {"apiVersion": api_version, "kind": BINDING, "metadata": metadata, "spec": {"policyName": name}},
    ]


def revision(placement: PolicyPlacement) -> str:
    return hashlib.sha256(_as_json(placement).encode()).hexdigest()[:16]


def _as_json(placement: PolicyPlacement) -> str:
    return json.dumps(placement._asdict(), sort_keys=True)


def _selector_default(key: str, value: str) -> str:
    entry = _patch("add", _pointer("spec", "nodeSelector", key), _literal(value))
    whole = _patch("add", _pointer("spec", "nodeSelector"), _literal({key: value}))
    return (
        f"!({_IS_FREE}) || object.spec.?nodeSelector[?{_literal(key)}].hasValue() ? [] : "
        f"has(object.spec.nodeSelector) ? [{entry}] : [{whole}]"
    )


def _speaks_of(tolerations: list[dict[str, Any]], key: str) -> bool:
    return any(each.get("key", "") in ("", key) and each.get("effect", "") in ("", "NoExecute") for each in tolerations)


def _server_toleration_removal(key: str) -> str:
    """It is not the pod's own, and standing first it would have the pod evicted in spite of ours."""
    speaks = f't.?key.orValue("") in {_literal(["", key])} && t.?effect.orValue("") in ["", "NoExecute"]'
    is_servers = (
        f't.?key.orValue("") == {_literal(key)} && t.?operator.orValue("") == "Exists" && '
        f"t.?tolerationSeconds.orValue(0) == {_SERVER_SECONDS}"
    )
    removal = 'JSONPatch{op: "remove", path: "/spec/tolerations/" + string(i)}'
    return (
        f"object.spec.?tolerations.orValue([]).exists_one(t, {speaks}) ? "
        f"object.spec.tolerations.transformList(i, t, {is_servers}, {removal}) : []"
    )


def _toleration_default(toleration: dict[str, Any]) -> str:
    identity = TOLERATIONS.identity(toleration)
    is_same = " && ".join(
        f't.?{key}.orValue("") '
        + (f"in {_literal(['', value])}" if value and value == default else f"== {_literal(value or '')}")
        for (key, default), value in zip(TOLERATIONS.keys.items(), identity)
    )
    fields = ", ".join(f"{key}: {_literal(value)}" for key, value in sorted(toleration.items()))
    append = _patch("add", _pointer("spec", "tolerations", "-"), f"Object.spec.tolerations{{{fields}}}")
    # The API server drops the connection on a patch whose value is a list of objects, so the list starts empty.
    start = _patch("add", _pointer("spec", "tolerations"), "[]")
    return (
        f"!has(object.spec.tolerations) ? [{start}, {append}] : "
        f"object.spec.tolerations.exists(t, {is_same}) ? [] : [{append}]"
    )


def _probe_answer(name: str, answer: str) -> str:
    """A pod that already conforms cannot show which revision is in force, and neither can a removed entry."""
    patch = _patch("replace", _pointer("metadata", "annotations", PROBE), _literal(answer))
    return f'object.metadata.?annotations[?{_literal(PROBE)}].orValue("") == {_literal(name)} ? [{patch}] : []'


def _patch(operation: str, path: str, value: str) -> str:
    return f"JSONPatch{{op: {_literal(operation)}, path: {path}, value: {value}}}"


def _pointer(*keys: str) -> str:
    return _literal("".join(f"/{key.replace('~', '~0').replace('/', '~1')}" for key in keys))


def _literal(value: Any) -> str:
    """JSON is CEL, except for escaped surrogate pairs."""
    return json.dumps(value, ensure_ascii=False)
