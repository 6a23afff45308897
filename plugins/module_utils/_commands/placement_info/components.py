"""The subject `components`: live workloads, as podspec.core.apply would leave them."""

from __future__ import annotations

from functools import partial

from ..._cluster.access import ClusterAccess
from ..._cluster.reader import ClusterReader
from ..._errors import PodspecError, Warn
from ..._objects.kinds import is_workload, pod_template
from ..._objects.reference import ObjectRef
from ..._plan.edits import Edit, plan_each
from ..._plan.owner_edit import plan_edit
from ..._record.record import Owner
from ..._report.rows import Row
from ..._selection.selection import Selection, Target
from ..._sources.context import Context
from ..._sources.registry import is_custom, source_of
from ..apply.plan import present_target
from .answer import Skipped
from .manifests.entries import Entry, parts_of
from .request import Request


def selected_entries(request: Request, reader: ClusterReader, warn: Warn) -> tuple[list[Entry], list[Skipped]]:
    wanted = request.wanted
    selection = Selection(reader, warn, wanted)
    if selection.unmatched:
        raise PodspecError("\n".join(selection.unmatched))
    context, is_bundle = selection.context, len(selection.picks) > 1
    targets = [
        present_target(pick, selection.live[ref], wanted.components, request.defaults, context, is_bundle)
        for ref, pick in selection.picks.items()
    ]
    plan = partial(_edit, ClusterAccess(reader, warn, check_mode=True), context, Owner(wanted.owner))
    edits = plan_each(plan, targets, lambda target: target.manifest)
    if problems := [f"{edit.row.ref}: {edit.row.problem}" for edit in edits if edit.row.problem]:
        raise PodspecError("\n".join(problems))
    entries = []
    direct = {edit.row.ref: edit.result for edit in edits if is_workload(edit.result)}
    skipped = [Skipped(pod.reason, "Pod", pod.namespace, pod.name) for pod in selection.uncovered(lambda _each: True)]
    for target, edit in zip(targets, edits):
        if not is_custom(edit.result):
            entries.append(Entry(edit.result))
            continue
        source = source_of(target.manifest, context, is_bundled=True)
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


def _edit(access: ClusterAccess, context: Context, who: Owner, target: Target) -> Edit:
    """To apply, no settings mean an undo. Here they mean the workload as it is."""
    if target.definition or (target.settings and not target.settings.is_empty):
        return plan_edit(access, context, who, target)
    return Edit(Row.of(target.manifest, "unchanged"), target.manifest)
