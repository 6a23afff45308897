"""Who else writes the fields that we patch, and what their next deploy will do."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..._errors import Warn
from ..._objects.kinds import KINDS, display_name, is_workload
from ..._objects.reference import Manifest
from ..._schema.changes import Change, Path, path_text
from ..._wording import abridged

_REVERTS = "puts its own values back and leaves our other settings, which can strand pods"
_CONFLICTS = "fails with a field conflict unless it is forced"
_USE_HELM_ROLE = "Use the podspec.core.helm role, which applies the settings before Helm writes"
_USE_DEFINITION = "Put the settings into the manifest with the merge filter or a `definition`"
_MANAGERS = {
    ("helm", "Update"): ("Helm", f"upgrade {_REVERTS}. {_USE_HELM_ROLE}"),
    ("helm", "Apply"): ("Helm", f"upgrade {_CONFLICTS}. {_USE_HELM_ROLE}"),
    ("kubectl-client-side-apply", "Update"): ("kubectl apply", f"run {_REVERTS}. {_USE_DEFINITION}"),
}


def warn_of_managers(changed: Sequence[tuple[Manifest, Sequence[Change]]], warn: Warn) -> None:
    """Workloads share a warning where the same manager owns the same fields."""
    found: dict[tuple[str, str, str], list[str]] = {}
    uids = {live["metadata"]["uid"] for live, _changes in changed}
    for live, changes in changed:
        fields: dict[tuple[str, str], dict[str, None]] = {}
        for manager, path in _contested(live, [each.path for each in changes if not each.is_bookkeeping], uids):
            fields.setdefault(manager, {})[path_text(path)] = None
        for manager, paths in fields.items():
            found.setdefault((*manager, abridged(paths, 4)), []).append(display_name(live))
    for (name, outcome, listed), workloads in found.items():
        warn(f"{name} owns {listed} of {abridged(workloads, 5)}. Its next {outcome}.")


def _contested(live: Manifest, paths: list[Path], set_too: set[str]) -> Iterator[tuple[tuple[str, str], Path]]:
    """`set_too` holds the UIDs of all that this run sets. Such an owner's values are ours."""
    for owner in (each for each in live["metadata"].get("ownerReferences") or () if each["uid"] not in set_too):
        outcome = "reconcile may put its own values back. Set them in that resource, or use the admission role"
        yield from (((f"The controller of {owner['kind']} {owner['name']}", outcome), path[:2]) for path in paths)
    for entry in live["metadata"].get("managedFields") or ():
        name, operation = entry.get("manager", ""), entry.get("operation")
        applier = (f"Server-side apply by {name}", f"apply {_CONFLICTS}. {_USE_DEFINITION}")
        if manager := _MANAGERS.get((name, operation), applier if operation == "Apply" else None):
            for path in paths:
                if length := _owned_length(
                    entry.get("fieldsV1") or {}, KINDS[live["kind"]].template_path if is_workload(live) else (), path
                ):
                    yield manager, path[:length]


def _owned_length(fields: dict[str, Any], prefix: Path, path: Path) -> int:
    """How many steps of the path lead to something that the manager owns; 0 for nothing."""
    for depth, step in enumerate((*prefix, *path)):
        below = fields.get(f"f:{step}") if isinstance(step, str) else _entry(fields, step)
        if below is None:
            # Kubernetes tracks nodeSelector and the lists without keys only as a whole.
            is_whole = not fields and depth > len(prefix) and (isinstance(step, dict) or "nodeSelector" in path)
            return depth - len(prefix) if is_whole else 0
        fields = below
    return len(path)


def _entry(fields: dict[str, Any], step: dict[str, Any]) -> dict[str, Any] | None:
    keyed = ((json.loads(key[2:]), below) for key, below in fields.items() if key.startswith("k:"))
    return next((below for keys, below in keyed if all(keys.get(name) == step[name] for name in step)), None)
