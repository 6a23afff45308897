"""Translates a Policy's priorities into score plugins.

One plugin may replace several priorities, although it has only one weight.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from .catalog import DEFAULT_RATIO, PRIORITIES, RATIO
from .entries import Entry, argument_of, kind_of, of_kind
from .filters import label_requirement
from .notes import APPROXIMATE, EXACT, NONE, Note
from .values import MAX_WEIGHT


class _Translation(NamedTuple):
    """What became of a priority: a note without the priority's name."""

    fidelity: str
    message: str


class Score(NamedTuple):
    """The settings of one score plugin."""

    weight: int
    arguments: dict[str, Any]
    translations: list[_Translation]
    """What became of each priority that this plugin replaces, in the order of the priorities."""


def _layer_avoiding(label: str) -> str:
    """Return, as JSON, a layer with which a workload prefers the nodes that lack a label."""
    terms = [{"weight": 100, "preference": {"matchExpressions": [{"key": label, "operator": "DoesNotExist"}]}}]
    return json.dumps({"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}})


_PLUGIN_OF_ARGUMENT = {
    "serviceAntiAffinity": "PodTopologySpread",
    "labelPreference": "NodeAffinity",
    RATIO: "NodeResourcesFit",
}
_WITHOUT_PLUGIN = {
    "EqualPriority": _Translation(EXACT, "Left out: it gave every node the same score."),
    "NodePreferAvoidPodsPriority": _Translation(
        NONE,
        "No plugin reads the preferAvoidPods annotation. Taint those nodes with PreferNoSchedule and list "
        "TaintTolerationPriority; or label them avoid, list NodeAffinityPriority and give each workload this layer: "
        + _layer_avoiding("avoid"),
    ),
    "ResourceLimitsPriority": _Translation(
        NONE,
        "No plugin scores by limits. Label the nodes that are too small, list NodeAffinityPriority and give each "
        "workload this layer: " + _layer_avoiding("small"),
    ),
}
_LISTED_AGAIN = _Translation(EXACT, "Listed again later; the last weight counts, as it does in a Policy.")
_STRATEGIES = {"LeastRequestedPriority": "LeastAllocated", "MostRequestedPriority": "MostAllocated"}
_SELECTOR_SPREADS = ("SelectorSpreadPriority", "ServiceSpreadingPriority")


def translate_priorities(priorities: list[Entry]) -> tuple[dict[str, Score], list[Note]]:
    """Return the score plugins that replace the priorities, by name, and a note for each priority."""
    translations: dict[int, _Translation] = {}
    positions_by_plugin: dict[str, list[int]] = {}
    last_position = {kind_of(entry): position for position, entry in enumerate(priorities)}
    for position, entry in enumerate(priorities):
        kind = kind_of(entry)
        if kind in _WITHOUT_PLUGIN:
            translations[position] = _WITHOUT_PLUGIN[kind]
        elif kind in PRIORITIES and position != last_position[kind]:
            translations[position] = _LISTED_AGAIN
        else:
            plugin = _PLUGIN_OF_ARGUMENT.get(kind) or PRIORITIES[kind].plugins[0]
            positions_by_plugin.setdefault(plugin, []).append(position)

    scores = {}
    for plugin, positions in positions_by_plugin.items():
        score = _score(plugin, [priorities[position] for position in positions])
        scores[plugin] = score._replace(weight=min(score.weight, MAX_WEIGHT))
        translations.update(zip(positions, score.translations))
    notes = [Note(entry["name"], *translations[position]) for position, entry in enumerate(priorities)]
    return scores, notes


def _score(plugin: str, entries: list[Entry]) -> Score:
    """Return a plugin's settings for the priorities that it replaces. Only three plugins can replace several."""
    if plugin == "NodeResourcesFit":
        return _resources_fit_score(entries)
    if plugin == "PodTopologySpread":
        return _topology_spread_score(entries)
    if plugin == "NodeAffinity":
        return _node_affinity_score(entries)
    return _score_of_one_entry(plugin, entries[0])


def _score_of_one_entry(plugin: str, entry: Entry) -> Score:
    return Score(entry["weight"], {}, [_Translation(EXACT, f"Becomes the {plugin} score.")])


def _resources_fit_score(entries: list[Entry]) -> Score:
    """Return NodeResourcesFit's settings. It has one strategy, so only the heaviest priority is kept."""
    chosen = max(entries, key=lambda entry: entry["weight"])
    strategy: dict[str, Any] = {"type": _STRATEGIES.get(kind_of(chosen), "RequestedToCapacityRatio")}
    if kind_of(chosen) not in _STRATEGIES:
        ratio = argument_of(chosen) if "argument" in chosen else DEFAULT_RATIO
        if ratio.get("resources"):
            strategy["resources"] = ratio["resources"]
        strategy["requestedToCapacityRatio"] = {"shape": ratio["shape"]}
    kept = _Translation(EXACT, f"Becomes the NodeResourcesFit score with the {strategy['type']} strategy.")
    lost = _Translation(
        NONE,
        f"NodeResourcesFit holds one strategy, and {chosen['name']} is the first with the highest weight. Remove "
        'one, or run this one in a second scheduler and give its workloads this layer: {"scheduler_name": "NAME"}',
    )
    translations = [kept if entry is chosen else lost for entry in entries]
    return Score(chosen["weight"], {"scoringStrategy": strategy}, translations)


def _topology_spread_score(entries: list[Entry]) -> Score:
    """Return PodTopologySpread's settings, with a default constraint for each serviceAntiAffinity label."""
    by_label = of_kind(entries, "serviceAntiAffinity")
    by_selector = of_kind(entries, *_SELECTOR_SPREADS)
    # Kubernetes 1.22 gives the plugin EvenPodsSpreadPriority's weight, or else the last selector spread's.
    unlabelled = by_selector + of_kind(entries, "EvenPodsSpreadPriority")
    base_weight = unlabelled[-1]["weight"] if unlabelled else 0
    weight = base_weight + sum(entry["weight"] for entry in by_label)

    arguments: dict[str, Any] = {"defaultingType": "System" if by_selector and not by_label else "List"}
    if by_label:
        topology_keys = [argument_of(entry)["label"] for entry in by_label]
        if by_selector:
            topology_keys.append("kubernetes.io/hostname")
        arguments["defaultConstraints"] = [
            {"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
            for key in dict.fromkeys(topology_keys)
        ]

    def translation_of(entry: Entry) -> _Translation:
        if entry in by_label:
            return _Translation(
                APPROXIMATE,
                f"Becomes a default PodTopologySpread constraint on {argument_of(entry)['label']}. Nodes without that "
                "label are avoided, and pods with constraints of their own are not affected.",
            )
        if by_label or entry["weight"] != weight:
            return _Translation(APPROXIMATE, f"Shares the PodTopologySpread score, whose weight is {weight}.")
        return _Translation(EXACT, "Becomes the PodTopologySpread score.")

    return Score(weight, arguments, [translation_of(entry) for entry in entries])


def _node_affinity_score(entries: list[Entry]) -> Score:
    """Return NodeAffinity's settings, with a preferred term for each labelPreference."""
    by_label = of_kind(entries, "labelPreference")
    if not by_label:
        return _score_of_one_entry("NodeAffinity", entries[0])
    heaviest = max(entry["weight"] for entry in entries)
    terms = []
    for entry in by_label:
        argument = argument_of(entry)
        # A term's weight must be from 1 to 100, so the weights are scaled to the heaviest.
        weight = max(1, 100 * entry["weight"] // heaviest)
        requirement = label_requirement(argument["label"], argument)
        terms.append({"weight": weight, "preference": {"matchExpressions": [requirement]}})
    message = (
        "Label preferences become addedAffinity terms, and share the NodeAffinity score with pods' own preferences."
    )
    return Score(
        sum(entry["weight"] for entry in entries),
        {"addedAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}},
        [_Translation(APPROXIMATE, message)] * len(entries),
    )
