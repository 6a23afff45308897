"""Requests against their limits, once all layers are merged."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._errors import PodspecError
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.quantity import parse_quantity


def check_requests_fit(history: list[tuple[str, Any]], path: str) -> None:
    """`history` is one resources mapping after each step, with the step's name."""
    name, final = history[-1]
    requests = dig(final, "requests")
    for resource, request in requests.items() if isinstance(requests, dict) else ():
        limit = dig(final, "limits", resource)
        where = Where(name, f"{path}.requests.{resource}")
        if None not in (request, limit) and where.call(parse_quantity, str(request)) > where.call(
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
