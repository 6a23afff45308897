"""Adapts a Policy to one of the Kubernetes versions that still read the format, which are those before 1.23."""

from __future__ import annotations

from .catalog import DEFAULT_RATIO, PREDICATES, PRIORITIES, RATIO
from .entries import Entry, kind_of, of_kind
from .notes import APPROXIMATE, EXACT, NONE, Note
from .policy import Policy

# From Kubernetes 1.18, a scheduler takes an entry with one of these names for a built-in one, and drops its argument.
_RESERVED_NAMES = (
    "CheckServiceAffinity",
    "CheckNodeLabelPresence",
    "ServiceAffinity",
    "NodeLabel",
    "RequestedToCapacityRatio",
)
_GENERAL_PARTS = ("PodFitsResources", "MatchNodeSelector", "HostName", "PodFitsHostPorts")


def fit_policy(policy: Policy, minor: int) -> tuple[Policy, list[Note]]:
    """Return the Policy as Kubernetes 1.`minor` accepts it, and a note for each entry that had to change."""
    notes: list[Note] = []
    predicates = _fit_predicates(policy.get("predicates", []), minor, notes)
    if 17 <= minor <= 19 and of_kind(predicates, "GeneralPredicates"):
        repeated = of_kind(predicates, *_GENERAL_PARTS)
        reason = "Left out: GeneralPredicates includes it, and some releases refuse the two together."
        notes += [Note(entry["name"], EXACT, reason) for entry in repeated]
        predicates = [entry for entry in predicates if entry not in repeated]
    fitted = {"predicates": predicates, "priorities": _fit_priorities(policy.get("priorities", []), minor, notes)}
    return {field: fitted.get(field, value) for field, value in policy.items()}, notes


def _fit_predicates(entries: list[Entry], minor: int, notes: list[Note]) -> list[Entry]:
    """Return the predicates without those that are too new, and with retired ones replaced. Add to `notes`."""
    kept = []
    for entry in entries:
        builtin = PREDICATES.get(kind_of(entry))
        if builtin is None:
            kept.append(_with_unreserved_name(entry, minor, notes))
        elif minor < builtin.since:
            notes.append(_unavailable_note(entry, minor))
        elif minor < builtin.until:
            kept.append(entry)
        else:
            difference = f": {builtin.difference}" if builtin.difference else ""
            message = f"Retired; {builtin.successor} stands in for it{difference}."
            notes.append(Note(entry["name"], APPROXIMATE if difference else EXACT, message))
            if not of_kind([*entries, *kept], builtin.successor):
                kept.append({"name": builtin.successor})
    return kept


def _fit_priorities(entries: list[Entry], minor: int, notes: list[Note]) -> list[Entry]:
    """Return the priorities without those that are too new, and with the arguments they need. Add to `notes`."""
    kept = []
    for entry in entries:
        builtin_name = "RequestedToCapacityRatioPriority" if kind_of(entry) == RATIO else kind_of(entry)
        builtin = PRIORITIES.get(builtin_name)
        if builtin and minor < builtin.since:
            notes.append(_unavailable_note(entry, minor))
        elif builtin is None or "argument" in entry:
            kept.append(_with_unreserved_name(entry, minor, notes))
        elif minor < builtin.until:
            kept.append(entry)
        # Only RequestedToCapacityRatioPriority gets this far. From Kubernetes 1.18 it needs an argument.
        elif of_kind([*entries, *kept], RATIO):
            notes.append(Note(entry["name"], NONE, f"Left out: Kubernetes 1.{minor} takes one {RATIO}."))
        else:
            notes.append(Note(entry["name"], EXACT, "Its default shape is written out as an argument."))
            kept.append({**entry, "argument": {RATIO: DEFAULT_RATIO}})
    return kept


def _with_unreserved_name(entry: Entry, minor: int, notes: list[Note]) -> Entry:
    """Return the entry, renamed if this Kubernetes version reserves its name. Add to `notes`."""
    if minor < 18 or entry["name"] not in _RESERVED_NAMES:
        return entry
    name = f"Custom{entry['name']}"
    notes.append(Note(entry["name"], EXACT, f"Renamed {name}: under its own name its argument would be dropped."))
    return {**entry, "name": name}


def _unavailable_note(entry: Entry, minor: int) -> Note:
    message = f"Left out: Kubernetes 1.{minor} lacks it, or keeps it behind a feature gate. Remove it from the list."
    return Note(entry["name"], NONE, message)
