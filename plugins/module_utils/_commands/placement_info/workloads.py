"""The subjects `definition`, `src` and `components`: the planner gives their edits, and the predictor judges those."""

from __future__ import annotations

from collections.abc import Sequence

from ..._cluster.access import ClusterAccess
from ..._objects.kinds import is_workload
from ..._objects.reference import ObjectRef
from ..._plan.consequences import Consequence, consequences_of
from ..._plan.edit import Edit
from ..._predict.findings.registry import operator_findings
from ..._predict.pool_loads import placement_with_pods
from ..._predict.predict import Judged, judge
from ..._predict.scenario import Scenario
from ..._report.rows import Row
from ..._report.skipped import Skipped
from ..._sources.registry import is_custom
from ..._wording import abridged
from .components import component_edits
from .manifests import check_paths_hold_workloads, read_manifest_edits
from .request import Request

_NO_SCHEMA = "no schema tells whether it holds pods; add its CRD to the manifests"
_NO_RUNNING_PART = "none of its parts is known to run a pod"


def judge_workloads(access: ClusterAccess, request: Request, scenario: Scenario) -> tuple[list[Row], list[Skipped]]:
    """Return a row for every workload and every part of a custom resource, and what could not be judged."""
    given = read_manifest_edits(access, request)
    selected_edits, unselected = component_edits(access, request) if request.selection.components else ([], [])
    edits = [*given.edits, *selected_edits]
    # A custom resource that has no parts comes back as its own consequence, and means nothing to the predictor.
    consequences = [
        consequence
        for consequence in consequences_of(edits, access.warn, with_unchanged_parts=True)
        if not is_custom(consequence.candidate.manifest)
    ]
    workloads = [consequence for consequence in consequences if is_workload(consequence.candidate.manifest)]
    skipped = [*given.skipped_files, *_unjudged_resources(edits, workloads), *unselected]
    check_paths_hold_workloads(given, workloads, skipped, request.prefix)

    judgements = judge(
        [consequence.candidate.manifest for consequence in consequences],
        access.reader,
        access.warn,
        request.default_namespace,
        request.node_pools,
        request.together,
        scenario=scenario,
    )
    if not judgements:
        subject = "components select" if request.definition is None else "definition holds"
        access.warn(f"{subject} no workload, so nothing was judged.")
    if unjudged_objects := [item.label for item in skipped if item.kind]:
        access.warn(f"These were not judged, and the table says why: {abridged(unjudged_objects, 5)}")
    return list(map(_row, workloads, judgements)), skipped


def _unjudged_resources(edits: Sequence[Edit], workloads: Sequence[Consequence]) -> list[Skipped]:
    """Return the custom resources that have pods, or may have, but lead to no workload that can be judged."""
    judged_refs = {consequence.edit.row.ref for consequence in workloads}
    skipped = []
    for edit in edits:
        may_have_pods = edit.source.is_unknown or edit.source.has_pods
        if is_custom(edit.result) and may_have_pods and edit.row.ref not in judged_refs:
            reason = _NO_SCHEMA if edit.source.is_unknown else _NO_RUNNING_PART
            skipped.append(Skipped.of(edit.row.ref, reason, edit.row.file))
    return skipped


def _row(consequence: Consequence, judged: Judged) -> Row:
    """Return the row of one workload. That of a custom resource's part bears the resource's name."""
    edit, workload = consequence.edit, judged.prediction.workload
    placement = placement_with_pods(judged).with_findings([*operator_findings(consequence.candidate), *edit.findings])
    # An operator may run a part in another namespace than that of its resource.
    ref = ObjectRef(edit.row.ref.group, edit.row.ref.kind, workload.namespace, edit.row.ref.name)
    return edit.row._replace(ref=ref, placements={consequence.part: placement})
