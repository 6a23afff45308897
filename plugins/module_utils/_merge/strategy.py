"""Merges an update strategy into a workload."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._errors import PodspecError
from .._layers.strategy import STRATEGY
from .._layers.where import Where
from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .values import merge_value


class StrategyField(NamedTuple):
    """Where one kind of workload keeps its strategy, and what the strategy may be."""

    key: str
    non_rolling_type: str
    rolling_update_keys: tuple[str, ...]


STRATEGIES = {
    "Deployment": StrategyField("strategy", "Recreate", ("maxSurge", "maxUnavailable")),
    "StatefulSet": StrategyField("updateStrategy", "OnDelete", ("partition", "maxUnavailable")),
    "DaemonSet": StrategyField("updateStrategy", "OnDelete", ("maxSurge", "maxUnavailable")),
}


def with_strategy(workload: Manifest, patch: dict[str, Any]) -> Manifest:
    """Return a copy of a Deployment, a StatefulSet or a DaemonSet with the patch merged into its strategy."""
    field = STRATEGIES[workload["kind"]]
    if unsupported := _first_unsupported(field, patch):
        raise PodspecError(
            f"{display_name(workload)}: strategy: a {workload['kind']} has no {unsupported}; "
            f"use {field.non_rolling_type}, or rollingUpdate with {' and '.join(field.rolling_update_keys)}, "
            "or narrow the component with kind"
        )
    merged = merge_value(STRATEGY, workload["spec"].get(field.key), patch, Where("strategy"))
    if merged.get("type") == field.non_rolling_type:
        # The API server fills in `rollingUpdate` by default, and then refuses it beside any other type.
        merged.pop("rollingUpdate", None)
    return {**workload, "spec": {**workload["spec"], field.key: merged}}


def _first_unsupported(field: StrategyField, patch: dict[str, Any]) -> str | None:
    """Return a type or a key in the patch that this kind of workload does not have, or None."""
    if patch.get("type") not in (None, "RollingUpdate", field.non_rolling_type):
        return patch["type"]
    return next((key for key in patch.get("rollingUpdate") or () if key not in field.rolling_update_keys), None)
