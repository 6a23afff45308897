"""Plans one reversible, locked write. Every role that patches objects goes through here."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._converge.definitions import apply_definition, outline, unknown_fields
from .._errors import PodspecError, Warn, abridged
from .._k8s.api import Api, ApiError
from .._objects.kinds import display_name
from .._record.annotation import SPELLING, Entry, read_record, with_record
from .._record.owners import OwnerStack
from .._schema.changes import Change, changes_between, path_text
from .._schema.shapes import ANY, Shape

Manifest = dict[str, Any]
# Moving a fleet sends one and the same patch to every workload, and a dry run costs as much as a write.
ENOUGH_DRY_RUNS = 10
_SERVER_METADATA = ("resourceVersion", "generation", "managedFields", "uid", "creationTimestamp", "selfLink")


class View(NamedTuple):
    """The part of an object that settings reach and the undo record speaks of."""

    shape: Shape
    get: Callable[[Manifest], Any]
    put: Callable[[Manifest, Any], Manifest]


NO_VIEW = View(ANY, lambda manifest: {}, lambda manifest, part: manifest)


@dataclass(frozen=True)
class Run:
    """What a planner knows of the run that it plans for."""

    api: Api
    warn: Warn
    check_mode: bool = False
    only: list[str] | None = None  # On a retry, the display names of the objects to plan again.
    accepted: Counter[str] = field(default_factory=Counter)  # How often each patch has passed a dry run unaltered.

    def covers(self, name: str) -> bool:
        return self.only is None or name in self.only


class Edit(NamedTuple):
    result: Manifest  # The object as it will be stored.
    write: Manifest | None  # A merge patch with its lock, or a whole new object. None when nothing changes.
    changes: list[Change]  # Within the view.
    other_changes: list[Change]  # Outside it, from a definition.
    action: str  # unchanged, changed, restored, created or deleted


def plan_edit(
    run: Run,
    live: Manifest | None,
    view: View,
    owner: str,
    edit: Callable[[Manifest], Manifest] | None,
    definition: Manifest | None = None,
) -> Edit:
    """`edit` gets the object without this owner's earlier changes. None takes those back and removes its record."""
    source = live or definition or {}
    record = read_record(live) if live else []
    former = next((entry for entry in record if entry.owner == owner), Entry(owner, []))
    current = _own_content(source)
    stack = OwnerStack(view.shape, view.get(current), record, owner)
    base = view.put(current, stack.pristine)
    own_outline = former.manifest if edit else None
    if definition:
        base = apply_definition(base, former.manifest, _own_content(definition))
        own_outline = outline(_own_content(definition))
    part = stack.rebuild(view.get(base), lambda each: view.get(edit(view.put(base, each))) if edit else each)
    wanted = view.put(base, part)
    for rival, path in stack.overruled():
        run.warn(f"{display_name(source)}: owner {rival!r} came later and also sets {path_text(path)}; it wins")

    stored = current if live and wanted == current else _dry_run(run, live, wanted, is_undo=not edit)
    own = Entry(owner, stack.own_changes(view.get(stored)), own_outline)
    is_recorded = own.says_the_same(former) and not stack.others_changed() if edit else former not in record
    if live and stored == current and is_recorded:
        return Edit(current, None, [], [], "unchanged")
    if edited := [path_text(path) for path in stack.left_as_edited(part) if path[0] != SPELLING]:
        run.warn(
            f"{display_name(source)}: someone has edited {abridged(edited)} since it was set, so it is not restored"
        )
    if definition and (dropped := unknown_fields(wanted, stored)):
        run.warn(
            f"{display_name(source)}: the cluster does not know {abridged(dropped)} and drops it; mend the manifest"
        )
    wanted = with_record(wanted, stack.entries(own if edit else None))
    if not live:
        return Edit(stored, wanted, own.changes, [], "created")
    inside = changes_between(view.shape, view.get(current), view.get(stored))
    outside = changes_between(ANY, view.put(current, part), view.put(stored, part)) if definition else ()
    return Edit(stored, _locked_patch(live, wanted), list(inside), list(outside), "changed" if edit else "restored")


def plan_replacement(run: Run, live: Manifest | None, manifest: Manifest) -> Edit:
    """For an object that is wholly ours, and so needs no record. Only others' labels and annotations stay."""
    if not live:
        return Edit(_dry_run(run, None, manifest), manifest, [], [], "created")
    current = _without_server_fields(live)
    metadata = apply_definition(current, {}, manifest)["metadata"]
    wanted = {**manifest, "metadata": metadata}
    stored = _dry_run(run, live, wanted)
    if stored == current:
        return Edit(current, None, [], [], "unchanged")
    return Edit(stored, _locked_patch(live, wanted), list(changes_between(ANY, current, stored)), [], "changed")


def _own_content(manifest: Manifest) -> Manifest:
    return with_record(_without_server_fields(manifest), [])


def _without_server_fields(manifest: Manifest) -> Manifest:
    metadata = {key: value for key, value in manifest["metadata"].items() if key not in _SERVER_METADATA}
    return {**{key: value for key, value in manifest.items() if key != "status"}, "metadata": metadata}


def _dry_run(run: Run, live: Manifest | None, wanted: Manifest, is_undo: bool = False) -> Manifest:
    """Has the API server judge a write before the first real one is made."""
    body = _patch(_own_content(live), wanted) if live else wanted
    nameless = json.dumps({**body, "metadata": {**body["metadata"], "name": None}}, sort_keys=True)
    if run.accepted[nameless] >= ENOUGH_DRY_RUNS:
        return wanted
    try:
        stored = run.api.dry_run(body, create=live is None)
    except ApiError as error:
        # Deleted or created since the read, or in a namespace that this run creates: the write will tell.
        if error.status in (404, 409):
            return wanted
        if error.status == 403 and run.check_mode and " cannot " in str(error):
            run.warn("These credentials may not write, so the API server could not check the changes")
            return wanted
        mend = ". If a later edit depends on what would be undone, take that edit back first" if is_undo else ""
        raise PodspecError(f"{display_name(wanted)}: the cluster would refuse the change: {error}{mend}") from None
    if live and stored["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"]:
        stored["metadata"] = wanted["metadata"]  # A controller's annotations since the read are no change of ours.
    stored = _own_content(stored)
    if stored == wanted:
        run.accepted[nameless] += 1
    return stored


def _locked_patch(live: Manifest, wanted: Manifest) -> Manifest:
    patch = _patch(_without_server_fields(live), wanted)
    patch["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"]
    return patch


def _patch(current: Manifest, wanted: Manifest) -> Manifest:
    """A JSON merge patch that names its object. Lists are complete, which is safe only under the lock."""
    patch = _difference(current, wanted)
    names = {key: wanted["metadata"][key] for key in ("name", "namespace") if key in wanted["metadata"]}
    metadata = {**patch.get("metadata", {}), **names}
    return {**patch, "apiVersion": wanted["apiVersion"], "kind": wanted["kind"], "metadata": metadata}


def _difference(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    patch = {}
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if before != after:
            patch[key] = _difference(before, after) if isinstance(before, dict) and isinstance(after, dict) else after
    return patch
