"""Compiles a placement into a MutatingAdmissionPolicy and its binding."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from .placement import TOLERATIONS, PolicyPlacement

GROUP = "admissionregistration.k8s.io"
POLICY, BINDING = "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"
MANAGED_BY = {"app.kubernetes.io/managed-by": "podspec.core"}
# This annotation on a policy holds its placement as JSON, for people to read and for diffs.
PLACEMENT = "podspec.core/placement"
# A dry-run pod carries a policy's name in this annotation, and that policy replaces the name with its revision.
PROBE = "podspec.core/probe"

# Before any policy runs, the API server gives each pod a time-limited toleration of these taints, unless the pod
# already has a toleration for them.
_SERVER_TAINTS = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
_SERVER_SECONDS = 300

# A pod that is tied to one node gets no node selector, because the selector could rule out that node.
_MAY_RUN_ON_ANY_NODE = (
    'object.spec.?nodeName.orValue("") == "" && '
    '!object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == "DaemonSet")'
)


def compile_policy(name: str, placement: PolicyPlacement, api_version: str) -> list[dict[str, Any]]:
    """Return the policy and then its binding.

    The scope is in the policy and not in the binding, so that one write changes the scope and the settings together.
    """
    namespace_requirement = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": placement.namespaces}
    expressions = [
        *(_selector_default(key, value) for key, value in placement.node_selector.items()),
        *(_server_toleration_removal(key) for key in _SERVER_TAINTS if _has_toleration_for(placement.tolerations, key)),
        *map(_toleration_default, placement.tolerations),
        _probe_answer(name, revision(placement)),
    ]
    policy_spec = {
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
            "namespaceSelector": {"matchExpressions": [namespace_requirement]},
            "matchPolicy": "Equivalent",
            "objectSelector": placement.label_selector,
        },
        "failurePolicy": "Fail",
        "reinvocationPolicy": "Never",
        "mutations": [
            {"patchType": "JSONPatch", "jsonPatch": {"expression": expression}} for expression in expressions
        ],
    }
    metadata = {"name": name, "labels": MANAGED_BY}
    annotated = {**metadata, "annotations": {PLACEMENT: _as_json(placement)}}
    return [
        {"apiVersion": api_version, "kind": POLICY, "metadata": annotated, "spec": policy_spec},
        {"apiVersion": api_version, "kind": BINDING, "metadata": metadata, "spec": {"policyName": name}},
    ]


def revision(placement: PolicyPlacement) -> str:
    """Return a short hash that changes whenever the placement does."""
    return hashlib.sha256(_as_json(placement).encode()).hexdigest()[:16]


def _as_json(placement: PolicyPlacement) -> str:
    return json.dumps(placement._asdict(), sort_keys=True)


def _selector_default(key: str, value: str) -> str:
    """Return the CEL expression that adds one node selector entry, unless the pod already has the key."""
    add_entry = _patch("add", _pointer("spec", "nodeSelector", key), _literal(value))
    add_selector = _patch("add", _pointer("spec", "nodeSelector"), _literal({key: value}))
    return (
        f"!({_MAY_RUN_ON_ANY_NODE}) || object.spec.?nodeSelector[?{_literal(key)}].hasValue() ? [] : "
        f"has(object.spec.nodeSelector) ? [{add_entry}] : [{add_selector}]"
    )


def _has_toleration_for(tolerations: list[dict[str, Any]], key: str) -> bool:
    """Return whether one of the tolerations is about the NoExecute taint with this key."""
    return any(
        toleration.get("key", "") in ("", key) and toleration.get("effect", "") in ("", "NoExecute")
        for toleration in tolerations
    )


def _server_toleration_removal(key: str) -> str:
    """Return the CEL expression that removes the API server's default toleration of a taint.

    That toleration would come before the policy's in the list, so its time limit would get the pod evicted.
    """
    is_for_taint = f't.?key.orValue("") in {_literal(["", key])} && t.?effect.orValue("") in ["", "NoExecute"]'
    is_server_default = (
        f't.?key.orValue("") == {_literal(key)} && t.?operator.orValue("") == "Exists" && '
        f"t.?tolerationSeconds.orValue(0) == {_SERVER_SECONDS}"
    )
    removal = 'JSONPatch{op: "remove", path: "/spec/tolerations/" + string(i)}'
    return (
        f"object.spec.?tolerations.orValue([]).exists_one(t, {is_for_taint}) ? "
        f"object.spec.tolerations.transformList(i, t, {is_server_default}, {removal}) : []"
    )


def _toleration_default(toleration: dict[str, Any]) -> str:
    """Return the CEL expression that adds a toleration, unless the pod already has the same one."""
    comparisons = []
    for (field, default), value in zip(TOLERATIONS.keys.items(), TOLERATIONS.identity(toleration)):
        pod_value = f't.?{field}.orValue("")'
        if value and value == default:
            # The pod may spell the default out, or leave the field empty.
            comparisons.append(f"{pod_value} in {_literal(['', value])}")
        else:
            comparisons.append(f"{pod_value} == {_literal(value or '')}")
    is_same = " && ".join(comparisons)
    fields = ", ".join(f"{key}: {_literal(value)}" for key, value in sorted(toleration.items()))
    append = _patch("add", _pointer("spec", "tolerations", "-"), f"Object.spec.tolerations{{{fields}}}")
    # The API server drops the connection on a patch whose value is a list of objects, so the list starts empty.
    start = _patch("add", _pointer("spec", "tolerations"), "[]")
    return (
        f"!has(object.spec.tolerations) ? [{start}, {append}] : "
        f"object.spec.tolerations.exists(t, {is_same}) ? [] : [{append}]"
    )


def _probe_answer(name: str, answer: str) -> str:
    """Return the CEL expression that answers a probe pod's annotation with the policy's revision.

    The pod's settings alone could not show which revision is in force, for example after a setting is removed.
    """
    patch = _patch("replace", _pointer("metadata", "annotations", PROBE), _literal(answer))
    return f'object.metadata.?annotations[?{_literal(PROBE)}].orValue("") == {_literal(name)} ? [{patch}] : []'


def _patch(operation: str, path: str, value: str) -> str:
    """Return a CEL JSONPatch. `path` and `value` are CEL already."""
    return f"JSONPatch{{op: {_literal(operation)}, path: {path}, value: {value}}}"


def _pointer(*keys: str) -> str:
    """Return the JSON pointer to a field, as a CEL string."""
    escaped_keys = [key.replace("~", "~0").replace("/", "~1") for key in keys]
    return _literal("/" + "/".join(escaped_keys))


def _literal(value: Any) -> str:
    """Return a value as a CEL literal. JSON is valid CEL, as long as it has no escaped surrogate pairs."""
    return json.dumps(value, ensure_ascii=False)
