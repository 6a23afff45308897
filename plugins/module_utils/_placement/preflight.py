"""The check that runs before a role writes anything."""

from __future__ import annotations

from typing import Any

from .._cluster.api import Api
from .._errors import PodspecError, Warn, abridged, suggestion
from .cluster import Cluster
from .judgement import Judgement
from .predict import collector_paused, judge
from .sources import Live
from .trial import Trial

MODES = ("fail", "warn", "skip")
_MESSAGES_SHOWN = 5


def preflight(
    api: Api, workloads: list[dict[str, Any]], mode: str, warn: Warn, variable: str = "workloads_preflight"
) -> list[dict[str, Any]]:
    """The placement_info result of each workload. `variable` is the name under which users set the mode."""
    if mode not in MODES:
        raise PodspecError(f"{variable} cannot be {mode!r}; {suggestion(str(mode), MODES)}")
    if mode == "skip" or not workloads:
        return []
    with collector_paused():
        judgements, cluster = judge(workloads, Live(api), warn)
        refused = [each for each in judgements if each.verdict == "unschedulable"]
        if refused and mode == "fail":
            raise PodspecError(
                f"Nothing was written, because pods would fit no node. {_grouped(refused)} "
                f"For a pool that scales from zero, set `{variable}: warn`."
            )
        concerns = {
            "Pods would fit no node.": refused,
            "Fewer replicas fit than are wanted.": [
                each for each in judgements if each.verdict == "fits" and each.replicas_fit < each.replicas
            ],
            "A rolling update would stall.": [each for each in judgements if each.rollout],
            # What could not be read has had its one warning.
            "Whether pods will schedule is unknown.": [
                each for each in judgements if not all(doubt.is_unread for doubt in each.deciding_doubts)
            ],
        }
        for heading, concerned in concerns.items():
            if concerned:
                warn(f"{heading} {_grouped(concerned)}")
        if crowded_out := _crowded_out(judgements, cluster):
            warn(
                "These workloads fit singly but not together. Placed one after another, they leave too little room "
                f"for {abridged(crowded_out, _MESSAGES_SHOWN)}."
            )
        return [each.result() for each in judgements]


def _grouped(judgements: list[Judgement]) -> str:
    """Workloads with the same trouble share one message."""
    groups: dict[str, list[str]] = {}
    for each in judgements:
        groups.setdefault(each.message, []).append(str(each.workload))
    shown = [f"{abridged(names, 3)}: {message}" for message, names in list(groups.items())[:_MESSAGES_SHOWN]]
    others = [name for names in list(groups.values())[_MESSAGES_SHOWN:] for name in names]
    return " ".join(shown) + (f" Also {abridged(others, 3)}." if others else "")


def _crowded_out(judgements: list[Judgement], cluster: Cluster) -> list[str]:
    """Places all the workloads for good, those with the least choice first, and names those that then get less."""
    placeable = [each for each in judgements if each.replicas_fit]
    if len(placeable) < 2:
        return []
    for resident in {resident for each in judgements for resident in each.own_pods}:
        cluster.remove(resident)
    counts: dict[Judgement, int] = {}
    order = sorted(placeable, key=lambda each: (not each.workload.is_daemon, len(each.nodes)))
    # A second round, for pods whose affinity waits for a workload later in the order.
    for _round in range(2):
        for each in order:
            if not counts.get(each):
                counts[each] = sum(len(Trial(pod, cluster).place(count)) for pod, count in each.pods)
    return [
        f"{each.workload} ({counts[each]} of {each.replicas} replicas)"
        for each in placeable
        if counts[each] < each.replicas_fit
    ]
