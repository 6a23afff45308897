"""Reads, merges and checks everything for podspec.core.apply, and gives the writes."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from .._converge.checks import checked_edits
from .._converge.edits import as_plan, plan_each, plan_edit
from .._converge.plan import Plan, Run
from .._errors import PodspecError, Warn, abridged
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._merge.containers import containers_of
from .._objects.kinds import is_workload, pod_template
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record
from .._record.owners import is_meant
from .._record.record import Owner
from .._selection.search import Selection, Target
from .._sources.bundle import warn_of_unknown
from .._sources.context import Context
from .._sources.registry import source_of
from .managers import warn_of_managers
from .request import Request

_NONE = Settings([])


def plan_workloads(run: Run, request: Request, only: Collection[ObjectRef] | None) -> Plan:
    selection = Selection(run.api, run.warn, request.components, request.namespace, request.prefix)
    if only is None and selection.unmatched and request.is_present:
        raise PodspecError("\n".join(selection.unmatched))
    for problem in selection.unmatched if only is None else ():
        run.warn(problem)
    if request.is_present:
        targets = _with_defaults(list(selection.targets.values()), request.defaults, selection.context, run.warn)
    else:
        targets = [Target(each.live) for each in selection.targets.values() if each.live]
        if only is None:
            _warn_of_other_owners(run, targets, request)
    targets += _left_behind(run, selection, request)
    if only is not None:
        wanted = set(only)
        targets = [each for each in targets if ObjectRef.of(each.manifest) in wanted]
    edits = plan_each(partial(plan_edit, run, selection.context, Owner(request.owner)), targets)

    # Emptied settings are an undo too, and an undo is never blocked.
    forward = [pair for pair in zip(targets, edits) if pair[0].definition or not (pair[0].settings or _NONE).is_empty]
    warn_of_managers(
        ((each.live, edit.changes) for each, edit in forward if each.live and not each.definition), run.warn
    )
    undone = {edit.row.ref for edit in edits} - {edit.row.ref for _target, edit in forward}
    return as_plan(checked_edits(run, edits, request.check, undone))


def _with_defaults(targets: list[Target], defaults: list[Layer], context: Context, warn: Warn) -> list[Target]:
    def settled(target: Target) -> Target:
        own = target.settings or _NONE
        settings = own._replace(layers=[*defaults, *own.layers])
        if target.definition and (settings.is_empty or not source_of(target.definition, context).has_pods):
            return target._replace(settings=_NONE)
        # A definition's only container stays the main one when someone adds a sidecar to the live workload.
        is_defined = target.definition and is_workload(target.definition)
        found = containers_of(pod_template(target.definition or {}), "containers") if is_defined else []
        main = [Layer("the definition", {"container": found[0]["name"]})] if len(found) == 1 else []
        is_bundled = bool(target.definition) and len(targets) > 1
        return target._replace(settings=settings._replace(layers=[*main, *settings.layers]), is_bundled=is_bundled)

    defined = [each.definition for each in targets if each.definition and defaults]
    warn_of_unknown(defined, [source_of(each, context) for each in defined], "The admission role can place pods.", warn)
    return list(map(settled, targets))


def _left_behind(run: Run, selection: Selection, request: Request) -> list[Target]:
    """Without `prune` they stay as they are: another play may manage them under the same owner."""
    if not request.prune and selection.targets:
        return []
    found = [each for each in selection.others() if _is_held(each, request)]
    if found and not request.prune:
        run.warn(
            f"No component selects anything, so {abridged(str(ObjectRef.of(each)) for each in found)} keep the "
            f"settings of owner {request.owner!r}. To restore them, list them or set {request.prefix}prune: true"
        )
    return list(map(Target, found)) if request.prune else []


def _is_held(live: Manifest, request: Request) -> bool:
    record = read_record(live)
    return bool(record.release) or any(is_meant(each, Owner(request.owner)) for each in record.owners)


def _warn_of_other_owners(run: Run, targets: list[Target], request: Request) -> None:
    """An undo under the wrong name would else look like a success."""
    found: dict[str, list[str]] = {}
    for live in (each.manifest for each in targets):
        with suppress(PodspecError):  # A damaged record gets a row of its own.
            if not _is_held(live, request) and (owners := read_record(live).owners):
                names = ", ".join(f"the {each.role} role" if each.role else repr(each.name) for each in owners)
                found.setdefault(names, []).append(str(ObjectRef.of(live)))
    for names, objects in found.items():
        run.warn(
            f"Owner {request.owner!r} has set nothing on {abridged(objects, 5)}, but {names} did. To undo that, "
            f"name the owner in {request.prefix}owner, or give '*' for all"
        )
