"""What a pod asks of a node, counted as the scheduler counts it: CPU in thousandths, all else in whole units."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from .._schema.quantity import format_quantity, parse_quantity

# Both map a resource's name to an amount. `Amounts` are rounded up to the scheduler's units.
Amounts = dict[str, int]
ExactAmounts = dict[str, Fraction]
# A container's resources have these two sides.
SIDES = ("requests", "limits")

# Pairs of a resource and a quantity can be a cache key. A large cluster has many pods but few different sizes.
_Size = tuple[tuple[str, str], ...]
_Quantities = Iterable[tuple[str, str]]
_EMPTY: dict[str, Any] = {}
_MEBIBYTE = 2**20


def node_amounts(allocatable: Mapping[str, str]) -> Amounts:
    """Return a node's quantities in the scheduler's units."""
    return {resource: _in_scheduler_units(resource, quantity) for resource, quantity in allocatable.items()}


def pod_requests(spec: Mapping[str, Any], status: Mapping[str, Any]) -> Amounts:
    """Return what a pod holds of its node, including one of the node's `pods`.

    Pods of the same size share the result, so do not change it.
    """
    containers, init_containers = spec["containers"], spec.get("initContainers") or ()
    sizes = [_requested_size(container) for container in containers]
    init_sizes = [(_requested_size(container), is_sidecar(container)) for container in init_containers]
    if status.get("containerStatuses"):
        sizes = [_held_size(size, container, status) for size, container in zip(sizes, containers)]
        init_sizes = [
            (_held_size(size, container, status) if keeps_running else size, keeps_running)
            for (size, keeps_running), container in zip(init_sizes, init_containers)
        ]
    pod_level_size = _requested_size(spec)
    if pod_level_size and status.get("resources") is not None:
        pod_level_size = _size_while_resizing(pod_level_size, status, status)
    overhead = tuple((spec.get("overhead") or _EMPTY).items())
    return _pod_total(tuple(sizes), tuple(init_sizes), pod_level_size, overhead)


def containers_total(spec: Mapping[str, Any], side: str) -> ExactAmounts:
    """Return the most that the containers' `requests` or `limits` come to at any one time."""
    sizes = [resources_of(container, side).items() for container in spec["containers"]]
    init_containers = spec.get("initContainers") or ()
    init_sizes = [(resources_of(container, side).items(), is_sidecar(container)) for container in init_containers]
    return _peak(sizes, init_sizes)


def all_containers(spec: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a pod's containers and then its init containers."""
    return [*spec["containers"], *(spec.get("initContainers") or ())]


def resources_of(container_or_pod: Mapping[str, Any], side: str) -> dict[str, str]:
    """Return the `requests` or the `limits` of a container or a pod spec."""
    return (container_or_pod.get("resources") or _EMPTY).get(side) or _EMPTY


def exact_amounts(quantities: Mapping[str, str]) -> ExactAmounts:
    """Return the quantities as numbers, without rounding."""
    return {resource: parse_quantity(quantity) for resource, quantity in quantities.items()}


def is_extended(resource: str) -> bool:
    """Return whether a device plugin or the like offers the resource, as with nvidia.com/gpu."""
    return "/" in resource


def is_sidecar(init_container: Mapping[str, Any]) -> bool:
    """Return whether an init container keeps running beside the containers."""
    return init_container.get("restartPolicy") == "Always"


def format_amount(resource: str, amount: int) -> str:
    """Return an amount in the scheduler's units as a quantity for a message. Bytes are rounded up to mebibytes."""
    if resource == "cpu":
        return format_quantity(Fraction(amount, 1000))
    if resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-"):
        return format_quantity(math.ceil(Fraction(amount, _MEBIBYTE)) * _MEBIBYTE, binary=True)
    return format_quantity(amount, binary=False)


def _requested_size(container_or_pod: Mapping[str, Any]) -> _Size:
    # This repeats `resources_of`, to save a call for every container of the cluster.
    return tuple(((container_or_pod.get("resources") or _EMPTY).get("requests") or _EMPTY).items())


def _held_size(requested: _Size, container: Mapping[str, Any], pod_status: Mapping[str, Any]) -> _Size:
    """Return what a running container holds, which differs from its requests while it is resized in place."""
    for status in (*pod_status["containerStatuses"], *(pod_status.get("initContainerStatuses") or ())):
        if status["name"] == container["name"] and status.get("resources") is not None:
            return _size_while_resizing(requested, status, pod_status)
    return requested


def _size_while_resizing(requested: _Size, own_status: Mapping[str, Any], pod_status: Mapping[str, Any]) -> _Size:
    """Return, for every resource, the largest of what is requested, what is in effect and what is allocated.

    A request that the kubelet has found infeasible does not count.
    """
    in_effect = _requested_size(own_status)
    allocated = tuple((own_status.get("allocatedResources") or _EMPTY).items())
    if in_effect == requested and allocated in (requested, ()):
        return requested
    quantities = [*in_effect, *allocated]
    if not any(condition.get("reason") == "Infeasible" for condition in pod_status.get("conditions") or ()):
        quantities += requested
    # A mapping keeps the last quantity of a resource, which in this order is the largest.
    ascending = sorted(quantities, key=lambda pair: parse_quantity(pair[1]))
    return tuple(dict(ascending).items())


@lru_cache(maxsize=16384)
def _pod_total(
    sizes: tuple[_Size, ...], init_sizes: tuple[tuple[_Size, bool], ...], pod_level_size: _Size, overhead: _Size
) -> Amounts:
    total = _peak(sizes, init_sizes)
    # A request for the whole pod replaces the sum of its containers' requests.
    total.update(exact_amounts(dict(pod_level_size)))
    total = _plus(total, overhead)
    amounts = {resource: _in_scheduler_units(resource, amount) for resource, amount in total.items() if amount}
    return {**amounts, "pods": 1}


def _peak(sizes: Iterable[_Quantities], init_sizes: Iterable[tuple[_Quantities, bool]]) -> ExactAmounts:
    """Return the most that runs at once. Every init size comes with whether its container is a sidecar.

    An init container runs beside the sidecars before it, and the containers run beside all sidecars.
    """
    long_running: ExactAmounts = {}
    startup_totals = []
    for size, keeps_running in init_sizes:
        startup_total = _plus(long_running, size)
        startup_totals.append(startup_total)
        if keeps_running:
            long_running = startup_total
    for size in sizes:
        long_running = _plus(long_running, size)
    peak = dict(long_running)
    for startup_total in startup_totals:
        for resource, amount in startup_total.items():
            peak[resource] = max(amount, peak.get(resource, amount))
    return peak


def _plus(total: ExactAmounts, quantities: _Quantities) -> ExactAmounts:
    sums = {resource: total.get(resource, 0) + parse_quantity(quantity) for resource, quantity in quantities}
    return {**total, **sums}


@lru_cache(maxsize=4096)
def _in_scheduler_units(resource: str, amount: str | Fraction) -> int:
    exact = amount if isinstance(amount, Fraction) else parse_quantity(amount)
    return math.ceil(exact * 1000 if resource == "cpu" else exact)
