"""A namespace's LimitRanges: the defaults that they give and the bounds that they enforce."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._objects.kinds import dig
from ..._schema.quantity import format_quantity, parse_quantity
from ..amounts import SIDES, ExactAmounts, all_containers, containers_total, exact_amounts, resources_of
from ..cluster import Cluster
from ..model import RefusedError, Unknown

# A rule is an entry of a LimitRange's `spec.limits`.
_Rule = dict[str, Any]
# The API server fills a missing default from a rule's other fields. A later field wins over an earlier one.
_DEFAULTING_FIELDS = {"requests": ("min", "max", "default", "defaultRequest"), "limits": ("max", "default")}


def apply_limit_ranges(spec: dict[str, Any], namespace: str, cluster: Cluster) -> list[Unknown]:
    """Add the default requests and limits to `spec` in place, and return what is unknown about them.

    Raise RefusedError if the pod is out of bounds.
    """
    containers = all_containers(spec)
    limit_ranges = cluster.objects("LimitRange", namespace)
    if limit_ranges is None:
        needs_no_default = all(
            {"cpu", "memory"} <= container["resources"]["requests"].keys() for container in containers
        )
        return [] if needs_no_default else [cluster.unknown_about("LimitRange")]
    rules_by_range = {name: dig(limit_range, "spec", "limits") or [] for name, limit_range in limit_ranges.items()}
    defaults = {side: [_defaults(rules, side) for rules in rules_by_range.values()] for side in SIDES}
    is_ambiguous = any(_do_defaults_conflict(container, defaults["requests"]) for container in containers)
    for container in containers:
        resources = container["resources"]
        for side in SIDES:
            resources[side] = {**_first_wins(defaults[side]), **resources[side]}
    if is_ambiguous:
        return [Unknown(f"which of the LimitRanges in {namespace} gives its defaults", may_help=True)]
    for container in containers:
        _check_requests_within_limits(container)
    for range_name, rules in rules_by_range.items():
        for rule in rules:
            _check_bounds(spec, rule, range_name)
    return []


def effect_of(limit_range: dict[str, Any]) -> list[Any]:
    """Return a LimitRange's bounds and defaults in a form that is equal for its manifest and for the stored object."""
    return [
        [rule.get("type"), *(exact_amounts(rule.get(field) or {}) for field in ("min", "max", "maxLimitRequestRatio"))]
        + [exact_amounts(_defaults([rule], side)) for side in SIDES]
        for rule in dig(limit_range, "spec", "limits") or ()
    ]


def _defaults(rules: list[_Rule], side: str) -> dict[str, str]:
    """Return the default `requests` or `limits` that one LimitRange gives to a container."""
    defaults: dict[str, str] = {}
    for rule in rules:
        if rule.get("type") == "Container":
            for field in _DEFAULTING_FIELDS[side]:
                defaults.update(rule.get(field) or {})
    return defaults


def _first_wins(defaults_by_range: list[dict[str, str]]) -> dict[str, str]:
    return {resource: quantity for defaults in reversed(defaults_by_range) for resource, quantity in defaults.items()}


def _do_defaults_conflict(container: dict[str, Any], defaults_by_range: list[dict[str, str]]) -> bool:
    """Return whether two LimitRanges differ on a request that the container leaves out. Either of them may win."""
    chosen = _first_wins(defaults_by_range)
    own_requests = container["resources"]["requests"]
    return any(
        resource not in own_requests and quantity != chosen[resource]
        for defaults in defaults_by_range
        for resource, quantity in defaults.items()
    )


def _check_requests_within_limits(container: dict[str, Any]) -> None:
    requests, limits = container["resources"]["requests"], container["resources"]["limits"]
    for resource, limit in limits.items():
        request = requests.get(resource, 0)
        if parse_quantity(request) > parse_quantity(limit):
            raise RefusedError(
                f"container {container.get('name')} requests {request} of {resource}, over its limit of {limit}",
                f"set a {resource} limit of at least {request}; without one, a LimitRange's default applies",
            )


def _check_bounds(spec: dict[str, Any], rule: _Rule, range_name: str) -> None:
    for requests, limits in _bounded_sizes(spec, rule):
        if violation := next(_violations(rule, requests, limits), None):
            raise RefusedError(violation, f"keep the resources within LimitRange {range_name}")


def _bounded_sizes(spec: dict[str, Any], rule: _Rule) -> Iterator[tuple[ExactAmounts, ExactAmounts]]:
    """Yield the requests and the limits that a rule bounds: those of every container, or those of the whole pod."""
    if rule.get("type") == "Container":
        for container in all_containers(spec):
            yield exact_amounts(container["resources"]["requests"]), exact_amounts(container["resources"]["limits"])
    elif rule.get("type") == "Pod":
        yield _pod_total(spec, "requests"), _pod_total(spec, "limits")


def _pod_total(spec: dict[str, Any], side: str) -> ExactAmounts:
    return {**containers_total(spec, side), **exact_amounts(resources_of(spec, side))}


def _violations(rule: _Rule, requests: ExactAmounts, limits: ExactAmounts) -> Iterator[str]:
    """Yield the ways in which the sizes break a rule, in the API server's words."""
    scope = rule["type"]
    for resource, minimum in (rule.get("min") or {}).items():
        if resource not in requests or requests[resource] < parse_quantity(minimum):
            yield f"minimum {resource} usage per {scope} is {minimum}, but request is {_shown(requests, resource)}"
    for resource, maximum in (rule.get("max") or {}).items():
        if resource not in limits or limits[resource] > parse_quantity(maximum):
            yield f"maximum {resource} usage per {scope} is {maximum}, but limit is {_shown(limits, resource)}"
        elif requests.get(resource, 0) > parse_quantity(maximum):
            yield f"maximum {resource} usage per {scope} is {maximum}, but request is {_shown(requests, resource)}"
    for resource, ratio in (rule.get("maxLimitRequestRatio") or {}).items():
        request, limit = requests.get(resource), limits.get(resource)
        if not request or not limit or limit > request * parse_quantity(ratio):
            sizes = f"limit is {_shown(limits, resource)} and request is {_shown(requests, resource)}"
            yield f"{resource} max limit to request ratio per {scope} is {ratio}, but {sizes}"


def _shown(amounts: ExactAmounts, resource: str) -> str:
    return format_quantity(amounts[resource], binary=resource != "cpu") if resource in amounts else "not set"
