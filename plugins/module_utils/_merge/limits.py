"""Checks that no request is above its limit, once all layers are merged."""

from __future__ import annotations

from typing import Any

from .._errors import PodspecError
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.quantity import parse_quantity


def check_requests_fit(history: list[tuple[str, Any]], path: str) -> None:
    """Refuse a request that is above its limit, and name the layers that set the two.

    `history` holds each layer's name and the `resources` mapping after that layer. `path` is the mapping's place.
    """
    last_layer, resources = history[-1]
    requests = dig(resources, "requests")
    if not isinstance(requests, dict):
        return
    for resource, request in requests.items():
        limit = dig(resources, "limits", resource)
        if request is None or limit is None:
            continue
        where = Where(last_layer, f"{path}.requests.{resource}")
        if where.call(parse_quantity, str(request)) > where.call(parse_quantity, str(limit)):
            request_layer = _last_layer_to_change(history, "requests", resource)
            limit_layer = _last_layer_to_change(history, "limits", resource)
            raise PodspecError(
                f"{path}: the {resource} request {request} (from {request_layer}) is above its limit {limit} "
                f"(from {limit_layer}); lower the request or raise the limit"
            )


def _last_layer_to_change(history: list[tuple[str, Any]], side: str, resource: str) -> str:
    last_layer, last_amount = "", None
    for layer_name, resources in history:
        amount = dig(resources, side, resource)
        if amount != last_amount:
            last_layer, last_amount = layer_name, amount
    return last_layer
