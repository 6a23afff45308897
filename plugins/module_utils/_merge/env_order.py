"""Orders environment variables, because Kubernetes expands $(NAME) only from variables earlier in the list."""

from __future__ import annotations

import heapq
import re
from collections.abc import Collection
from typing import Any

from .._errors import PodspecError
from .._wording import abridged

# `$$` is matched first because it is an escaped dollar sign: `$$(NAME)` is no reference.
_REFERENCE = re.compile(r"\$\$|\$\(([^()$]+)\)")


def in_reference_order(env: list[dict[str, Any]], set_by_layers: Collection[str]) -> list[dict[str, Any]]:
    """Return the variables with each one after those that it refers to, and otherwise in the order that they had.

    `set_by_layers` names the variables that layers have set. A reference from any other variable to a later one did
    not work in the target either, and is left so.
    """
    # This is a topological sort of the variables' indexes, which always takes the lowest index that is ready.
    waiting_for = _referenced_indexes(env, set_by_layers)
    dependants: list[list[int]] = [[] for _variable in env]
    for index, referenced in enumerate(waiting_for):
        for referenced_index in referenced:
            dependants[referenced_index].append(index)
    ready = [index for index, referenced in enumerate(waiting_for) if not referenced]
    ordered = []
    while ready:
        index = heapq.heappop(ready)
        ordered.append(env[index])
        for dependant in dependants[index]:
            waiting_for[dependant].remove(index)
            if not waiting_for[dependant]:
                heapq.heappush(ready, dependant)
    unplaced = [variable["name"] for variable, referenced in zip(env, waiting_for) if referenced]
    if unplaced:
        raise PodspecError(
            f"the references in {abridged(unplaced)} go in a circle; remove one, or write $$(NAME) to keep it as text"
        )
    return ordered


def _referenced_indexes(env: list[dict[str, Any]], set_by_layers: Collection[str]) -> list[set[int]]:
    """Return, for each variable, the indexes of the variables that must come before it."""
    indexes_by_name: dict[Any, list[int]] = {}
    for index, variable in enumerate(env):
        indexes_by_name.setdefault(variable.get("name"), []).append(index)
    references = []
    for index, variable in enumerate(env):
        names = _REFERENCE.findall(str(variable.get("value", "")))
        referenced = {other for name in names for other in indexes_by_name.get(name, ()) if other != index}
        if variable.get("name") not in set_by_layers:
            referenced = {other for other in referenced if other < index}
        references.append(referenced)
    return references
