"""Asks the API server, with dry-run pods, whether a policy is in force. A stored policy takes a moment to be."""

from __future__ import annotations

import time
from itertools import count
from typing import Any

from .._cluster.api import Api
from .._cluster.errors import ApiError
from .._errors import PodspecError, Warn
from .._objects.kinds import dig
from .._schema.selectors import selector_matches
from .placement import PolicyPlacement
from .policy import POLICY, PROBE, revision

_INTERVAL = 0.2
# With nothing to ask, wait for longer than the API server takes to load its policies again.
_BLIND_WAIT = 2
# A quota may insist on amounts, and a LimitRange may refuse ours but supplies its own.
_RESOURCES: tuple[dict[str, Any], ...] = ({}, {"limits": {"cpu": "1m", "memory": "1Mi"}})
_RESTRICTED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}


def wait_for_policy(
    api: Api, name: str, placement: PolicyPlacement, in_force: bool, timeout: float, warn: Warn
) -> bool:
    """Waits until this revision acts on new pods or, without `in_force`, no longer does. False if that is unknown."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            pod = _admitted(api, name, placement)
        except ApiError as error:
            if f"policy '{name}'" not in str(error):
                warn(f"Could not confirm the change to {POLICY} {name}, because a dry-run pod was refused: {error}")
                time.sleep(_BLIND_WAIT)
                return False
            problem = f"it refuses pods: {error}"
        else:
            if (dig(pod, "metadata", "annotations", PROBE) == revision(placement)) == in_force:
                if in_force:
                    _warn_of_rivals(name, placement, pod, warn)
                return True
            problem = "check that the API server has the MutatingAdmissionPolicy feature gate and admission plugin on"
        if time.monotonic() > deadline:
            state = "is stored, but not in force" if in_force else "is deleted, but still in force"
            raise PodspecError(f"{POLICY} {name} {state} after {timeout:g} s; {problem}")
        time.sleep(_INTERVAL)


def matching_labels(selector: dict[str, Any]) -> dict[str, str]:
    """Labels that the selector selects."""
    labels = dict(selector.get("matchLabels") or {})
    expressions = selector.get("matchExpressions") or []
    for key in dict.fromkeys(each["key"] for each in expressions if each["operator"] in ("In", "Exists")):
        own = [each for each in expressions if each["key"] == key]
        named = [value for each in own for value in each.get("values") or ()]
        unnamed = next(value for number in count() if (value := f"probe-{number}") not in named)
        fitting = (value for value in (*named, unnamed) if selector_matches({"matchExpressions": own}, {key: value}))
        labels.setdefault(key, next(fitting, unnamed))
    if not selector_matches(selector, labels):
        raise PodspecError("admission_label_selector: its requirements contradict each other, so no pod can match")
    return labels


def _admitted(api: Api, name: str, placement: PolicyPlacement) -> dict[str, Any]:
    """One namespace speaks for all, since they share the policy."""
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
    raise min(refusals, key=lambda refusal: (refusal.status == 404, "must specify" in str(refusal)))


def _warn_of_rivals(name: str, placement: PolicyPlacement, pod: dict[str, Any], warn: Warn) -> None:
    for key, value in placement.node_selector.items():
        if (given := dig(pod, "spec", "nodeSelector", key)) != value:
            warn(f"{POLICY} {name} wants {key}={value}, but another policy or a webhook gives new pods {key}={given}")
