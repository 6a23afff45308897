"""Turns the request of podspec.core.apply into goals for the planner."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from ..._cluster.access import ClusterAccess
from ..._errors import PodspecError, Warn
from ..._objects.reference import ObjectRef
from ..._plan.plan import Plan
from ..._plan.planner import edit_goals, plan_run
from ..._plan.settings_goal import SettingsGoal, settings_goals
from ..._record.annotation import read_record
from ..._record.record import Owner
from ..._selection.components import Component
from ..._selection.prune import has_settings_of
from ..._selection.selection import SelectedObject, Selection, SelectionRequest, checked_selection
from ..._sources.bundle import warn_of_unknown
from ..._sources.registry import source_of
from ..._wording import abridged
from .managers import warn_of_managers
from .request import Request


def plan_apply(access: ClusterAccess, request: Request) -> Plan:
    """Select the objects, and plan their changes. This is a query."""
    selection = checked_selection(access.reader, access.warn, request.selection)
    selected = list(selection.selected.values())
    owner = Owner(request.selection.owner)
    if request.is_present:
        goals = settings_goals(selected, owner, request.defaults, selection.context)
        _warn_of_unknown_definitions(selection, request, access.warn)
    else:
        existing = [item for item in selected if item.live]
        goals = [SettingsGoal(item.ref, item.api_version, owner, selected_by=item.selectors) for item in existing]
        _warn_of_other_owners(existing, request.selection, access.warn)
    if not request.selection.prunes:
        _warn_if_nothing_is_selected(selection, request.selection, access.warn)
    for live in selection.pruned:
        goals.append(SettingsGoal(ObjectRef.of(live), live["apiVersion"], owner))

    edits = edit_goals(access, selection.context, goals)
    patched = {goal.ref for goal in goals if not (goal.definition or goal.is_undo)}
    warn_of_managers(
        [(edit.live, edit.pod_changes) for edit in edits if edit.live and edit.row.ref in patched], access.warn
    )
    plan = plan_run(access, selection.context, _in_batch_order(goals, selection), edits, request.check, request.pace)

    def is_worth_listing_pods(component: Component) -> bool:
        return component.selector.is_all or bool(component.selector.node_selectors) or request.pace.wait

    return plan._replace(uncovered=selection.uncovered(is_worth_listing_pods) if request.is_present else [])


def _in_batch_order(goals: Sequence[SettingsGoal], selection: Selection) -> list[SettingsGoal]:
    """Order the goals by their first component, then by namespace and name. Those of no component go last."""

    def place(goal: SettingsGoal) -> tuple[float, str, str]:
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


def _warn_of_other_owners(selected: Sequence[SelectedObject], asked: SelectionRequest, warn: Warn) -> None:
    """Say who has set the objects on which this owner has nothing, or an undo under the wrong name would look fine."""
    objects_by_owners = defaultdict(list)
    for item in selected:
        with suppress(PodspecError):  # A damaged record gets a failed row of its own.
            owners = read_record(item.live).owners
            if item.live and owners and not has_settings_of(asked.owner, item.live):
                names = ", ".join(f"the {owner.role} role" if owner.role else repr(owner.name) for owner in owners)
                objects_by_owners[names].append(str(item.ref))
    for names, objects in objects_by_owners.items():
        warn(
            f"Owner {asked.owner!r} has set nothing on {abridged(objects, 5)}, but {names} did. To undo that, "
            f"name the owner in {asked.prefix}owner, or give '*' for all"
        )
