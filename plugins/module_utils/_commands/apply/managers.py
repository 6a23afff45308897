"""Warns of others who write the fields that we patch, and says what their next deploy will do."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..._errors import Warn
from ..._objects.kinds import KINDS, display_name, is_workload
from ..._objects.reference import Manifest
from ..._plan.field_managers import Fields
from ..._schema.changes import Change, Path, path_text
from ..._wording import abridged


class _Manager(NamedTuple):
    """Someone else who writes an object. `next_write` completes the sentence "Its next ..."."""

    name: str
    next_write: str


_REVERTS = "puts its own values back and leaves our other settings, which can strand pods"
_CONFLICTS = "fails with a field conflict unless it is forced"
_RECONCILES = "reconcile may put its own values back. Set them in that resource, or use the admission role"
_USE_HELM_ROLE = "Use the podspec.core.helm role, which applies the settings before Helm writes"
_USE_DEFINITION = "Put the settings into the manifest with the merge filter or a `definition`"
# The keys are the `manager` and the `operation` of an entry in managedFields.
_KNOWN_MANAGERS = {
    ("helm", "Update"): _Manager("Helm", f"upgrade {_REVERTS}. {_USE_HELM_ROLE}"),
    ("helm", "Apply"): _Manager("Helm", f"upgrade {_CONFLICTS}. {_USE_HELM_ROLE}"),
    ("kubectl-client-side-apply", "Update"): _Manager("kubectl apply", f"run {_REVERTS}. {_USE_DEFINITION}"),
}


def warn_of_managers(changed: Sequence[tuple[Manifest, Sequence[Change]]], warn: Warn) -> None:
    """Warn of each manager that owns changed fields. Workloads with the same manager and fields share a warning."""
    changed_uids = {live["metadata"]["uid"] for live, _changes in changed}
    workloads_by_warning = defaultdict(list)
    for live, changes in changed:
        paths = [change.path for change in changes if not change.is_bookkeeping]
        fields_by_manager = defaultdict(list)
        for manager, path in [*_controlled(live, paths, changed_uids), *_managed(live, paths)]:
            fields_by_manager[manager].append(path_text(path))
        for manager, fields in fields_by_manager.items():
            workloads_by_warning[manager, abridged(dict.fromkeys(fields), 4)].append(display_name(live))
    for (manager, listed_fields), workloads in workloads_by_warning.items():
        warn(f"{manager.name} owns {listed_fields} of {abridged(workloads, 5)}. Its next {manager.next_write}.")


def _controlled(live: Manifest, paths: list[Path], changed_uids: set[str]) -> Iterator[tuple[_Manager, Path]]:
    """Yield the controller of each resource that owns the object, unless this run sets that resource too."""
    for reference in live["metadata"].get("ownerReferences") or ():
        if reference["uid"] not in changed_uids:
            controller = _Manager(f"The controller of {reference['kind']} {reference['name']}", _RECONCILES)
            for path in paths:
                yield controller, path[:2]


def _managed(live: Manifest, paths: list[Path]) -> Iterator[tuple[_Manager, Path]]:
    """Yield each deployer in managedFields, with each field of its own that one of the paths leads to or into."""
    template_path = KINDS[live["kind"]].template_path if is_workload(live) else ()
    for entry in live["metadata"].get("managedFields") or ():
        if manager := _deployer_of(entry):
            for path in paths:
                if owned_path := _owned_part(entry.get("fieldsV1") or {}, template_path, path):
                    yield manager, owned_path


def _deployer_of(entry: dict[str, Any]) -> _Manager | None:
    """Return the deployer behind an entry of managedFields, or None for a single edit that nothing will repeat."""
    name, operation = entry.get("manager", ""), entry.get("operation", "")
    if (name, operation) in _KNOWN_MANAGERS:
        return _KNOWN_MANAGERS[name, operation]
    if operation == "Apply":
        return _Manager(f"Server-side apply by {name}", f"apply {_CONFLICTS}. {_USE_DEFINITION}")
    return None


def _owned_part(fields: Fields, template_path: Path, path: Path) -> Path:
    """Return the start of the path that leads to something among the fields, which is empty if nothing does."""
    for depth, step in enumerate((*template_path, *path), start=-len(template_path)):
        subfields = fields.get(f"f:{step}") if isinstance(step, str) else _fields_of_entry(fields, step)
        if subfields is None:
            # Kubernetes tracks nodeSelector, and the lists without keys, only as a whole.
            is_tracked_whole = isinstance(step, dict) or "nodeSelector" in path
            return path[:depth] if is_tracked_whole and not fields and depth > 0 else ()
        fields = subfields
    return path


def _fields_of_entry(fields: Fields, step: dict[str, Any]) -> Fields | None:
    for key, subfields in fields.items():
        if key.startswith("k:") and step.items() <= json.loads(key.removeprefix("k:")).items():
            return subfields
    return None
