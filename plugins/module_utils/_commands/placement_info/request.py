"""The options of placement_info, read and checked before the cluster is asked anything."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._errors import PodspecError, Warn
from ..._findings.check import Check, Preflight
from ..._findings.finding import Code, Finding
from ..._layers.layers import Layer, is_empty, read_layers
from ..._layers.where import Where
from ..._plan.accept import read_accept
from ..._predict.pools.declared import read_node_pools
from ..._predict.pools.pool import Pool
from ..._selection.components import read_components
from ..._selection.selection import SelectionRequest
from ..._selection.selector import EVERY_NAMESPACE, read_names, read_namespaces
from ..._wording import suggestion, type_name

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
    "accept": {"type": "raw"},
    "report": {"type": "path"},
}


_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")
_SUBJECTS = ("src", "definition", "components", "pending", "without_nodes")
_FAIL_ON_CHOICES = (Preflight.STRICT.value, *(code.value for code in Code))


class Request(NamedTuple):
    """The checked options."""

    definition: Any
    src: list[str]
    selection: SelectionRequest
    defaults: list[Layer]
    pending: bool
    name: str | None
    without_nodes: Any
    together: bool
    node_pools: Sequence[Pool]
    fail_on: Sequence[str]
    # This holds the entries of `accept`, and tells what `strict` fails for.
    check: Check

    @property
    def prefix(self) -> str:
        """What the user writes before an option's name."""
        return self.selection.prefix

    @property
    def has_workloads(self) -> bool:
        """Whether the task gives workloads to judge, as manifests or as components."""
        return self.definition is not None or bool(self.src or self.selection.components)

    @property
    def is_drain(self) -> bool:
        """Whether `without_nodes` is the only subject."""
        return self.without_nodes is not None and not (self.has_workloads or self.pending)

    @property
    def default_namespace(self) -> str:
        """The namespace of manifests that name none."""
        namespaces = self.selection.namespaces
        return namespaces[0] if len(namespaces) == 1 and namespaces[0] != EVERY_NAMESPACE else "default"

    def is_failed_by(self, finding: Finding) -> bool:
        """Return whether the finding fails the task. `strict` means what it means for a task that writes."""
        if Preflight.STRICT.value in self.fail_on and self.check.is_stopped_by(finding):
            return True
        return not finding.is_accepted and finding.code.value in self.fail_on


def read_request(options: dict[str, Any], prefix: str, warn: Warn) -> Request:
    """Check the options, and that they go together."""
    _refuse_standard_input(options["snapshot"], f"{prefix}snapshot")
    components = read_components(options["components"], f"{prefix}components", warn)
    namespaces = read_namespaces(options["namespace"], Where(f"{prefix}namespace"), warn)
    defaults = read_layers(options["defaults"], f"{prefix}defaults", warn)
    request = Request(
        definition=options["definition"],
        src=read_paths(options["src"], f"{prefix}src"),
        selection=SelectionRequest(components, namespaces, options["owner"], prefix, has_defaults=bool(defaults)),
        defaults=defaults,
        pending=options["pending"],
        name=options["name"],
        without_nodes=None if is_empty(options["without_nodes"]) else options["without_nodes"],
        together=options["together"],
        node_pools=read_node_pools(options["node_pools"], f"{prefix}node_pools", warn),
        fail_on=_read_fail_on(options["fail_on"], Where(f"{prefix}fail_on"), warn),
        check=Check(
            Preflight.STRICT, f"{prefix}fail_on", accept=read_accept(options["accept"], f"{prefix}accept", warn)
        ),
    )
    if not (request.has_workloads or request.pending or request.is_drain):
        subjects = ", ".join(prefix + subject for subject in _SUBJECTS)
        raise PodspecError(f"there is nothing to judge; give one of {subjects}")
    if components and options["snapshot"]:
        raise PodspecError(f"{prefix}components selects live workloads; remove {prefix}snapshot, or use {prefix}src")
    if request.defaults and not request.has_workloads:
        raise PodspecError(f"{prefix}defaults has no workload to go to; add {prefix}components or {prefix}src")
    if request.name and not request.pending:
        raise PodspecError(f"{prefix}name picks among Pending pods; add {prefix}pending, or use {prefix}components")
    return request


def read_paths(value: Any, label: str) -> list[str]:
    """Return the paths in an option that takes one path or a list of them."""
    if is_empty(value):
        return []
    paths = value if isinstance(value, list) else [value]
    for path in paths:
        if not path or not isinstance(path, str):
            raise PodspecError(f"{label}: expected the path of a file or a folder, got {type_name(path or None)}")
        _refuse_standard_input(path, label)
    return paths


def _refuse_standard_input(path: Any, label: str) -> None:
    if path in _STANDARD_INPUT:
        raise PodspecError(
            f"{label}: Ansible does not pass its standard input on to a task, so {path} cannot be read; save the input "
            "to a file first, as in `helm template app > rendered.yml`, and name that file"
        )


def _read_fail_on(value: Any, where: Where, warn: Warn) -> list[str]:
    words = read_names(value, where, warn)
    for word in words:
        if word not in _FAIL_ON_CHOICES:
            raise where.error(f"{word[:80]!r} is not the code of a finding; {suggestion(word, _FAIL_ON_CHOICES)}")
    return list(words)
