"""The running pods that a policy would have changed, had they been created under it."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._k8s.api import Api, ApiError
from .._objects.kinds import dig
from .._schema.labels import selector_matches
from .placement import TOLERATIONS, Placement

_UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"


def nonconforming_pods(api: Api, placement: Placement, warn: Warn) -> list[dict[str, Any]]:
    rows = []
    for namespace in placement.namespaces:
        try:
            rows += api.items("v1", "Pod", namespace, lambda pod: _row(pod, placement), fieldSelector=_UNFINISHED)
        except ApiError as error:
            if error.status != 403:
                raise
            warn(f"Pods in namespace {namespace} that do not conform are not listed: it is forbidden to list them")
    return [row for row in rows if row]


def _row(pod: dict[str, Any], placement: Placement) -> dict[str, Any] | None:
    metadata, spec = pod["metadata"], pod["spec"]
    if metadata.get("deletionTimestamp") or not selector_matches(
        placement.label_selector, metadata.get("labels") or {}
    ):
        return None
    held = {TOLERATIONS.identity(each) for each in spec.get("tolerations") or ()}
    lacks = {
        "node_selector": not _is_tied(metadata)
        and placement.node_selector.keys() - spec.get("nodeSelector", {}).keys(),
        "tolerations": set(map(TOLERATIONS.identity, placement.tolerations)) - held,
    }
    if not any(lacks.values()):
        return None
    names = {"namespace": metadata["namespace"], "name": metadata["name"], "node": spec.get("nodeName")}
    return {**names, "lacks": [key for key, missing in lacks.items() if missing]}


def _is_tied(metadata: dict[str, Any]) -> bool:
    """A DaemonSet's pod, or one that was created with its node: the scheduler's binding leaves no managed field."""
    return any(owner["kind"] == "DaemonSet" for owner in metadata.get("ownerReferences") or ()) or any(
        dig(entry, "fieldsV1", "f:spec", "f:nodeName") is not None for entry in metadata.get("managedFields") or ()
    )
