"""The subjects `definition`, `src` and `components`: the planner gives their edits, and the predictor judges those."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._cluster.access import ClusterAccess
from ..._findings.not_judged import NOT_JUDGED
from ..._findings.placement import Placement, Verdict
from ..._objects.kinds import is_workload
from ..._objects.reference import Manifest, ObjectRef
from ..._plan.consequences import Consequence, consequences_of
from ..._plan.edit import Edit
from ..._plan.object_findings import object_findings
from ..._predict.findings.registry import candidate_findings
from ..._predict.pool_loads import placement_with_pods
from ..._predict.predict import Judged, judge
from ..._predict.request_changes import request_changes
from ..._predict.scenario import Scenario
from ..._report.rows import Row
from ..._report.skipped import Skipped
from ..._sources.registry import is_custom
from ..._wording import abridged
from .components import component_edits
from .deploying_kinds import why_its_pods_are_unseen
from .manifests import check_paths_hold_workloads, read_manifest_edits
from .request import Request
from .unrendered import unrendered_row

_NO_SCHEMA = "no schema tells whether it holds pods; add its CRD to the manifests"
_NO_RUNNING_PART = "none of its parts is known to run a pod"


class JudgedWorkloads(NamedTuple):
    """The rows of the given workloads, what was left out, and the manifest behind each row."""

    rows: list[Row]
    skipped: list[Skipped]
    manifests: dict[ObjectRef, Manifest]


def judge_workloads(access: ClusterAccess, request: Request, scenario: Scenario) -> JudgedWorkloads:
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
    unjudged = _unjudged_resources(edits, workloads)
    skipped_resources = [Skipped.of(edit.row.ref, _why_unjudged(edit), edit.row.file) for edit in unjudged]
    skipped = [*given.skipped_files, *skipped_resources, *unselected]
    check_paths_hold_workloads(given, workloads, skipped, request.prefix)

    judgements = judge(
        [consequence.candidate.manifest for consequence in consequences],
        access.reader,
        access.warn,
        request.default_namespace,
        request.node_pools,
        request.together,
        scenario=scenario,
        writes=[consequence.edit.row.ref for consequence in workloads],
    )
    if not (judgements or unjudged or given.unrendered):
        subject = "components select" if request.definition is None else "definition holds"
        access.warn(f"{subject} no workload, so nothing was judged.")
    if unjudged_objects := [item.label for item in unselected]:
        access.warn(f"These were not judged, and the table says why: {abridged(unjudged_objects, 5)}")
    rows = [*_workload_rows(access, request, edits, workloads, judgements), *map(_unjudged_row, unjudged)]
    edits_of_rows = [*(consequence.edit for consequence in workloads), *unjudged]
    manifests = {row.ref: edit.result for row, edit in zip(rows, edits_of_rows)}
    return JudgedWorkloads([*rows, *map(unrendered_row, given.unrendered)], skipped, manifests)


def _unjudged_resources(edits: Sequence[Edit], workloads: Sequence[Consequence]) -> list[Edit]:
    """Return the custom resources that have pods, or may have, but lead to no workload that can be judged."""
    judged_refs = {consequence.edit.row.ref for consequence in workloads}
    may_have_pods = [
        edit
        for edit in edits
        if edit.source.is_unknown or edit.source.has_pods or why_its_pods_are_unseen(edit.row.ref)
    ]
    return [edit for edit in may_have_pods if is_custom(edit.result) and edit.row.ref not in judged_refs]


def _why_unjudged(edit: Edit) -> str:
    return why_its_pods_are_unseen(edit.row.ref) or (_NO_SCHEMA if edit.source.is_unknown else _NO_RUNNING_PART)


def _unjudged_row(edit: Edit) -> Row:
    finding = NOT_JUDGED.finding(f"It was not judged, since {_why_unjudged(edit)}.")
    placement = Placement(Verdict.UNKNOWN, nodes=[], message=finding.message, findings=[finding])
    return edit.row._replace(placements={"": placement})


def _workload_rows(
    access: ClusterAccess,
    request: Request,
    edits: Sequence[Edit],
    workloads: Sequence[Consequence],
    judgements: Sequence[Judged],
) -> list[Row]:
    """Return the row of each workload. The findings about a resource itself go into the row of its first part."""
    # Two versions of one object may be judged, so only its identity tells an edit from another.
    own_findings = dict(zip(map(id, edits), object_findings(access, edits, request.node_pools, judges_unchanged=True)))
    rows = []
    for consequence, judged in zip(workloads, judgements):
        edit, prediction = consequence.edit, judged.prediction
        findings = [*candidate_findings(consequence.candidate, prediction), *edit.findings]
        placement = placement_with_pods(judged).with_findings([*findings, *own_findings.pop(id(edit), ())])
        if consequence.candidate.settings:
            placement = placement._replace(request_changes=request_changes(prediction))
        # A part's row bears its resource's name, although an operator may run the part in another namespace.
        ref = edit.row.ref._replace(namespace=prediction.workload.namespace)
        rows.append(edit.row._replace(ref=ref, placements={consequence.part: placement}))
    return rows
