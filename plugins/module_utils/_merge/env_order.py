"""Kubernetes expands $(NAME) only from variables that stand earlier in the list."""

from __future__ import annotations

import heapq
import re
from collections.abc import Collection
from typing import Any

from .._errors import PodspecError
from .._wording import abridged

_REFERENCE = re.compile(r"\$\$|\$\(([^()$]+)\)")


def in_reference_order(env: list[dict[str, Any]], set_by_layers: Collection[str]) -> list[dict[str, Any]]:
    """Moves a variable down only as far as its references need. The target's working references keep working."""
    places: dict[Any, list[int]] = {}
    for place, variable in enumerate(env):
        places.setdefault(variable.get("name"), []).append(place)
    waiting_for = [
        {
            other
            for name in _REFERENCE.findall(str(variable.get("value", "")))
            for other in places.get(name, ())
            if other < place or (other > place and variable.get("name") in set_by_layers)
        }
        for place, variable in enumerate(env)
    ]
    dependants: list[list[int]] = [[] for _variable in env]
    for place, others in enumerate(waiting_for):
        for other in others:
            dependants[other].append(place)
    ready = [place for place, others in enumerate(waiting_for) if not others]
    ordered = []
    while ready:
        place = heapq.heappop(ready)
        ordered.append(env[place])
        for dependant in dependants[place]:
            waiting_for[dependant].remove(place)
            if not waiting_for[dependant]:
                heapq.heappush(ready, dependant)
    if stuck := [variable["name"] for variable, others in zip(env, waiting_for) if others]:
        raise PodspecError(
            f"the references in {abridged(stuck)} go in a circle; remove one, or write $$(NAME) to keep it as text"
        )
    return ordered
