"""Compiles a placement into a MutatingAdmissionPolicy and its binding."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from .._pod.schema import POD_SPEC
from .placement import Placement

GROUP = "admissionregistration.k8s.io"
POLICY, BINDING = "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"
MANAGED_BY = {"app.kubernetes.io/managed-by": "podspec.core"}
# On the policy: its placement as JSON, for people and for diffs.
PLACEMENT = "podspec.core/placement"
# On a dry-run pod: a policy's name, which that policy answers with its revision.
PROBE = "podspec.core/probe"

TOLERATIONS = POD_SPEC.fields["tolerations"]
# The API server gives these to a pod that lacks them, before any policy sees it. They are not the pod's own.
SERVER_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
    for name in ("not-ready", "unreachable")
]

# A selector would strand a pod that is tied to one node.
_IS_FREE = (
    'object.spec.?nodeName.orValue("") == "" && '
    '!object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == "DaemonSet")'
)


def compile_policy(name: str, placement: Placement, api_version: str) -> list[dict[str, Any]]:
    """The policy, then its binding. The policy holds the scope, so that one write changes scope and settings."""
    names = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": placement.namespaces}
    expressions = [
        *(_selector_default(key, value) for key, value in placement.node_selector.items()),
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


def revision(placement: Placement) -> str:
    return hashlib.sha256(_as_json(placement).encode()).hexdigest()[:16]


def _as_json(placement: Placement) -> str:
    return json.dumps(placement._asdict(), sort_keys=True)


def _selector_default(key: str, value: str) -> str:
    entry = _patch("add", _pointer("spec", "nodeSelector", key), _literal(value))
    whole = _patch("add", _pointer("spec", "nodeSelector"), _literal({key: value}))
    return (
        f"!({_IS_FREE}) || object.spec.?nodeSelector[?{_literal(key)}].hasValue() ? [] : "
        f"has(object.spec.nodeSelector) ? [{entry}] : [{whole}]"
    )


def _toleration_default(toleration: dict[str, Any]) -> str:
    identity = TOLERATIONS.identity(toleration)
    is_same = " && ".join(
        f't.?{key}.orValue("") '
        + (f"in {_literal(['', value])}" if value and value == default else f"== {_literal(value or '')}")
        for (key, default), value in zip(TOLERATIONS.keys.items(), identity)
    )
    fields = ", ".join(f"{key}: {_literal(value)}" for key, value in sorted(toleration.items()))
    entry = f"Object.spec.tolerations{{{fields}}}"
    if_held = "[]"
    if servers := next((each for each in SERVER_TOLERATIONS if TOLERATIONS.identity(each) == identity), None):
        is_servers = f"{is_same} && t.?tolerationSeconds.orValue(0) == {servers['tolerationSeconds']}"
        replacement = _patch("replace", '"/spec/tolerations/" + string(i)', entry)
        if_held = f"object.spec.tolerations.transformList(i, t, {is_servers}, {replacement})"
    return (
        f"!has(object.spec.tolerations) ? [{_patch('add', _pointer('spec', 'tolerations'), f'[{entry}]')}] : "
        f"object.spec.tolerations.exists(t, {is_same}) ? {if_held} : "
        f"[{_patch('add', _pointer('spec', 'tolerations', '-'), entry)}]"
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
