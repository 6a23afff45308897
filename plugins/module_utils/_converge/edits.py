"""Plans the write to one object, and has the API server try it in a dry run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .._errors import PodspecError, abridged
from .._k8s.api import ApiError
from .._merge.service_account import with_service_account_alias
from .._objects.reference import Manifest, ObjectRef
from .._placement.result import Placement
from .._record.annotation import SPELLING, Entry, read_record, with_record
from .._record.owners import OwnerStack
from .._report.rows import Row
from .._schema.changes import Change, changes_between, path_text
from .._schema.shapes import ANY
from .._selection.search import Target
from .._sources.registry import source_of
from .definitions import apply_definition, as_stored, outline, unknown_fields
from .patches import locked_patch, merge_patch, without_server_fields
from .plan import Plan, Run, Write

_DRY_RUNS_AT_ONCE = 4


class Edit(NamedTuple):
    row: Row
    result: Manifest  # The object as it will be stored.
    write: Write | None = None
    changes: Sequence[Change] = ()  # To its pods.

    def placed(self, placements: dict[str, Placement]) -> Edit:
        row = self.row._replace(placements=placements)
        refusals = [each.refusal for each in placements.values() if each.refusal]
        return self._replace(row=row.failed(" ".join(refusals)) if refusals else row)


def as_plan(edits: Sequence[Edit]) -> Plan:
    return Plan([each.row for each in edits], [each.write for each in edits if each.write and not each.row.problem])


def plan_each(plan: Callable[[Target], Edit], targets: Iterable[Target]) -> list[Edit]:
    """A problem with one object goes into its row, so that a run names them all."""

    def attempt(target: Target) -> Edit:
        try:
            return plan(target)
        except PodspecError as error:
            return Edit(Row.of(target.manifest, "failed").failed(error), target.manifest)

    with ThreadPoolExecutor(_DRY_RUNS_AT_ONCE) as pool:
        return list(pool.map(attempt, targets))


def plan_edit(run: Run, owner: str, target: Target) -> Edit:
    """Sets the owner's settings afresh, in place of its earlier ones. Without settings, the owner leaves."""
    live, definition, settings = target
    definition = definition and as_stored(definition)
    ref, source = ObjectRef.of(target.manifest), source_of(target.manifest)
    record = read_record(live) if live else []
    former = next((entry for entry in record if entry.owner == owner), Entry(owner, []))
    current = _own_content(live or definition or {})
    stack = OwnerStack(source.shape, source.get(current), record, owner)
    base, own_outline = source.put(current, stack.pristine), former.manifest
    if definition:
        base = with_service_account_alias(base, apply_definition(base, former.manifest, _own_content(definition)))
        own_outline = outline(_own_content(definition))

    def merged(value: Manifest) -> Manifest:
        return source.get(source.merge(source.put(base, value), settings, run.warn)) if settings else value

    value = stack.rebuild(source.get(base), merged)
    wanted = with_service_account_alias(current, source.put(base, value))
    for rival, path in stack.overruled():
        run.warn(f"{ref}: owner {rival!r} came later and also sets {path_text(path)}; it wins")

    stored = current if live and wanted == current else _dry_run(run, live, wanted, is_undo=not settings)
    if settings and stored != wanted:
        source.check_stored(base, wanted, stored, settings, run.warn)
    own = Entry(owner, stack.own_changes(source.get(stored)), own_outline)
    is_recorded = own.says_the_same(former) and not stack.others_changed() if settings else former not in record
    if live and stored == current and is_recorded:
        return Edit(Row.of(current, "unchanged"), current)
    if edited := [path_text(path) for path in stack.left_as_edited(value) if path[0] != SPELLING]:
        run.warn(f"{ref}: someone has edited {abridged(edited)} since it was set, so it is not restored")
    if definition and (dropped := unknown_fields(wanted, stored)):
        run.warn(f"{ref}: the cluster does not know {abridged(dropped)} and drops it; mend the manifest")
    wanted = with_record(wanted, stack.entries(own if settings else None))
    inside = changes_between(source.shape, source.get(current), source.get(stored)) if live else own.changes
    changes = [change for change in inside if change.path[0] != SPELLING]  # Those are whole texts, env values and all.
    if not live:
        return Edit(Row.of(stored, "created", changes), stored, Write("create", wanted), changes)
    outside = changes_between(ANY, source.put(current, value), source.put(stored, value))
    row = Row.of(stored, "changed" if settings else "restored", [*changes, *(outside if definition else ())])
    return Edit(row, stored, Write("patch", locked_patch(live, wanted)), changes)


def plan_replacement(run: Run, live: Manifest | None, manifest: Manifest) -> Edit:
    """For an object that is wholly ours, and so needs no record. Only others' labels and annotations stay."""
    if not live:
        return Edit(Row.of(manifest, "created"), _dry_run(run, None, manifest), Write("create", manifest))
    current = without_server_fields(live)
    wanted = {**manifest, "metadata": apply_definition(current, {}, manifest)["metadata"]}
    stored = _dry_run(run, live, wanted)
    if stored == current:
        return Edit(Row.of(current, "unchanged"), current)
    row = Row.of(stored, "changed", list(changes_between(ANY, current, stored)))
    return Edit(row, stored, Write("patch", locked_patch(live, wanted)))


def _own_content(manifest: Manifest) -> Manifest:
    return with_record(without_server_fields(manifest), [])


def _dry_run(run: Run, live: Manifest | None, wanted: Manifest, is_undo: bool = False) -> Manifest:
    try:
        stored = run.api.dry_run(merge_patch(_own_content(live), wanted) if live else wanted, create=live is None)
    except ApiError as error:
        # Deleted or created since the read, or in a namespace that this run creates: the write will tell.
        if error.status in (404, 409):
            return wanted
        if error.status == 403 and run.check_mode and " cannot " in str(error):
            run.warn("These credentials may not write, so the API server could not check the changes")
            return wanted
        mend = ". If a later edit depends on what would be undone, take that edit back first" if is_undo else ""
        raise PodspecError(f"the cluster would refuse the change: {error}{mend}") from None
    if live and stored["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"]:
        stored["metadata"] = wanted["metadata"]  # A controller's annotations since the read are no change of ours.
    return _own_content(stored)
