"""The subject `components`: live workloads, as podspec.core.apply would leave them."""

from __future__ import annotations

from ..._cluster.access import ClusterAccess
from ..._cluster.reader import ClusterReader
from ..._errors import PodspecError, Warn
from ..._objects.kinds import is_workload, pod_template
from ..._objects.reference import ObjectRef
from ..._plan.edit import Edit
from ..._plan.planner import edit_goals
from ..._plan.settings_goal import settings_goals
from ..._record.record import Owner
from ..._report.rows import Action, Row
from ..._selection.selection import Selection
from ..._sources.registry import is_custom, source_of
from .answer import Skipped
from .manifests.entries import Entry, parts_of
from .request import Request


def selected_entries(request: Request, reader: ClusterReader, warn: Warn) -> tuple[list[Entry], list[Skipped]]:
    wanted = request.wanted
    selection = Selection(reader, warn, wanted)
    if selection.unmatched:
        raise PodspecError("\n".join(selection.unmatched))
    context, access = selection.context, ClusterAccess(reader, warn, check_mode=True)
    selected = list(selection.selected.values())
    goals = settings_goals(selected, Owner(wanted.owner), request.defaults, context)
    planned = {edit.row.ref: edit for edit in edit_goals(access, context, [goal for goal in goals if not goal.is_undo])}
    # To apply, no settings mean an undo. Here they mean the workload as it is.
    edits = [planned.get(item.ref) or Edit(Row.of(item.manifest, Action.UNCHANGED), item.manifest) for item in selected]
    if problems := [f"{edit.row.ref}: {edit.row.problem}" for edit in edits if edit.row.problem]:
        raise PodspecError("\n".join(problems))
    entries = []
    direct = {edit.row.ref: edit.result for edit in edits if is_workload(edit.result)}
    skipped = [Skipped(pod.reason, "Pod", pod.namespace, pod.name) for pod in selection.uncovered(lambda _each: True)]
    for target, edit in zip(selected, edits):
        if not is_custom(edit.result):
            entries.append(Entry(edit.result))
            continue
        source = source_of(target.live or target.manifest, context, is_bundled=True)
        parts = parts_of(edit.result, source.outcome(edit.result, True, warn, direct)) if source.has_pods else []
        entries += parts
        if not parts and (source.is_unknown or not target.definition):
            skipped.append(Skipped("nothing tells where it keeps its pods", *ObjectRef.of(edit.result)[1:]))
    # A workload that is selected beside its resource needs a row of its own only where the two differ.
    parts = [each for each in entries if each.fields]
    through = {ObjectRef.of(each.manifest): pod_template(each.manifest) for each in parts}
    twice = direct.keys() & through.keys()
    once = [each for each in entries if each.fields or ObjectRef.of(each.manifest) not in twice]
    differing = [Entry(direct[ref]) for ref in sorted(twice) if pod_template(direct[ref]) != through[ref]]
    return once + differing, skipped
