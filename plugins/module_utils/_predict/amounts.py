"""What a pod asks of a node, counted as the scheduler counts it: CPU in thousandths, all else in whole units."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from .._schema.quantity import format_quantity, parse_quantity

Amounts = dict[str, int]
Exact = dict[str, Fraction]
# A resource list as a cache key: a large cluster has many pods but few different sizes.
_Frozen = tuple[tuple[str, str], ...]
_NOTHING: dict[str, Any] = {}


def node_amounts(allocatable: Mapping[str, str]) -> Amounts:
    return {name: _units(name, quantity) for name, quantity in allocatable.items()}


def pod_requests(spec: Mapping[str, Any], status: Mapping[str, Any]) -> Amounts:
    """Includes the pod itself, as one of `pods`. The result is shared: do not change it."""
    containers, init = spec["containers"], spec.get("initContainers") or ()
    running = [_requests(each) for each in containers]
    starting = [(_requests(each), is_sidecar(each)) for each in init]
    if status.get("containerStatuses"):
        running = [_while_resizing(wish, each, status) for wish, each in zip(running, containers)]
        starting = [
            (_while_resizing(wish, each, status) if sidecar else wish, sidecar)
            for (wish, sidecar), each in zip(starting, init)
        ]
    pod_level = _requests(spec)
    if pod_level and status.get("resources") is not None:
        pod_level = _larger_size(pod_level, status, status)
    return _total(tuple(running), tuple(starting), pod_level, tuple((spec.get("overhead") or _NOTHING).items()))


def containers_total(spec: Mapping[str, Any], side: str) -> Exact:
    """The most that the containers' `requests` or `limits` come to at any one time."""
    return _peak(
        [resources_of(each, side).items() for each in spec["containers"]],
        [(resources_of(each, side).items(), is_sidecar(each)) for each in spec.get("initContainers") or ()],
    )


def resources_of(container_or_pod: Mapping[str, Any], side: str) -> dict[str, str]:
    return (container_or_pod.get("resources") or _NOTHING).get(side) or _NOTHING


def is_extended(resource: str) -> bool:
    """Whether a device plugin or the like offers it, as with nvidia.com/gpu."""
    return "/" in resource


def is_sidecar(init_container: Mapping[str, Any]) -> bool:
    return init_container.get("restartPolicy") == "Always"


def spelled(name: str, amount: int) -> str:
    if name == "cpu":
        return format_quantity(Fraction(amount, 1000))
    in_bytes = name in ("memory", "ephemeral-storage") or name.startswith("hugepages-")
    mebibyte = 2**20
    return format_quantity(-(-amount // mebibyte) * mebibyte if in_bytes else amount, binary=in_bytes)


def _requests(holder: Mapping[str, Any]) -> _Frozen:
    return tuple(((holder.get("resources") or _NOTHING).get("requests") or _NOTHING).items())


def _while_resizing(wish: _Frozen, container: Mapping[str, Any], status: Mapping[str, Any]) -> _Frozen:
    """A container that is being resized in place holds the larger of its two sizes."""
    for state in (*status["containerStatuses"], *(status.get("initContainerStatuses") or ())):
        if state["name"] == container["name"] and state.get("resources") is not None:
            return _larger_size(wish, state, status)
    return wish


def _larger_size(wish: _Frozen, state: Mapping[str, Any], status: Mapping[str, Any]) -> _Frozen:
    held = (_requests(state), tuple((state.get("allocatedResources") or _NOTHING).items()))
    if held[0] == wish and held[1] in (wish, ()):
        return wish
    refused = any(each.get("reason") == "Infeasible" for each in status.get("conditions") or ())
    sizes = (*held[0], *held[1], *(() if refused else wish))
    return tuple(dict(sorted(sizes, key=lambda pair: parse_quantity(pair[1]))).items())


@lru_cache(maxsize=16384)
def _total(
    running: tuple[_Frozen, ...], starting: tuple[tuple[_Frozen, bool], ...], pod_level: _Frozen, overhead: _Frozen
) -> Amounts:
    total = _peak(running, starting)
    total.update((name, parse_quantity(quantity)) for name, quantity in pod_level)
    return {**{name: _units(name, amount) for name, amount in _plus(total, overhead).items() if amount}, "pods": 1}


def _peak(
    running: Iterable[Iterable[tuple[str, str]]], starting: Iterable[tuple[Iterable[tuple[str, str]], bool]]
) -> Exact:
    """An init container runs beside the sidecars before it, and the containers beside all sidecars."""
    steady: Exact = {}
    moments = []
    for amounts, sidecar in starting:
        moments.append(_plus(steady, amounts))
        if sidecar:
            steady = moments[-1]
    for amounts in running:
        steady = _plus(steady, amounts)
    peak = dict(steady)
    for moment in moments:
        peak.update({name: max(amount, peak.get(name, amount)) for name, amount in moment.items()})
    return peak


def _plus(total: Exact, amounts: Iterable[tuple[str, str]]) -> Exact:
    return {**total, **{name: total.get(name, 0) + parse_quantity(quantity) for name, quantity in amounts}}


@lru_cache(maxsize=4096)
def _units(name: str, amount: str | Fraction) -> int:
    exact = amount if isinstance(amount, Fraction) else parse_quantity(amount)
    return math.ceil(exact * 1000 if name == "cpu" else exact)
