"""The running pods that are not placed as a policy says: they came before it, or they overrule it."""

from __future__ import annotations

from typing import Any

from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._errors import Warn
from .._objects.kinds import dig
from .._schema.selectors import selector_matches
from .placement import PolicyPlacement


def nonconforming_pods(reader: ClusterReader, placement: PolicyPlacement, warn: Warn) -> list[dict[str, Any]]:
    rows, as_rows = [], View(lambda pod: _row(pod, placement))
    for namespace in placement.namespaces:
        listed = reader.list_objects("Pod", namespace, as_rows)
        if listed is None:
            warn(f"Pods in namespace {namespace} that do not conform are not listed: it is forbidden to list them")
        rows += listed or []
    return rows


def _row(pod: dict[str, Any], placement: PolicyPlacement) -> dict[str, Any] | None:
    metadata, spec = pod["metadata"], pod["spec"]
    if metadata.get("deletionTimestamp") or not selector_matches(
        placement.label_selector, metadata.get("labels") or {}
    ):
        return None
    own_selector, held = spec.get("nodeSelector") or {}, spec.get("tolerations") or ()
    selector = {} if _is_tied(metadata) else placement.node_selector
    missing = {
        "node_selector": selector.keys() - own_selector.keys(),
        "tolerations": [each for each in placement.tolerations if not any(_covers(own, each) for own in held)],
    }
    lacks = [key for key, entries in missing.items() if entries]
    overrides = [key for key, value in selector.items() if own_selector.get(key, value) != value]
    reasons = [f"its own node selector overrides {key}={selector[key]} with {own_selector[key]}" for key in overrides]
    if lacks:
        reasons.append(f"it gets the {' and '.join(lacks)} only when it is next created")
    names = {"namespace": metadata["namespace"], "name": metadata["name"], "node": spec.get("nodeName")}
    return {**names, "lacks": lacks, "overrides": overrides, "reason": "; ".join(reasons)} if reasons else None


def _covers(own: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Whether one toleration tolerates every taint that the other does."""
    if any(own.get(field) and own[field] != wanted.get(field) for field in ("key", "effect")):
        return False
    return own.get("operator") == "Exists" or all(
        (own.get(field) or default) == (wanted.get(field) or default)
        for field, default in (("operator", "Equal"), ("value", ""))
    )


def _is_tied(metadata: dict[str, Any]) -> bool:
    """A DaemonSet's pod, or one that was created with its node: the scheduler's binding leaves no managed field."""
    return any(owner["kind"] == "DaemonSet" for owner in metadata.get("ownerReferences") or ()) or any(
        dig(entry, "fieldsV1", "f:spec", "f:nodeName") is not None for entry in metadata.get("managedFields") or ()
    )
