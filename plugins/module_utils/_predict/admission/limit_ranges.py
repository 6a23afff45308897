"""A namespace's LimitRanges: the defaults that they give and the bounds that they enforce."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._objects.kinds import dig
from ..._schema.quantity import format_quantity, parse_quantity
from ..amounts import Exact, containers_total
from ..cluster import Cluster
from ..model import RefusedError, Unknown

_SIDES = ("requests", "limits")


def apply_limit_ranges(spec: dict[str, Any], namespace: str, cluster: Cluster) -> list[Unknown]:
    """Changes `spec` in place. Raises RefusedError if the pod is out of bounds."""
    containers = [*spec["containers"], *spec.get("initContainers", ())]
    ranges = cluster.objects("LimitRange", namespace)
    if ranges is None:
        is_sized = all({"cpu", "memory"} <= each["resources"]["requests"].keys() for each in containers)
        return [] if is_sized else [cluster.unknown_kind("LimitRange")]
    items = {name: dig(each, "spec", "limits") or () for name, each in ranges.items()}
    unknowns = []
    for container in containers:
        resources = container["resources"]
        for side in _SIDES:
            offers = [_defaults(each, side) for each in items.values()]
            chosen = {name: amount for offer in reversed(offers) for name, amount in offer.items()}
            if side == "requests" and any(
                offer[name] != chosen[name] for offer in offers for name in offer.keys() - resources[side].keys()
            ):
                unknowns = [Unknown(f"which of the LimitRanges in {namespace} gives its defaults", may_help=True)]
            resources[side] = {**chosen, **resources[side]}
    if not unknowns:
        for fault, fix in _faults(spec, containers, items):
            raise RefusedError(fault, fix)
    return unknowns


def _defaults(items: Any, side: str) -> dict[str, str]:
    """The API server fills a missing default from the other fields, later over earlier."""
    fields = ("min", "max", "default", "defaultRequest") if side == "requests" else ("max", "default")
    for_containers = [item for item in items if item.get("type") == "Container"]
    return {name: amount for item in for_containers for key in fields for name, amount in (item.get(key) or {}).items()}


def _faults(spec: dict[str, Any], containers: list[Any], items: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for container in containers:
        requests, limits = (container["resources"][side] for side in _SIDES)
        for name, limit in limits.items():
            if parse_quantity(requests.get(name, 0)) > parse_quantity(limit):
                yield (
                    f"container {container.get('name')} requests {requests[name]} of {name}, over its limit of {limit}",
                    f"set a {name} limit of at least {requests[name]}; without one, a LimitRange's default applies",
                )
    for range_name, bounds in ((name, item) for name, each in items.items() for item in each):
        sizes = {
            "Container": [[_exact(each["resources"][side]) for side in _SIDES] for each in containers],
            "Pod": [
                [{**containers_total(spec, side), **_exact(dig(spec, "resources", side) or {})} for side in _SIDES]
            ],
        }
        for requests, limits in sizes.get(bounds.get("type"), ()):
            for fault in _out_of_bounds(bounds, requests, limits):
                yield fault, f"keep the resources within LimitRange {range_name}"


def _out_of_bounds(bounds: dict[str, Any], requests: Exact, limits: Exact) -> Iterator[str]:
    def shown(side: str, amounts: Exact, name: str) -> str:
        return f"{side} is {format_quantity(amounts[name], name != 'cpu') if name in amounts else 'not set'}"

    scope = bounds["type"]
    for name, least in (bounds.get("min") or {}).items():
        if name not in requests or requests[name] < parse_quantity(least):
            yield f"minimum {name} usage per {scope} is {least}, but {shown('request', requests, name)}"
    for name, most in (bounds.get("max") or {}).items():
        if name not in limits or limits[name] > parse_quantity(most):
            yield f"maximum {name} usage per {scope} is {most}, but {shown('limit', limits, name)}"
        elif requests.get(name, 0) > parse_quantity(most):
            yield f"maximum {name} usage per {scope} is {most}, but {shown('request', requests, name)}"
    for name, ratio in (bounds.get("maxLimitRequestRatio") or {}).items():
        if not (requests.get(name) and limits.get(name)) or limits[name] > requests[name] * parse_quantity(ratio):
            sizes = f"{shown('limit', limits, name)} and {shown('request', requests, name)}"
            yield f"{name} max limit to request ratio per {scope} is {ratio}, but {sizes}"


def _exact(amounts: dict[str, str]) -> Exact:
    return {name: parse_quantity(quantity) for name, quantity in amounts.items()}
