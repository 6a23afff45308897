"""Fits a Policy to one of the releases that read it."""

from __future__ import annotations

from .catalog import DEFAULT_RATIO, PREDICATES, PRIORITIES, RATIO
from .entries import Entry, kind_of, of_kind
from .notes import APPROXIMATE, EXACT, NONE, Note
from .policy import Policy

# From 1.18 a scheduler takes these for its own names, and drops the entry's argument.
_RESERVED_NAMES = (
    "CheckServiceAffinity",
    "CheckNodeLabelPresence",
    "ServiceAffinity",
    "NodeLabel",
    "RequestedToCapacityRatio",
)
_GENERAL_PARTS = ("PodFitsResources", "MatchNodeSelector", "HostName", "PodFitsHostPorts")


def fit_policy(policy: Policy, minor: int) -> tuple[Policy, list[Note]]:
    notes: list[Note] = []
    predicates = _predicates(policy.get("predicates", []), minor, notes)
    if 17 <= minor <= 19 and of_kind(predicates, "GeneralPredicates"):
        repeated = of_kind(predicates, *_GENERAL_PARTS)
        reason = "Left out: GeneralPredicates includes it, and some releases refuse the two together."
        notes += [Note(entry["name"], EXACT, reason) for entry in repeated]
        predicates = [entry for entry in predicates if entry not in repeated]
    fitted = {"predicates": predicates, "priorities": _priorities(policy.get("priorities", []), minor, notes)}
    return {field: fitted.get(field, value) for field, value in policy.items()}, notes


def _predicates(entries: list[Entry], minor: int, notes: list[Note]) -> list[Entry]:
    kept = []
    for entry in entries:
        builtin = PREDICATES.get(kind_of(entry))
        if builtin is None:
            kept.append(_safely_named(entry, minor, notes))
        elif minor < builtin.since:
            notes.append(_unavailable(entry, minor))
        elif minor < builtin.until:
            kept.append(entry)
        else:
            difference = f": {builtin.difference}" if builtin.difference else ""
            message = f"Retired; {builtin.successor} stands in for it{difference}."
            notes.append(Note(entry["name"], APPROXIMATE if difference else EXACT, message))
            if not of_kind([*entries, *kept], builtin.successor):
                kept.append({"name": builtin.successor})
    return kept


def _priorities(entries: list[Entry], minor: int, notes: list[Note]) -> list[Entry]:
    kept = []
    for entry in entries:
        builtin = PRIORITIES.get("RequestedToCapacityRatioPriority" if kind_of(entry) == RATIO else kind_of(entry))
        if builtin and minor < builtin.since:
            notes.append(_unavailable(entry, minor))
        elif builtin is None or "argument" in entry:
            kept.append(_safely_named(entry, minor, notes))
        elif minor < builtin.until:
            kept.append(entry)
        elif of_kind([*entries, *kept], RATIO):
            notes.append(Note(entry["name"], NONE, f"Left out: Kubernetes 1.{minor} takes one {RATIO}."))
        else:
            notes.append(Note(entry["name"], EXACT, "Its default shape is written out as an argument."))
            kept.append({**entry, "argument": {RATIO: DEFAULT_RATIO}})
    return kept


def _safely_named(entry: Entry, minor: int, notes: list[Note]) -> Entry:
    if minor < 18 or entry["name"] not in _RESERVED_NAMES:
        return entry
    name = f"Custom{entry['name']}"
    notes.append(Note(entry["name"], EXACT, f"Renamed {name}: under its own name its argument would be dropped."))
    return {**entry, "name": name}


def _unavailable(entry: Entry, minor: int) -> Note:
    message = f"Left out: Kubernetes 1.{minor} lacks it, or keeps it behind a feature gate. Remove it from the list."
    return Note(entry["name"], NONE, message)
