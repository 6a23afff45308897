"""The check that runs before a role writes anything."""

from __future__ import annotations

from typing import Any

from .._collector import collector_paused
from .._errors import PodspecError, Warn, abridged, suggestion
from .._k8s.api import Api
from .judgement import Judgement
from .model import Doubt
from .predict import judge
from .sources import Live
from .together import place_together

MODES = ("fail", "warn", "skip")
_MESSAGES_SHOWN = 5


def preflight(
    api: Api, workloads: list[dict[str, Any]], mode: str, warn: Warn, variable: str = "workloads_preflight"
) -> list[dict[str, Any]]:
    """The placement_info result of each workload. `variable` is the name under which users set the mode.

    Other manifests of the same run, such as a new claim, may stand among the workloads. They get no result.
    """
    if mode not in MODES:
        raise PodspecError(f"{variable} cannot be {mode!r}; {suggestion(str(mode), MODES)}")
    if mode == "skip" or not workloads:
        return []
    with collector_paused():
        judgements, cluster = judge(workloads, Live(api), warn)
        together = place_together(judgements, cluster) if len(judgements) > 1 else {}
    for each, count in together.items():
        if count and not each.nodes:
            each.doubts.append(Doubt("the other workloads that change with it, which let it fit", may_help=True))
    refused = [each for each in judgements if each.verdict == "unschedulable"]
    if refused and mode == "fail":
        raise PodspecError(
            f"Pods would fit no node. {_grouped(refused)} For a pool that scales from zero, set `{variable}: warn`."
        )
    concerns = {
        "Pods would fit no node.": refused,
        "Fewer replicas fit than are wanted.": [
            each for each in judgements if each.nodes and each.replicas_fit < each.replicas
        ],
        "An update would stall.": [each for each in judgements if each.rollout],
        # What could not be read has had its one warning.
        "Whether pods will schedule is unknown.": [
            each for each in judgements if not all(doubt.is_unread for doubt in each.deciding_doubts)
        ],
    }
    for heading, concerned in concerns.items():
        if concerned:
            warn(f"{heading} {_grouped(concerned)}")
    crowded_out = [
        f"{each.workload} ({together[each]} of {each.replicas} replicas)"
        for each in judgements
        if together.get(each, each.replicas_fit) < each.replicas_fit
    ]
    if crowded_out:
        warn(
            "The workloads fit singly but not together. Placed one after another, they leave too little room "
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
