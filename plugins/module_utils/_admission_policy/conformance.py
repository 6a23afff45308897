"""Finds the pods that are not placed as a policy says, because they are older than the policy or override it."""

from __future__ import annotations

from typing import Any

from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._errors import Warn
from .._objects.kinds import dig
from .._schema.selectors import selector_matches
from .placement import PolicyPlacement


def nonconforming_pods(reader: ClusterReader, placement: PolicyPlacement, warn: Warn) -> list[dict[str, Any]]:
    """Return a row for each pod in the policy's scope that lacks or overrides the policy's settings."""
    rows: list[dict[str, Any]] = []
    as_rows = View(lambda pod: _row(pod, placement))
    for namespace in placement.namespaces:
        listed = reader.list_objects("Pod", namespace, as_rows)
        if listed is None:
            warn(f"Pods in namespace {namespace} that do not conform are not listed: it is forbidden to list them")
        rows += listed or []
    return rows


def _row(pod: dict[str, Any], placement: PolicyPlacement) -> dict[str, Any] | None:
    """Return the row that says how a pod differs from the policy, or None if it conforms or is out of scope."""
    metadata, spec = pod["metadata"], pod["spec"]
    is_selected = selector_matches(placement.label_selector, metadata.get("labels") or {})
    if metadata.get("deletionTimestamp") or not is_selected:
        return None
    pod_selector = spec.get("nodeSelector") or {}
    policy_selector = {} if _is_tied_to_a_node(metadata) else placement.node_selector

    lacks = []
    if any(key not in pod_selector for key in policy_selector):
        lacks.append("node_selector")
    if not all(_is_covered(toleration, spec.get("tolerations") or []) for toleration in placement.tolerations):
        lacks.append("tolerations")
    overrides = [key for key, value in policy_selector.items() if key in pod_selector and pod_selector[key] != value]

    reasons = [
        f"its own node selector overrides {key}={policy_selector[key]} with {pod_selector[key]}" for key in overrides
    ]
    if lacks:
        reasons.append(f"it gets the {' and '.join(lacks)} only when it is next created")
    if not reasons:
        return None
    return {
        "namespace": metadata["namespace"],
        "name": metadata["name"],
        "node": spec.get("nodeName"),
        "lacks": lacks,
        "overrides": overrides,
        "reason": "; ".join(reasons),
    }


def _is_covered(policy_toleration: dict[str, Any], pod_tolerations: list[dict[str, Any]]) -> bool:
    return any(_covers(pod_toleration, policy_toleration) for pod_toleration in pod_tolerations)


def _covers(pod_toleration: dict[str, Any], policy_toleration: dict[str, Any]) -> bool:
    """Return whether the pod's toleration tolerates every taint that the policy's does."""
    for field in ("key", "effect"):
        # An empty key or effect matches every taint.
        if pod_toleration.get(field) and pod_toleration[field] != policy_toleration.get(field):
            return False
    if pod_toleration.get("operator") == "Exists":
        return True
    same_operator = (pod_toleration.get("operator") or "Equal") == (policy_toleration.get("operator") or "Equal")
    same_value = (pod_toleration.get("value") or "") == (policy_toleration.get("value") or "")
    return same_operator and same_value


def _is_tied_to_a_node(metadata: dict[str, Any]) -> bool:
    """Return whether a pod belongs to a DaemonSet or was created with a nodeName. Such a pod gets no node selector."""
    if any(owner["kind"] == "DaemonSet" for owner in metadata.get("ownerReferences") or ()):
        return True
    # When the scheduler sets nodeName, it leaves no entry in managedFields. The pod's creator does leave one.
    managed_fields = metadata.get("managedFields") or ()
    return any(dig(entry, "fieldsV1", "f:spec", "f:nodeName") is not None for entry in managed_fields)
