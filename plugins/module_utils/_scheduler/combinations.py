"""Entries that are valid alone and stop a scheduler together."""

from __future__ import annotations

import re
from collections import Counter

from .._errors import PodspecError
from .catalog import RATIO
from .entries import Entry, argument_of, of_kind
from .policy import Policy
from .values import MAX_WEIGHT


def check_for_any_release(policy: Policy) -> None:
    _check_labels("predicates", of_kind(policy.get("predicates", []), "labelsPresence"))
    _check_labels("priorities", of_kind(policy.get("priorities", []), "labelPreference"))
    extenders = policy.get("extenders", [])
    if sum("bindVerb" in extender for extender in extenders) > 1:
        raise PodspecError("extenders: only one extender can bind pods; keep one bindVerb")
    managed = Counter(resource["name"] for each in extenders for resource in each.get("managedResources", ()))
    for name, count in managed.items():
        if count > 1:
            raise PodspecError(f"extenders: {name} is in managedResources {count} times; list it once")


def check_for_early_releases(policy: Policy) -> None:
    """Before 1.17 a scheduler registers each entry with an argument under its name, and the last one wins."""
    for path in ("predicates", "priorities"):
        named: dict[str, Entry] = {}
        for entry in (entry for entry in policy.get(path, []) if "argument" in entry):
            name = entry["name"]
            if not re.fullmatch(r"[a-zA-Z0-9][-a-zA-Z0-9]*[a-zA-Z0-9]", name):
                raise PodspecError(
                    f"{path}: the name {name[:80]!r} stops a scheduler before Kubernetes 1.17; use two or more "
                    "letters and digits, with '-' only between them"
                )
            if named.setdefault(name, entry)["argument"] != entry["argument"]:
                raise PodspecError(
                    f"{path}: two entries are named {name}, and a scheduler before Kubernetes 1.17 keeps only one; "
                    "give each a name of its own"
                )


def check_for_plugin_releases(policy: Policy) -> None:
    """From 1.17 a scheduler turns its Policy into plugins, and all entries of a kind share one."""
    priorities = policy.get("priorities", [])
    for kind in ("serviceAntiAffinity", "labelPreference"):
        entries = of_kind(priorities, kind)
        weights = " and ".join(f"{entry['name']} has {entry['weight']}" for entry in entries)
        if len({entry["weight"] for entry in entries}) > 1:
            raise PodspecError(
                f"priorities: Kubernetes 1.17 to 1.22 need the same weight on every {kind} entry, but {weights}; "
                "make them equal, or name another release in kubernetes_version or openshift_version"
            )
        if sum(entry["weight"] for entry in entries) > MAX_WEIGHT:
            raise PodspecError(f"priorities: the {kind} weights add up to more than {MAX_WEIGHT}; lower them")
    if len(ratios := of_kind(priorities, RATIO)) > 1:
        names = " and ".join(entry["name"] for entry in ratios)
        raise PodspecError(f"priorities: a scheduler takes one {RATIO}, but {names} each have one; keep one")
    if "predicates" in policy and not of_kind(policy["predicates"], "PodFitsResources", "GeneralPredicates"):
        for index, extender in enumerate(policy.get("extenders", ())):
            if any(resource.get("ignoredByScheduler") for resource in extender.get("managedResources", ())):
                raise PodspecError(
                    f"extenders[{index}]: ignoredByScheduler stops a scheduler that does not check resources; "
                    "add PodFitsResources to predicates"
                )


def _check_labels(path: str, entries: list[Entry]) -> None:
    wanted: dict[str, bool] = {}
    for argument in map(argument_of, entries):
        presence = argument.get("presence", False)
        for label in argument.get("labels") or [argument["label"]]:
            if wanted.setdefault(label, presence) != presence:
                raise PodspecError(f"{path}: the label {label} has both presence: true and presence: false; keep one")
