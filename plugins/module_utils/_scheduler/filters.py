"""Translates a Policy's predicates into filter plugins.

Every default filter plugin stays on, so most predicates need no configuration.
"""

from __future__ import annotations

import json
from typing import Any

from .catalog import PREDICATES
from .entries import Entry, argument_of, kind_of, of_kind
from .notes import APPROXIMATE, EXACT, NONE, Note


def label_requirement(label: str, argument: dict[str, Any]) -> dict[str, str]:
    """Return the node selector requirement that a label be present or absent, as the argument's `presence` says."""
    return {"key": label, "operator": "Exists" if argument.get("presence") else "DoesNotExist"}


def required_labels(predicates: list[Entry]) -> list[dict[str, str]]:
    """Return one node selector requirement for each label that the labelsPresence predicates name."""
    requirements = {}
    for entry in of_kind(predicates, "labelsPresence"):
        argument = argument_of(entry)
        for label in argument["labels"]:
            requirements[label] = label_requirement(label, argument)
    return list(requirements.values())


def predicate_note(entry: Entry) -> Note:
    """Return the note that says which plugin, if any, does a predicate's work."""
    name, kind = entry["name"], kind_of(entry)
    if kind == "labelsPresence":
        return Note(name, EXACT, "Becomes a required term in NodeAffinity's addedAffinity.")
    if kind == "serviceAffinity":
        return Note(name, NONE, _pod_affinity_advice(argument_of(entry)["labels"]))
    builtin = PREDICATES[kind]
    message = f"Covered by {', '.join(builtin.plugins)}, on by default"
    if builtin.difference:
        return Note(name, APPROXIMATE, f"{message}; {builtin.difference}.")
    return Note(name, EXACT, f"{message}.")


def _pod_affinity_advice(labels: list[str]) -> str:
    """Return the advice for replacing a serviceAffinity predicate with pod affinity."""
    terms = [{"topologyKey": label, "labelSelector": {"matchLabels": {"app": "NAME"}}} for label in labels]
    layer = {"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}
    return (
        f"No plugin keeps a Service's pods in one {' and '.join(labels)}. Label every node, and give each workload "
        f"this layer, with its own pod labels in matchLabels: {json.dumps(layer)}"
    )
