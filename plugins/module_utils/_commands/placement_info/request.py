"""The options of placement_info, read and checked before the cluster is asked anything."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._errors import PodspecError, Warn
from ..._findings.finding import Code
from ..._layers.layers import Layer, is_empty, read_layers
from ..._layers.where import Where
from ..._predict.pools.declared import read_node_pools
from ..._predict.pools.pool import Pool
from ..._selection.components import read_components
from ..._selection.selection import SelectionRequest
from ..._selection.selector import EVERY_NAMESPACE, read_names, read_namespaces
from ..._wording import suggestion, type_name

CODES = [code.value for code in Code]

OPTIONS: dict[str, dict[str, Any]] = {
    "definition": {"type": "raw"},
    "src": {"type": "raw"},
    "components": {"type": "raw"},
    "defaults": {"type": "raw"},
    "owner": {"type": "str", "default": "default"},
    "pending": {"type": "bool", "default": False},
    "name": {"type": "str"},
    "without_nodes": {"type": "raw"},
    "namespace": {"type": "raw"},
    "together": {"type": "bool", "default": False},
    "node_pools": {"type": "raw"},
    "snapshot": {"type": "path"},
    "fail_on": {"type": "raw"},
    "report": {"type": "path"},
}


class Request(NamedTuple):
    definition: Any
    paths: list[str]
    wanted: SelectionRequest
    defaults: list[Layer]
    pending: bool
    name: str | None
    without_nodes: Any
    together: bool
    node_pools: Sequence[Pool]
    fail_on: Sequence[str]

    @property
    def has_workloads(self) -> bool:
        return self.definition is not None or bool(self.paths or self.wanted.components)

    @property
    def is_drain(self) -> bool:
        return self.without_nodes is not None and not (self.has_workloads or self.pending)

    @property
    def namespace(self) -> str:
        """For manifests that name none."""
        names = self.wanted.namespaces
        return names[0] if len(names) == 1 and names[0] != EVERY_NAMESPACE else "default"


def read_request(options: dict[str, Any], prefix: str, warn: Warn) -> Request:
    components = read_components(options["components"], f"{prefix}components", warn)
    namespaces = read_namespaces(options["namespace"], Where(f"{prefix}namespace"), warn)
    defaults = read_layers(options["defaults"], f"{prefix}defaults", warn)
    request = Request(
        options["definition"],
        read_paths(options["src"], f"{prefix}src"),
        SelectionRequest(components, namespaces, options["owner"], prefix, has_defaults=bool(defaults)),
        defaults,
        options["pending"],
        options["name"],
        None if is_empty(options["without_nodes"]) else options["without_nodes"],
        options["together"],
        read_node_pools(options["node_pools"], f"{prefix}node_pools", warn),
        _codes(options["fail_on"], Where(f"{prefix}fail_on"), warn),
    )
    if not (request.has_workloads or request.pending or request.is_drain):
        subjects = ", ".join(prefix + each for each in ("src", "definition", "components", "pending", "without_nodes"))
        raise PodspecError(f"there is nothing to judge; give one of {subjects}")
    if components and options["snapshot"]:
        raise PodspecError(f"{prefix}components selects live workloads; remove {prefix}snapshot, or use {prefix}src")
    if request.defaults and not request.has_workloads:
        raise PodspecError(f"{prefix}defaults has no workload to go to; add {prefix}components or {prefix}src")
    if request.name and not request.pending:
        raise PodspecError(f"{prefix}name picks among Pending pods; add {prefix}pending, or use {prefix}components")
    return request


def read_paths(value: Any, label: str) -> list[str]:
    paths = [] if is_empty(value) else value if isinstance(value, list) else [value]
    for path in paths:
        if not path or not isinstance(path, str):
            raise PodspecError(f"{label}: expected the path of a file or a folder, got {type_name(path or None)}")
    return paths


def _codes(value: Any, where: Where, warn: Warn) -> list[str]:
    words = read_names(value, where, warn)
    for word in words:
        if word not in ("strict", *CODES):
            raise where.error(f"{word[:80]!r} is not the code of a finding; {suggestion(word, ('strict', *CODES))}")
    return list(words)
