"""Asks the API server, with dry-run pods, whether a policy is in force.

A policy takes effect only a moment after it is stored.
"""

from __future__ import annotations

import time
from typing import Any

from .._cluster.api import Api
from .._cluster.errors import ApiError
from .._errors import PodspecError, Warn
from .._objects.kinds import dig
from .._schema.selectors import selector_matches
from .placement import PolicyPlacement
from .policy import POLICY, PROBE, revision

_INTERVAL = 0.2
# When no probe pod is admitted, we wait this many seconds, which is longer than the API server takes to load a policy.
_BLIND_WAIT = 2
# The probe pod is tried first without resources, because a LimitRange may refuse our amounts and supplies its own.
# It is then tried with resources, because a quota may insist on them.
_RESOURCES: tuple[dict[str, Any], ...] = ({}, {"limits": {"cpu": "1m", "memory": "1Mi"}})
# With this security context, the probe pod meets the strictest Pod Security Standard.
_RESTRICTED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}


def wait_for_policy(
    api: Api, name: str, placement: PolicyPlacement, in_force: bool, timeout: float, warn: Warn
) -> bool:
    """Wait until this revision of a policy acts on new pods or, without `in_force`, until it no longer does.

    Return whether that was confirmed. It cannot be confirmed if something else refuses the probe pod.
    """
    deadline = time.monotonic() + timeout
    while True:
        try:
            pod = _admit_probe_pod(api, name, placement)
        except ApiError as error:
            if f"policy '{name}'" not in str(error):
                warn(f"Could not confirm the change to {POLICY} {name}, because a dry-run pod was refused: {error}")
                time.sleep(_BLIND_WAIT)
                return False
            problem = f"it refuses pods: {error}"
        else:
            policy_answered = dig(pod, "metadata", "annotations", PROBE) == revision(placement)
            if policy_answered == in_force:
                if in_force:
                    _warn_of_overridden_selector(name, placement, pod, warn)
                return True
            problem = "check that the API server has the MutatingAdmissionPolicy feature gate and admission plugin on"
        if time.monotonic() > deadline:
            state = "is stored, but not in force" if in_force else "is deleted, but still in force"
            raise PodspecError(f"{POLICY} {name} {state} after {timeout:g} s; {problem}")
        time.sleep(_INTERVAL)


def matching_labels(selector: dict[str, Any]) -> dict[str, str]:
    """Return labels that a label selector matches. A selector that nothing can match is an error."""
    labels = dict(selector.get("matchLabels") or {})
    expressions = selector.get("matchExpressions") or []
    for expression in expressions:
        key = expression["key"]
        if expression["operator"] in ("In", "Exists") and key not in labels:
            labels[key] = _matching_value(key, expressions)
    if not selector_matches(selector, labels):
        raise PodspecError("admission_label_selector: its requirements contradict each other, so no pod can match")
    return labels


def _matching_value(key: str, expressions: list[dict[str, Any]]) -> str:
    """Return a value that meets all the expressions about a key, if there is such a value, and otherwise any value."""
    key_expressions = [expression for expression in expressions if expression["key"] == key]
    named_values = [value for expression in key_expressions for value in expression.get("values") or ()]
    for value in named_values:
        if selector_matches({"matchExpressions": key_expressions}, {key: value}):
            return value
    number = 0
    while f"probe-{number}" in named_values:
        number += 1
    return f"probe-{number}"


def _admit_probe_pod(api: Api, name: str, placement: PolicyPlacement) -> dict[str, Any]:
    """Return a dry-run pod as the API server admits it, from the first of the policy's namespaces that accepts one."""
    metadata = {
        "generateName": "podspec-probe-",
        "labels": matching_labels(placement.label_selector),
        "annotations": {PROBE: name},
    }
    refusals = []
    for namespace in placement.namespaces:
        for resources in _RESOURCES:
            container = {"name": "probe", "image": "probe:1", "resources": resources, "securityContext": _RESTRICTED}
            pod = {"metadata": {**metadata, "namespace": namespace}, "spec": {"containers": [container]}}
            try:
                return api.dry_run({"apiVersion": "v1", "kind": "Pod", **pod}, create=True)
            except ApiError as error:
                refusals.append(error)
    # A missing namespace, or a quota's complaint about the pod without resources, says least about the real cause.
    raise min(refusals, key=lambda refusal: (refusal.status == 404, "must specify" in str(refusal)))


def _warn_of_overridden_selector(name: str, placement: PolicyPlacement, pod: dict[str, Any], warn: Warn) -> None:
    """Warn of each node selector entry that the probe pod did not get from this policy."""
    for key, value in placement.node_selector.items():
        actual = dig(pod, "spec", "nodeSelector", key)
        if actual != value:
            warn(f"{POLICY} {name} wants {key}={value}, but another policy or a webhook gives new pods {key}={actual}")
