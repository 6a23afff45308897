"""Turns the request of podspec.core.apply into goals for the planner."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ..._cluster.access import ClusterAccess
from ..._errors import Warn
from ..._objects.reference import ObjectRef
from ..._plan.edit import Edit
from ..._plan.goal import Goal
from ..._plan.kept_goal import KeptGoal
from ..._plan.plan import Plan
from ..._plan.planner import edit_goals, plan_run
from ..._plan.settings_goal import SettingsGoal, settings_goals
from ..._record.annotation import read_record
from ..._record.owners import with_owner
from ..._record.record import Owner
from ..._report.rows import Action
from ..._selection.components import Component
from ..._selection.selection import Selection, SelectionRequest, checked_selection
from ..._sources.bundle import warn_of_unknown
from ..._sources.registry import source_of
from ..._wording import abridged
from .request import Request, State


def plan_apply(access: ClusterAccess, request: Request) -> Plan:
    """Select the objects, and plan their changes. This is a query."""
    selection = checked_selection(access.reader, access.warn, request.selection)
    goals = _goals(selection, request)
    if request.state is State.PRESENT:
        _warn_of_unknown_definitions(selection, request, access.warn)
    if not request.selection.prunes:
        _warn_if_nothing_is_selected(selection, request.selection, access.warn)
    edits = edit_goals(access, selection.context, goals)
    if request.state is not State.PRESENT:
        _warn_of_other_owners(edits, request.selection, access.warn)
    defined = {goal.ref for goal in goals if goal.definition}
    _warn_of_controllers([edit for edit in edits if edit.row.ref not in defined], access.warn)
    plan = plan_run(access, selection.context, _in_batch_order(goals, selection), edits, request.check, request.pace)

    def is_worth_listing_pods(component: Component) -> bool:
        return component.selector.is_all or bool(component.selector.node_selectors) or request.pace.wait

    return plan._replace(uncovered=selection.uncovered(is_worth_listing_pods) if request.state is State.PRESENT else [])


def _goals(selection: Selection, request: Request) -> list[Goal]:
    """Return a goal for every object that is selected or pruned."""
    owner, selected = Owner(request.selection.owner), list(selection.selected.values())
    leave = KeptGoal if request.state is State.KEPT else SettingsGoal
    pruned = [leave(ObjectRef.of(live), live["apiVersion"], owner) for live in selection.pruned]
    if request.state is not State.PRESENT:
        existing = [item for item in selected if item.live]
        return [*(leave(item.ref, item.api_version, owner, selected_by=item.selectors) for item in existing), *pruned]
    option = "" if request.names_owner else f"{request.selection.prefix}owner"
    goals = settings_goals(selected, owner, request.defaults, selection.context)
    return [*(goal._replace(unset_owner_option=option) for goal in goals), *pruned]


def _in_batch_order(goals: Sequence[Goal], selection: Selection) -> list[Goal]:
    """Order the goals by their first component, then by namespace and name. Those of no component go last."""

    def place(goal: Goal) -> tuple[float, str, str]:
        item = selection.selected.get(goal.ref)
        position = min(match.position for match in item.matches) if item and item.matches else float("inf")
        return position, goal.ref.namespace or "", goal.ref.name

    return sorted(goals, key=place)


def _warn_if_nothing_is_selected(selection: Selection, asked: SelectionRequest, warn: Warn) -> None:
    """Name the objects that keep their settings. Without `prune` they do, since another play may manage them."""
    if selection.selected or any(component.is_optional for component in asked.components):
        return
    if keeping := selection.unselected_with_settings():
        warn(
            f"No component selects anything, so {abridged(str(ObjectRef.of(live)) for live in keeping)} keep the "
            f"settings of owner {asked.owner!r}. To restore them, list them or set {asked.prefix}prune: true"
        )


def _warn_of_unknown_definitions(selection: Selection, request: Request, warn: Warn) -> None:
    if request.defaults:
        definitions = [item.definition for item in selection.selected.values() if item.definition]
        sources = [source_of(definition, selection.context) for definition in definitions]
        warn_of_unknown(definitions, sources, "The admission role can place pods.", warn)


def _warn_of_other_owners(edits: Sequence[Edit], asked: SelectionRequest, warn: Warn) -> None:
    """Say who has set the objects on which this owner has nothing, or an undo under the wrong name would look fine."""
    objects_by_owners = defaultdict(list)
    for edit in edits:
        others = with_owner(read_record(edit.live).owners, Owner(asked.owner), None)
        if others and not (edit.pod_changes or edit.row.note or edit.row.action is Action.KEPT):
            names = ", ".join(f"the {owner.role} role" if owner.role else repr(owner.name) for owner in others)
            objects_by_owners[names].append(str(edit.row.ref))
    for names, objects in objects_by_owners.items():
        warn(
            f"Owner {asked.owner!r} has nothing to undo on {abridged(objects, 5)}. What is set there belongs to "
            f"{names}. To undo that, "
            f"name the owner in {asked.prefix}owner, or give '*' for all"
        )


def _warn_of_controllers(edits: Sequence[Edit], warn: Warn) -> None:
    """Warn of the controllers whose workloads are patched, unless this run sets the controller's resource too."""
    uids = {edit.live["metadata"]["uid"] for edit in edits if edit.live}
    workloads_by_controller = defaultdict(list)
    for edit in edits:
        if edit.live and edit.pod_changes and not edit.is_undo:
            for reference in edit.live["metadata"].get("ownerReferences") or ():
                if reference["uid"] not in uids:
                    workloads_by_controller[f"{reference['kind']} {reference['name']}"].append(str(edit.row.ref))
    for controller, workloads in workloads_by_controller.items():
        warn(
            f"The controller of {controller} owns {abridged(workloads, 5)}. Its next reconcile may put its own values "
            "back. Set them in that resource, or use the admission role."
        )
