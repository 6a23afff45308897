"""The subject `components`: the objects that podspec.core.apply would select, as it would leave them."""

from __future__ import annotations

from ..._cluster.access import ClusterAccess
from ..._errors import PodspecError
from ..._plan.edit import Edit
from ..._plan.planner import edit_goals
from ..._plan.settings_goal import settings_goals
from ..._record.record import Owner
from ..._report.rows import Action, Row
from ..._report.skipped import Skipped
from ..._selection.selection import SelectedObject, Selection
from ..._sources.context import Context
from ..._sources.registry import is_custom, source_of
from .request import Request


def component_edits(access: ClusterAccess, request: Request) -> tuple[list[Edit], list[Skipped]]:
    """Return an edit for every selected object, and what the components mean but cannot reach."""
    selection = Selection(access.reader, access.warn, request.selection)
    if selection.unmatched:
        raise PodspecError("\n".join(selection.unmatched))
    context, selected = selection.context, list(selection.selected.values())
    goals = settings_goals(selected, Owner(request.selection.owner), request.defaults, context)
    # For apply, a component with no settings is an undo. Here it means the object as it is.
    planned = edit_goals(access, context, [goal for goal in goals if not goal.is_undo])
    if problems := [f"{edit.row.ref}: {edit.row.problem}" for edit in planned if edit.row.problem]:
        raise PodspecError("\n".join(problems))

    planned_by_ref = {edit.row.ref: edit for edit in planned}
    edits = [_with_source(planned_by_ref.get(item.ref), item, context) for item in selected]
    skipped = [Skipped(pod.reason, "Pod", pod.namespace, pod.name) for pod in selection.uncovered(lambda _: True)]
    for item, edit in zip(selected, edits):
        is_known_to_have_no_pods = is_custom(edit.result) and not (edit.source.has_pods or edit.source.is_unknown)
        if is_known_to_have_no_pods and not item.definition:
            skipped.append(Skipped.of(item.ref, "no schema shows where it keeps its pod settings"))
    return edits, skipped


def _with_source(planned: Edit | None, item: SelectedObject, context: Context) -> Edit:
    """Return the planned edit, or else one that changes nothing, with the source that leads to the object's pods.

    The planner spares itself the schema of a custom resource that gets no settings, but its parts must be judged too.
    """
    edit = planned or Edit(Row.of(item.manifest, Action.UNCHANGED), item.manifest, live=item.live)
    if edit.source.has_pods:
        return edit
    return edit._replace(source=source_of(item.live or item.manifest, context, is_bundled=True))
