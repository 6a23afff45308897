"""The check that runs before a role writes anything."""

from __future__ import annotations

from typing import Any

from .._collector import collector_paused
from .._errors import PodspecError, Warn, abridged, suggestion
from .._k8s.api import Api
from .model import Unknown
from .pool_labels import by_pool
from .predict import judge
from .prediction import Prediction
from .result import Placement
from .sources import Live
from .together import place_together

MODES = ("fail", "warn", "skip")


def preflight(
    api: Api, manifests: list[dict[str, Any]], mode: str, warn: Warn, variable: str = "workloads_preflight"
) -> list[Placement]:
    """One placement for each workload among the manifests. `variable` is the name under which users set the mode."""
    if mode not in MODES:
        raise PodspecError(f"{variable} cannot be {mode!r}; {suggestion(str(mode), MODES)}")
    if mode == "skip" or not manifests:
        return []
    with collector_paused():
        predictions, cluster = judge(manifests, Live(api), warn)
        together = place_together(predictions, cluster) if len(predictions) > 1 else {}
    placements = []
    troubles: dict[str, list[str]] = {}
    for each in predictions:
        if together.get(each) and not each.nodes:
            each.unknowns.append(Unknown("the other workloads that change with it, which let it fit", may_help=True))
        trouble, refusal = _trouble(each, together.get(each, each.replicas_fit)), ""
        if each.verdict == "unschedulable" and mode == "fail":
            refusal = f"{trouble} For a pool that scales from zero, set `{variable}: warn`."
        elif trouble:
            troubles.setdefault(trouble, []).append(str(each.workload))
        where = by_pool({name: cluster.nodes[name].labels for name in each.nodes}) if each.verdict == "fits" else ""
        placements.append(Placement(each.verdict, sorted(each.nodes), where or each.verdict, refusal, each.message))
    for trouble, names in troubles.items():
        warn(f"{abridged(names, 3)}: {trouble}")
    return placements


def _trouble(each: Prediction, fit_together: int) -> str:
    if each.verdict == "unschedulable":
        return f"Pods would fit no node. {each.message}"
    if fit_together < each.replicas_fit:
        return f"The workloads fit singly but not together: {fit_together} of {each.replicas} replicas fit."
    # A kind that could not be read has had its one warning.
    is_unknown = not all(unknown.is_unread for unknown in each.deciding_unknowns)
    return each.message if is_unknown or each.rollout or (each.nodes and each.replicas_fit < each.replicas) else ""
