"""Refuses entries that are each valid alone, but that together stop a scheduler from starting."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from .._errors import PodspecError
from .catalog import RATIO
from .entries import Entry, argument_of, of_kind
from .policy import Policy
from .values import MAX_WEIGHT


def check_for_any_version(policy: Policy) -> None:
    """Refuse the combinations that no Kubernetes version accepts."""
    _check_label_presence("predicates", of_kind(policy.get("predicates", []), "labelsPresence"))
    _check_label_presence("priorities", of_kind(policy.get("priorities", []), "labelPreference"))
    _check_extenders(policy.get("extenders", []))


def check_for_early_versions(policy: Policy) -> None:
    """Refuse the names that a scheduler before Kubernetes 1.17 cannot register.

    Such a scheduler registers each entry that has an argument under the entry's name, and the last one wins.
    """
    for path in ("predicates", "priorities"):
        arguments_by_name: dict[str, Any] = {}
        for entry in policy.get(path, []):
            if "argument" not in entry:
                continue
            name = entry["name"]
            if not re.fullmatch(r"[a-zA-Z0-9][-a-zA-Z0-9]*[a-zA-Z0-9]", name):
                raise PodspecError(
                    f"{path}: the name {name[:80]!r} stops a scheduler before Kubernetes 1.17; use two or more "
                    "letters and digits, with '-' only between them"
                )
            first_argument = arguments_by_name.setdefault(name, entry["argument"])
            if entry["argument"] != first_argument:
                raise PodspecError(
                    f"{path}: two entries are named {name}, and a scheduler before Kubernetes 1.17 keeps only one; "
                    "give each a name of its own"
                )


def check_for_plugin_versions(policy: Policy) -> None:
    """Refuse the combinations that Kubernetes 1.17 to 1.22 do not accept.

    These schedulers turn a Policy into plugins, and all entries of one kind share one plugin.
    """
    priorities = policy.get("priorities", [])
    for kind in ("serviceAntiAffinity", "labelPreference"):
        _check_shared_weight(kind, of_kind(priorities, kind))
    ratios = of_kind(priorities, RATIO)
    if len(ratios) > 1:
        names = " and ".join(entry["name"] for entry in ratios)
        raise PodspecError(f"priorities: a scheduler takes one {RATIO}, but {names} each have one; keep one")
    _check_ignored_resources(policy)


def _check_label_presence(path: str, entries: list[Entry]) -> None:
    """Refuse a label that one entry asks to be present and another to be absent."""
    presence_by_label: dict[str, bool] = {}
    for entry in entries:
        argument = argument_of(entry)
        presence = argument.get("presence", False)
        for label in argument.get("labels") or [argument["label"]]:
            if presence_by_label.setdefault(label, presence) != presence:
                raise PodspecError(f"{path}: the label {label} has both presence: true and presence: false; keep one")


def _check_extenders(extenders: list[dict[str, Any]]) -> None:
    """Refuse extenders that compete to bind pods or to manage a resource."""
    binders = [extender for extender in extenders if "bindVerb" in extender]
    if len(binders) > 1:
        raise PodspecError("extenders: only one extender can bind pods; keep one bindVerb")
    resource_counts: Counter[str] = Counter()
    for extender in extenders:
        resource_counts.update(resource["name"] for resource in extender.get("managedResources", ()))
    for name, count in resource_counts.items():
        if count > 1:
            raise PodspecError(f"extenders: {name} is in managedResources {count} times; list it once")


def _check_shared_weight(kind: str, entries: list[Entry]) -> None:
    """Refuse weights that the one plugin of these entries cannot combine."""
    weights = [entry["weight"] for entry in entries]
    if len(set(weights)) > 1:
        listing = " and ".join(f"{entry['name']} has {entry['weight']}" for entry in entries)
        raise PodspecError(
            f"priorities: Kubernetes 1.17 to 1.22 need the same weight on every {kind} entry, but {listing}; "
            "make them equal, or name another release in kubernetes_version or openshift_version"
        )
    if sum(weights) > MAX_WEIGHT:
        raise PodspecError(f"priorities: the {kind} weights add up to more than {MAX_WEIGHT}; lower them")


def _check_ignored_resources(policy: Policy) -> None:
    """Refuse an extender that tells the resource check to skip a resource, if the Policy has no resource check."""
    uses_default_predicates = "predicates" not in policy
    if uses_default_predicates or of_kind(policy["predicates"], "PodFitsResources", "GeneralPredicates"):
        return
    for index, extender in enumerate(policy.get("extenders", ())):
        if any(resource.get("ignoredByScheduler") for resource in extender.get("managedResources", ())):
            raise PodspecError(
                f"extenders[{index}]: ignoredByScheduler stops a scheduler that does not check resources; "
                "add PodFitsResources to predicates"
            )
