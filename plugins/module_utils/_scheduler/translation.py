"""Translates a Policy into a KubeSchedulerConfiguration."""

from __future__ import annotations

from typing import Any

from .extenders import translate_extender
from .filters import predicate_note, required_labels
from .notes import APPROXIMATE, EXACT, Note
from .policy import Policy
from .scores import translate_priorities

DEFAULT_SCHEDULER = "default-scheduler"
_FIRST_WITH_V1 = 25


def translate(
    policy: Policy, minor: int, scheduler_name: str, kubeconfig: str | None
) -> tuple[dict[str, Any], list[Note]]:
    """Return the configuration for Kubernetes 1.`minor` that comes closest to a Policy, and a note for each entry."""
    api_version = "v1" if minor >= _FIRST_WITH_V1 else "v1beta3"
    config: dict[str, Any] = {
        "apiVersion": f"kubescheduler.config.k8s.io/{api_version}",
        "kind": "KubeSchedulerConfiguration",
    }
    if kubeconfig:
        config["clientConnection"] = {"kubeconfig": kubeconfig}
    if scheduler_name != DEFAULT_SCHEDULER:
        # With the default lease, only one of the two schedulers would ever run.
        config["leaderElection"] = {"resourceName": scheduler_name}
    profile, notes = _profile(policy)
    config["profiles"] = [{"schedulerName": scheduler_name, **profile}]
    extenders = policy.get("extenders")
    if extenders:
        config["extenders"] = [translate_extender(extender) for extender in extenders]
        notes += [Note(extender["urlPrefix"], EXACT, "The extender carries over.") for extender in extenders]
    if policy.get("alwaysCheckAllPredicates"):
        message = "Left out: pods go to the same nodes, but events give only each node's first failing filter."
        notes.append(Note("alwaysCheckAllPredicates", APPROXIMATE, message))
    return config, notes


def _profile(policy: Policy) -> tuple[dict[str, Any], list[Note]]:
    """Return the plugins and their arguments for the scheduler's one profile, and the notes about them."""
    predicates = policy.get("predicates", [])
    scores, priority_notes = translate_priorities(policy.get("priorities", []))
    notes = [*map(predicate_note, predicates), *priority_notes]
    arguments = {plugin: score.arguments for plugin, score in scores.items() if score.arguments}
    requirements = required_labels(predicates)
    if requirements:
        added_affinity = arguments.setdefault("NodeAffinity", {}).setdefault("addedAffinity", {})
        terms = [{"matchExpressions": requirements}]
        added_affinity["requiredDuringSchedulingIgnoredDuringExecution"] = {"nodeSelectorTerms": terms}
    if "hardPodAffinitySymmetricWeight" in policy:
        # A scheduler reads a Policy's weight of 0 as unset, and uses 1.
        weight = policy["hardPodAffinitySymmetricWeight"] or 1
        arguments["InterPodAffinity"] = {"hardPodAffinityWeight": weight}
        message = f"Becomes InterPodAffinity's hardPodAffinityWeight of {weight}."
        notes.append(Note("hardPodAffinitySymmetricWeight", EXACT, message))
    profile: dict[str, Any] = {}
    if "priorities" in policy:
        # The defaults are disabled only for `score`, since a score plugin fails on every pod if its `preScore` is off.
        enabled = [{"name": plugin, "weight": score.weight} for plugin, score in scores.items()]
        profile["plugins"] = {"score": {"disabled": [{"name": "*"}], "enabled": enabled}}
    if arguments:
        profile["pluginConfig"] = [{"name": plugin, "args": args} for plugin, args in arguments.items()]
    return profile, notes
