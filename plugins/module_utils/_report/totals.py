"""The totals of what a run adds to the requests of each namespace and each pool, or frees there."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from .._predict.amounts import format_amount
from .._wording import first_lines
from .document import Cell, Table, Tone
from .rows import Row

# By `namespaces` or `pools`, by name and by resource: a quantity that starts with + or -.
Totals = dict[str, dict[str, dict[str, str]]]

_SCOPES = {"namespaces": "namespace", "pools": "pool"}
_VERBS = {"-": "frees", "+": "adds"}


def totals_of(rows: Iterable[Row]) -> Totals:
    """Return the totals of these rows that are not zero."""
    # A workload that is written both itself and through its custom resource is in two rows, and counts once.
    changes = {
        (change.workload, change.scope, change.name): change
        for row in rows
        for placement in row.placements.values()
        for change in placement.request_changes
    }
    sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for change in changes.values():
        sums[change.scope, change.name].update(change.amounts)
    return {
        key: {
            name: {resource: _signed(resource, amount) for resource, amount in sorted(amounts.items()) if amount}
            for (own_scope, name), amounts in sorted(sums.items())
            if own_scope == scope and any(amounts.values())
        }
        for key, scope in _SCOPES.items()
    }


def total_lines(totals: Totals) -> list[str]:
    """Return a line for each namespace and pool, such as `Requests in pool spot: frees 2 of cpu`."""
    lines = []
    for key, scope in _SCOPES.items():
        own = [f"Requests in {scope} {name}: {_in_words(amounts)}" for name, amounts in totals[key].items()]
        lines += first_lines(own, f"`totals` has {{}} more {key}.")
    return lines


def totals_table(totals: Mapping[str, Any]) -> Table:
    """Return the report's table, with a column for each resource that changes anywhere."""
    lines = [
        (f"{scope} {name}", amounts) for key, scope in _SCOPES.items() for name, amounts in totals.get(key, {}).items()
    ]
    resources = sorted({resource for _place, amounts in lines for resource in amounts})
    return Table(
        "Requests",
        ["Where", *resources],
        [
            [Cell(place, Tone.TEXT), *(Cell(amounts.get(resource, "")) for resource in resources)]
            for place, amounts in lines
        ],
        legend="What the pods request in addition (+) or no longer (-), once all of them are new.",
    )


def _signed(resource: str, amount: int) -> str:
    return ("+" if amount > 0 else "-") + format_amount(resource, abs(amount))


def _in_words(amounts: Mapping[str, str]) -> str:
    parts = []
    for sign, verb in _VERBS.items():
        if own := [
            _amount_in_words(quantity[1:], resource) for resource, quantity in amounts.items() if quantity[0] == sign
        ]:
            parts.append(f"{verb} {' and '.join(own)}")
    return "; ".join(parts)


def _amount_in_words(amount: str, resource: str) -> str:
    """Return words such as `500m of cpu`, or `2 cpu` for a number that has no unit."""
    return f"{amount} {resource}" if amount[-1].isdigit() else f"{amount} of {resource}"
