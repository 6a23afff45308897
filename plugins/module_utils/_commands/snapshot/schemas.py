"""The schemas that a snapshot keeps: those of the workloads, and of every custom kind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._cluster.api import Api
from ..._cluster.concurrency import at_once
from ..._cluster.errors import tolerating
from ..._cluster.kinds import WORKLOAD_KINDS, api_root
from ..._cluster.schemas import KINDS_OF_SCHEMA
from ..._errors import PodspecError, Warn
from ..._objects.kinds import dig
from ..._sources.registry import is_custom_group
from ..._wording import abridged

Schemas = dict[str, Any]


def published_schemas(api: Api, warn: Warn) -> Schemas:
    """Return the schemas by name, with all that they refer to, and without their descriptions."""
    roots = {api_root(kind.api_version) for kind in WORKLOAD_KINDS.values()}
    served: list[str] = []
    with tolerating(403, 404):
        served = [f"/{path}" for path in api.read("/openapi/v3").get("paths") or ()]
    paths = [path for path in served if path in roots or _is_of_custom_group(path)]

    def read(path: str) -> Schemas:
        return _needed(dig(api.read(f"/openapi/v3{path}"), "components", "schemas") or {})

    schemas, unread = {}, []
    for path, outcome in zip(paths, at_once(read, paths)):
        # One extension whose API server is down must not cost the whole snapshot.
        if isinstance(outcome, PodspecError):
            unread.append(path.removeprefix("/apis/"))
        else:
            schemas.update(outcome)
    if unread or not paths:
        warn(f"The snapshot lacks the schemas of {abridged(unread) or 'all kinds'}, which could not be read.")
    return schemas


def _is_of_custom_group(path: str) -> bool:
    steps = path.split("/")
    return len(steps) == 4 and steps[1] == "apis" and is_custom_group(steps[2])


def _needed(published: Schemas) -> Schemas:
    unvisited = [
        name for name, schema in published.items() if any(map(_may_hold_pods, schema.get(KINDS_OF_SCHEMA, ())))
    ]
    needed = {}
    while unvisited:
        name = unvisited.pop()
        if name in published and name not in needed:
            needed[name] = _without_descriptions(published[name])
            unvisited += _references(needed[name])
    return needed


def _may_hold_pods(names: dict[str, str]) -> bool:
    if is_custom_group(names["group"]):
        return True
    return names["kind"] in WORKLOAD_KINDS


def _without_descriptions(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_descriptions, value))
    if not isinstance(value, dict):
        return value
    # A field may be called `description` too, and then it has a schema in place of the text.
    return {
        key: _without_descriptions(item)
        for key, item in value.items()
        if not (key == "description" and isinstance(item, str))
    }


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get("$ref"), str):
        yield value["$ref"].rpartition("/")[2]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _references(item)
