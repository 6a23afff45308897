"""Reads, merges and checks everything for podspec.core.apply, and gives the writes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from ..._cluster.access import ClusterAccess
from ..._errors import PodspecError
from ..._layers.layers import Layer
from ..._layers.settings import Settings
from ..._merge.containers import containers_of
from ..._objects.kinds import is_workload, pod_template
from ..._objects.reference import Manifest, ObjectRef
from ..._plan.checks import checked_edits
from ..._plan.edits import as_plan
from ..._plan.owner_edit import plan_edits
from ..._plan.plan import Plan
from ..._record.annotation import read_record
from ..._record.record import Owner
from ..._rollouts.operators import workloads_behind
from ..._selection.components import Component
from ..._selection.prune import has_settings_of, unselected
from ..._selection.selection import Pick, Selection, Target, read_again
from ..._sources.bundle import warn_of_unknown
from ..._sources.context import Context
from ..._sources.registry import is_custom, source_of
from ..._wording import abridged
from .managers import warn_of_managers
from .request import Request

_NONE = Settings([])


def plan_workloads(access: ClusterAccess, request: Request, only: Collection[ObjectRef] | None) -> Plan:
    if only is not None:
        return _plan_again(access, request, set(only))
    selection = Selection(access.reader, access.warn, request.wanted)
    if selection.unmatched and request.is_present:
        raise PodspecError("\n".join(selection.unmatched))
    for problem in selection.unmatched:
        access.warn(problem)
    picks = [pick for ref, pick in selection.picks.items() if request.is_present or selection.live[ref]]
    is_bundle = _is_bundle(picks)
    targets = [_target(pick, selection.live[pick.ref], request, selection.context, is_bundle) for pick in picks]
    if request.is_present:
        defined = [pick.definition for pick in picks if pick.definition and request.defaults]
        sources = [source_of(each, selection.context) for each in defined]
        warn_of_unknown(defined, sources, "The admission role can place pods.", access.warn)
    else:
        _warn_of_other_owners(access, targets, request)
    left = _left_behind(access, selection, request)
    plan = _plan(access, request, selection.context, [*targets, *left])
    picks += [Pick(ObjectRef.of(each.manifest), each.manifest["apiVersion"], [], []) for each in left]
    with_pods, last = set(plan.order), len(request.wanted.components)
    order = sorted(
        picks, key=lambda pick: (min(pick.components, default=last), pick.ref.namespace or "", pick.ref.name)
    )
    # Listing pods costs a request, which a plain selection that is not waited for does without.
    uncovered = selection.uncovered(lambda each: each.selector.is_all or bool(each.selector.on_nodes) or request.waits)
    return plan._replace(
        order=[pick.ref for pick in order if pick.ref in with_pods],
        request=request._replace(picks=picks),
        uncovered=uncovered if request.is_present else [],
        families=_families([*targets, *left], with_pods, selection.context) if request.waits else [],
    )


def _plan_again(access: ClusterAccess, request: Request, only: set[ObjectRef]) -> Plan:
    context = Context(access.reader, [pick.definition for pick in request.picks if pick.definition])
    found = read_again(access.reader, [pick for pick in request.picks if pick.ref in only], request.wanted.components)
    is_bundle = _is_bundle(request.picks)
    targets = [_target(pick, live, request, context, is_bundle) for pick, live in found]
    return _plan(access, request, context, [each for each in targets if each.manifest])


def _plan(access: ClusterAccess, request: Request, context: Context, targets: list[Target]) -> Plan:
    edits = plan_edits(access, context, Owner(request.wanted.owner), targets)
    # Emptied settings are an undo too, and an undo is never blocked.
    forward = [pair for pair in zip(targets, edits) if pair[0].definition or not (pair[0].settings or _NONE).is_empty]
    warn_of_managers(
        [(each.live, edit.changes) for each, edit in forward if each.live and not each.definition], access.warn
    )
    undone = {edit.row.ref for edit in edits} - {edit.row.ref for _target, edit in forward}
    return as_plan(checked_edits(access, edits, request.check, undone))


def _families(targets: list[Target], with_pods: set[ObjectRef], context: Context) -> list[list[ObjectRef]]:
    live = {ObjectRef.of(each.live): each.live for each in targets if each.live}
    namespaces = {ref.namespace for ref, each in live.items() if is_workload(each)}
    families = (
        [ref, *(own for own in workloads_behind(each, context) if own in live)]
        for ref, each in live.items()
        if ref in with_pods and is_custom(each) and ref.namespace in namespaces
    )
    return [family for family in families if family[1:]]


def _is_bundle(picks: Sequence[Pick]) -> bool:
    """Whether the settings have several objects to go to. A Secret beside a custom resource is not one."""
    return sum(not each or is_workload(each) or is_custom(each) for each in (pick.definition for pick in picks)) > 1


def _target(pick: Pick, live: Manifest | None, request: Request, context: Context, is_bundle: bool) -> Target:
    if not request.is_present or not (pick.components or pick.definition):
        return Target(live)
    return present_target(pick, live, request.wanted.components, request.defaults, context, is_bundle)


def present_target(
    pick: Pick,
    live: Manifest | None,
    components: list[Component],
    defaults: list[Layer],
    context: Context,
    is_bundle: bool,
) -> Target:
    target = pick.target(live, components)
    own = target.settings or _NONE
    settings = own._replace(layers=[*defaults, *own.layers])
    if not pick.definition:
        return target._replace(settings=settings)
    if settings.is_empty or not source_of(pick.definition, context).has_pods:
        return target._replace(settings=_NONE)
    # A definition's only container stays the main one when someone adds a sidecar to the live workload.
    found = containers_of(pod_template(pick.definition), "containers") if is_workload(pick.definition) else []
    main = [Layer("the definition", {"container": found[0]["name"]})] if len(found) == 1 else []
    return target._replace(settings=settings._replace(layers=[*main, *settings.layers]), is_bundled=is_bundle)


def _left_behind(access: ClusterAccess, selection: Selection, request: Request) -> list[Target]:
    """Without `prune` they stay as they are: another play may manage them under the same owner."""
    wanted = request.wanted
    if request.prune:
        if not (wanted.namespaces or wanted.components):
            raise PodspecError(
                f"{wanted.prefix}prune has nowhere to look; set {wanted.prefix}namespace, to '*' for all"
            )
        for name in (each for each in wanted.namespaces if each != "*" and not wanted.components):
            if problem := selection.inventory.missing_namespace(name):
                access.warn(f"{wanted.prefix}namespace: {problem}")
        return list(
            map(Target, unselected(selection, wanted, access.warn, "custom" if request.is_present else "every"))
        )
    is_by_design = any(each.is_optional for each in wanted.components)
    if not selection.picks and not is_by_design and (found := unselected(selection, wanted, access.warn, "")):
        access.warn(
            f"No component selects anything, so {abridged(str(ObjectRef.of(each)) for each in found)} keep the "
            f"settings of owner {wanted.owner!r}. To restore them, list them or set {wanted.prefix}prune: true"
        )
    return []


def _warn_of_other_owners(access: ClusterAccess, targets: list[Target], request: Request) -> None:
    """An undo under the wrong name would else look like a success."""
    owner = request.wanted.owner
    found: dict[str, list[str]] = {}
    for live in (each.manifest for each in targets):
        with suppress(PodspecError):  # A damaged record gets a row of its own.
            if not has_settings_of(owner, live) and (owners := read_record(live).owners):
                names = ", ".join(f"the {each.role} role" if each.role else repr(each.name) for each in owners)
                found.setdefault(names, []).append(str(ObjectRef.of(live)))
    for names, objects in found.items():
        access.warn(
            f"Owner {owner!r} has set nothing on {abridged(objects, 5)}, but {names} did. To undo that, "
            f"name the owner in {request.wanted.prefix}owner, or give '*' for all"
        )
