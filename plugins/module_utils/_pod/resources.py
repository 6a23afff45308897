"""Resource names, and requests against their limits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from .._errors import PodspecError, suggestion
from .kinds import dig
from .labels import check_label_key
from .quantity import parse_quantity
from .schema import fold
from .where import Where

_NATIVE = {fold(name): name for name in ("cpu", "memory", "ephemeral-storage", "storage")}


def resource_name(name: str) -> str:
    if "/" in name:
        check_label_key(name)
        return name
    if pages := re.fullmatch(r"hugepages([0-9]+)([kmg])i", fold(name)):
        return f"hugepages-{pages[1]}{pages[2].upper()}i"
    if fold(name) not in _NATIVE:
        known = suggestion(name, [*_NATIVE.values(), "hugepages-2Mi"])
        raise PodspecError(f"unknown resource; {known} (others need a domain, as in nvidia.com/gpu)")
    return _NATIVE[fold(name)]


def doubts(amounts: dict[str, Any]) -> Iterator[str]:
    """Amounts that Kubernetes accepts and hardly anyone means."""
    for name, amount in amounts.items():
        if name in ("memory", "ephemeral-storage", "storage") and re.fullmatch(r"[0-9]{1,7}m", str(amount)):
            yield f"{name}: {amount} counts thousandths of a byte; did you mean {amount[:-1]}Mi?"
        elif name == "cpu" and str(amount).endswith(("M", "Mi", "G", "Gi")):
            yield f"cpu: {amount} is millions of cores; did you mean {amount.rstrip('MGi')}m?"


def check_requests_fit(history: list[tuple[str, Any]], path: str) -> None:
    """`history` is one resources mapping after each step, with the step's name."""
    name, final = history[-1]
    requests = dig(final, "requests")
    for resource, request in requests.items() if isinstance(requests, dict) else ():
        limit = dig(final, "limits", resource)
        where = Where(name, f"{path}.requests.{resource}")
        if None not in (request, limit) and where.attempt(parse_quantity, str(request)) > where.attempt(
            parse_quantity, str(limit)
        ):
            requester, limiter = (
                _origin((step, dig(resources, side, resource)) for step, resources in history)
                for side in ("requests", "limits")
            )
            raise PodspecError(
                f"{path}: the {resource} request {request} (from {requester}) is above its limit {limit} "
                f"(from {limiter}); lower the request or raise the limit"
            )


def _origin(values: Iterable[tuple[str, Any]]) -> str:
    origin, current = "", None
    for step, value in values:
        if value != current:
            origin, current = step, value
    return origin
