"""Priorities as score plugins. Several priorities can fall to one plugin, which has one weight."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from .catalog import DEFAULT_RATIO, PRIORITIES, RATIO
from .entries import Entry, argument_of, kind_of, of_kind
from .filters import label_requirement
from .notes import APPROXIMATE, EXACT, NONE, Note
from .values import MAX_WEIGHT


class Score(NamedTuple):
    weight: int
    arguments: dict[str, Any]
    verdicts: list[tuple[str, str]]
    """A fidelity and a message for each of the plugin's entries."""


def _layer_avoiding(label: str) -> str:
    terms = [{"weight": 100, "preference": {"matchExpressions": [{"key": label, "operator": "DoesNotExist"}]}}]
    return json.dumps({"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}})


_PLUGIN_OF_ARGUMENT = {
    "serviceAntiAffinity": "PodTopologySpread",
    "labelPreference": "NodeAffinity",
    RATIO: "NodeResourcesFit",
}
_WITHOUT_PLUGIN = {
    "EqualPriority": (EXACT, "Left out: it gave every node the same score."),
    "NodePreferAvoidPodsPriority": (
        NONE,
        "No plugin reads the preferAvoidPods annotation. Taint those nodes with PreferNoSchedule and list "
        "TaintTolerationPriority; or label them avoid, list NodeAffinityPriority and give each workload this layer: "
        + _layer_avoiding("avoid"),
    ),
    "ResourceLimitsPriority": (
        NONE,
        "No plugin scores by limits. Label the nodes that are too small, list NodeAffinityPriority and give each "
        "workload this layer: " + _layer_avoiding("small"),
    ),
}
_STRATEGIES = {"LeastRequestedPriority": "LeastAllocated", "MostRequestedPriority": "MostAllocated"}
_SELECTOR_SPREADS = ("SelectorSpreadPriority", "ServiceSpreadingPriority")


def translate_priorities(priorities: list[Entry]) -> tuple[dict[str, Score], list[Note]]:
    """The score plugins by name, and a note for each priority."""
    verdicts: dict[int, tuple[str, str]] = {}
    positions: dict[str, list[int]] = {}
    last = {kind_of(entry): position for position, entry in enumerate(priorities)}
    for position, entry in enumerate(priorities):
        kind = kind_of(entry)
        if kind in _WITHOUT_PLUGIN:
            verdicts[position] = _WITHOUT_PLUGIN[kind]
        elif kind in PRIORITIES and position != last[kind]:
            verdicts[position] = (EXACT, "Listed again later; the last weight counts, as it does in a Policy.")
        else:
            positions.setdefault(_PLUGIN_OF_ARGUMENT.get(kind) or PRIORITIES[kind].plugins[0], []).append(position)
    scores = {}
    for plugin, own in positions.items():
        entries = [priorities[position] for position in own]
        score = _SHARED[plugin](entries) if plugin in _SHARED else _same_plugin(plugin, entries[0])
        scores[plugin] = score._replace(weight=min(score.weight, MAX_WEIGHT))
        verdicts.update(zip(own, score.verdicts))
    return scores, [Note(entry["name"], *verdicts[position]) for position, entry in enumerate(priorities)]


def _same_plugin(plugin: str, entry: Entry) -> Score:
    return Score(entry["weight"], {}, [(EXACT, f"Becomes the {plugin} score.")])


def _resources_fit(entries: list[Entry]) -> Score:
    chosen = max(entries, key=lambda entry: entry["weight"])
    strategy: dict[str, Any] = {"type": _STRATEGIES.get(kind_of(chosen), "RequestedToCapacityRatio")}
    if kind_of(chosen) not in _STRATEGIES:
        ratio = argument_of(chosen) if "argument" in chosen else DEFAULT_RATIO
        if ratio.get("resources"):
            strategy["resources"] = ratio["resources"]
        strategy["requestedToCapacityRatio"] = {"shape": ratio["shape"]}
    kept = (EXACT, f"Becomes the NodeResourcesFit score with the {strategy['type']} strategy.")
    lost = (
        NONE,
        f"NodeResourcesFit holds one strategy, and {chosen['name']} is the first with the highest weight. Remove "
        'one, or run this one in a second scheduler and give its workloads this layer: {"scheduler_name": "NAME"}',
    )
    verdicts = [kept if entry is chosen else lost for entry in entries]
    return Score(chosen["weight"], {"scoringStrategy": strategy}, verdicts)


def _topology_spread(entries: list[Entry]) -> Score:
    by_label = of_kind(entries, "serviceAntiAffinity")
    by_selector = of_kind(entries, *_SELECTOR_SPREADS)
    # Kubernetes 1.22 gives the plugin EvenPodsSpreadPriority's weight, or else the last selector spread's.
    leading = (by_selector + of_kind(entries, "EvenPodsSpreadPriority"))[-1:]
    weight = sum(entry["weight"] for entry in leading + by_label)
    keys = [argument_of(entry)["label"] for entry in by_label] + (["kubernetes.io/hostname"] if by_selector else [])
    arguments: dict[str, Any] = {"defaultingType": "System" if by_selector and not by_label else "List"}
    if by_label:
        arguments["defaultConstraints"] = [
            {"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"} for key in dict.fromkeys(keys)
        ]

    def verdict(entry: Entry) -> tuple[str, str]:
        if entry in by_label:
            return APPROXIMATE, (
                f"Becomes a default PodTopologySpread constraint on {argument_of(entry)['label']}. Nodes without that "
                "label are shunned, and pods with constraints of their own are not affected."
            )
        if by_label or entry["weight"] != weight:
            return APPROXIMATE, f"Shares the PodTopologySpread score, whose weight is {weight}."
        return EXACT, "Becomes the PodTopologySpread score."

    return Score(weight, arguments, [verdict(entry) for entry in entries])


def _node_affinity(entries: list[Entry]) -> Score:
    by_label = of_kind(entries, "labelPreference")
    if not by_label:
        return _same_plugin("NodeAffinity", entries[0])
    heaviest = max(entry["weight"] for entry in entries)
    terms = [
        {
            "weight": max(1, 100 * entry["weight"] // heaviest),
            "preference": {"matchExpressions": [label_requirement(argument_of(entry)["label"], argument_of(entry))]},
        }
        for entry in by_label
    ]
    message = (
        "Label preferences become addedAffinity terms, and share the NodeAffinity score with pods' own preferences."
    )
    return Score(
        sum(entry["weight"] for entry in entries),
        {"addedAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}},
        [(APPROXIMATE, message)] * len(entries),
    )


_SHARED: dict[str, Callable[[list[Entry]], Score]] = {
    "NodeResourcesFit": _resources_fit,
    "PodTopologySpread": _topology_spread,
    "NodeAffinity": _node_affinity,
}
