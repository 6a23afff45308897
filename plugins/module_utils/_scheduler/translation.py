"""A Policy as a KubeSchedulerConfiguration."""

from __future__ import annotations

from typing import Any

from .extenders import modern_extender
from .filters import predicate_note, required_labels
from .notes import APPROXIMATE, EXACT, Note
from .policy import Policy
from .scores import translate_priorities

DEFAULT_SCHEDULER = "default-scheduler"


def translate(
    policy: Policy, minor: int, scheduler_name: str, kubeconfig: str | None
) -> tuple[dict[str, Any], list[Note]]:
    config: dict[str, Any] = {
        "apiVersion": f"kubescheduler.config.k8s.io/{'v1' if minor >= 25 else 'v1beta3'}",
        "kind": "KubeSchedulerConfiguration",
    }
    if kubeconfig:
        config["clientConnection"] = {"kubeconfig": kubeconfig}
    if scheduler_name != DEFAULT_SCHEDULER:
        # With the default lease, only one of the two schedulers would ever run.
        config["leaderElection"] = {"resourceName": scheduler_name}
    profile, notes = _profile(policy)
    config["profiles"] = [{"schedulerName": scheduler_name, **profile}]
    if extenders := policy.get("extenders"):
        config["extenders"] = [modern_extender(extender) for extender in extenders]
        notes += [Note(extender["urlPrefix"], EXACT, "The extender carries over.") for extender in extenders]
    if policy.get("alwaysCheckAllPredicates"):
        message = "Left out: pods go to the same nodes, but events give only each node's first failing filter."
        notes.append(Note("alwaysCheckAllPredicates", APPROXIMATE, message))
    return config, notes


def _profile(policy: Policy) -> tuple[dict[str, Any], list[Note]]:
    predicates = policy.get("predicates", [])
    scores, priority_notes = translate_priorities(policy.get("priorities", []))
    notes = [*map(predicate_note, predicates), *priority_notes]
    arguments = {plugin: score.arguments for plugin, score in scores.items() if score.arguments}
    if requirements := required_labels(predicates):
        added = arguments.setdefault("NodeAffinity", {}).setdefault("addedAffinity", {})
        terms = [{"matchExpressions": requirements}]
        added["requiredDuringSchedulingIgnoredDuringExecution"] = {"nodeSelectorTerms": terms}
    if "hardPodAffinitySymmetricWeight" in policy:
        weight = policy["hardPodAffinitySymmetricWeight"] or 1  # A Policy cannot tell 0 from unset.
        arguments["InterPodAffinity"] = {"hardPodAffinityWeight": weight}
        message = f"Becomes InterPodAffinity's hardPodAffinityWeight of {weight}."
        notes.append(Note("hardPodAffinitySymmetricWeight", EXACT, message))
    profile: dict[str, Any] = {}
    if "priorities" in policy:
        # Only the score point is cleared: a score plugin fails on every pod if its preScore is off.
        enabled = [{"name": plugin, "weight": score.weight} for plugin, score in scores.items()]
        profile["plugins"] = {"score": {"disabled": [{"name": "*"}], "enabled": enabled}}
    if arguments:
        profile["pluginConfig"] = [{"name": plugin, "args": args} for plugin, args in arguments.items()]
    return profile, notes
