"""Merges a strategy into a workload."""

from __future__ import annotations

from typing import Any

from .._errors import PodspecError
from .._layers.strategy import STRATEGY
from .._layers.where import Where
from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .values import merge_value

# By kind: its field, its type besides RollingUpdate, and what it takes under rollingUpdate.
STRATEGIES = {
    "Deployment": ("strategy", "Recreate", ("maxSurge", "maxUnavailable")),
    "StatefulSet": ("updateStrategy", "OnDelete", ("partition", "maxUnavailable")),
    "DaemonSet": ("updateStrategy", "OnDelete", ("maxSurge", "maxUnavailable")),
}


def with_strategy(workload: Manifest, patch: dict[str, Any]) -> Manifest:
    field, other_type, pace_keys = STRATEGIES[workload["kind"]]
    wrong = [patch["type"]] if patch.get("type") not in (None, "RollingUpdate", other_type) else []
    if wrong := [*wrong, *(key for key in patch.get("rollingUpdate") or () if key not in pace_keys)]:
        raise PodspecError(
            f"{display_name(workload)}: strategy: a {workload['kind']} has no {wrong[0]}; use {other_type}, or "
            f"rollingUpdate with {' and '.join(pace_keys)}, or narrow the component with kind"
        )
    merged = merge_value(STRATEGY, workload["spec"].get(field), patch, Where("strategy"))
    if merged.get("type") == other_type:  # The API server's own default for it would be refused beside this type.
        merged.pop("rollingUpdate", None)
    return {**workload, "spec": {**workload["spec"], field: merged}}
