"""The options of podspec.core.manifests, read and checked before any file is."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..._errors import PodspecError, Warn
from ..._findings.check import Check
from ..._layers.layers import Layer
from ..._layers.settings import Settings
from ..._selection.components import Component
from ..._selection.selection import SelectionRequest
from ..._selection.selector import EVERY_NAMESPACE, Selector
from ..apply.request import OPTIONS as APPLY_OPTIONS
from ..apply.request import read_request as read_apply_request

_AS_FOR_APPLY = ("namespace", "defaults", "components", "ignore", "owner", "preflight", "accept", "node_pools")
OPTIONS: dict[str, dict[str, Any]] = {
    "path": {"type": "path"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "snapshot": {"type": "path"},
    "flux_substitutes": {"type": "bool"},
    **{name: APPLY_OPTIONS[name] for name in (*_AS_FOR_APPLY, "report", "request_timeout")},
}


class Request(NamedTuple):
    """The checked options."""

    path: str
    selection: SelectionRequest
    defaults: list[Layer]
    names_owner: bool
    check: Check
    snapshot: str | None
    flux_substitutes: bool | None

    @property
    def prefix(self) -> str:
        """What the user writes before an option's name."""
        return self.selection.prefix

    @property
    def is_undo(self) -> bool:
        """Whether the task has `state: absent`."""
        return self.selection.is_undo

    @property
    def only_namespace(self) -> str | None:
        """The task's namespace if it has just one, which is then that of the manifests that name none."""
        namespaces = self.selection.namespaces
        return namespaces[0] if len(namespaces) == 1 and namespaces[0] != EVERY_NAMESPACE else None


def read_request(options: dict[str, Any], prefix: str, warn: Warn) -> Request:
    """Check the options by the rules of podspec.core.apply, and by those that files add."""
    if not options["path"]:
        raise PodspecError(f"{prefix}path is missing; give a folder with a kustomization, or plain manifests")
    unset = {name: option.get("default") for name, option in APPLY_OPTIONS.items()}
    shared = read_apply_request({**unset, **options}, prefix, warn)
    selection = shared.selection
    for component in selection.components:
        if component.definition is not None:
            raise PodspecError(f"{component.label}: the files are the definition; give name, label_selector or all")
    if not (selection.components or selection.is_undo):
        # An empty list may come from a variable, and must neither select everything nor take everything back.
        if options["components"] is not None:
            raise PodspecError(f"{prefix}components is empty; list some, or leave it out to mean every workload")
        if not shared.defaults:
            raise PodspecError(
                f"there is nothing to write; give {prefix}defaults or {prefix}components, or `{prefix}state: absent`"
            )
        selection = selection._replace(components=[Component(f"{prefix}defaults", Settings([]), Selector(is_all=True))])
    return Request(
        options["path"],
        selection,
        shared.defaults,
        shared.names_owner,
        shared.check,
        options["snapshot"],
        options["flux_substitutes"],
    )
