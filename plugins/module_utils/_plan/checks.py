"""Runs the preflight on a run's edits, and puts its answers into their rows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .._cluster.access import ClusterAccess
from .._errors import PodspecError, Warn
from .._findings.check import Check, Preflight
from .._findings.placement import Placement
from .._findings.refusal import Stop, refusals
from .._objects.kinds import STANDS_FOR, dig, display_name, is_workload
from .._objects.reference import ObjectRef
from .._predict.candidate import POD_WARNING, Candidate
from .._report.rows import Action
from .._wording import abridged, suggestion
from .accept import read_accept, warn_of_idle_entries, with_selected_objects
from .consequences import Consequence, consequences_of
from .edit import Edit
from .object_findings import object_findings

# The API server gives these warnings about a pod, and has given them already about the template in the write's dry run.
_SAID_OF_TEMPLATE = re.compile(rf"{re.escape(POD_WARNING)}(would violate PodSecurity|spec\.|metadata\.)")


def read_check(options: Mapping[str, Any], prefix: str, warn: Warn, is_undo: bool = False) -> Check:
    """Check the options `preflight`, `accept` and `node_pools`. A mistake in the pools does not block an undo."""
    mode, option_name = options["preflight"], f"{prefix}preflight"
    modes = [preflight.value for preflight in Preflight]
    if mode not in modes:
        raise PodspecError(f"{option_name} cannot be {mode!r}; {suggestion(str(mode), modes)}")
    check = Check(Preflight(mode), option_name, deletes_stuck_pods=bool(options.get("delete_stuck_pods")))
    check = check._replace(accept=read_accept(options.get("accept"), f"{prefix}accept", warn), is_undo=is_undo)
    if not options.get("node_pools"):
        return check
    from .._predict.pools.declared import read_node_pools  # It loads much of the predictor.

    try:
        return check._replace(node_pools=read_node_pools(options["node_pools"], f"{prefix}node_pools", warn))
    except PodspecError as error:
        if not is_undo:
            raise
        warn(str(error))
        return check


def check_for(access: ClusterAccess, edits: Sequence[Edit], check: Check) -> Check:
    """Return the check that knows which of the edits' objects the entries of `accept` mean."""
    return with_selected_objects(check, access.reader, {edit.row.ref: edit.result for edit in edits if edit.result})


def warn_of_idle_accept(access: ClusterAccess, edits: Sequence[Edit], check: Check, waits: bool = False) -> None:
    """Warn of the entries of `accept` that accept nothing. The edits are all those of a run, once they are checked."""
    if all(edit.result for edit in edits):  # An edit that has failed does not show what its object would have drawn.
        rows = [edit.row for edit in edits if edit.source.has_pods or edit.row.findings or edit.row.placements]
        findings = {row.ref: row.findings if row.placements or row.findings else None for row in rows}
        warn_of_idle_entries(check, findings, access.warn, waits)


def checked_edits(access: ClusterAccess, edits: Sequence[Edit], check: Check) -> list[Edit]:
    """Return the edits with their placements. `check` comes from `check_for`."""

    def warn(message: str) -> None:
        if not _SAID_OF_TEMPLATE.search(message):
            access.warn(message)

    try:
        placements = placements_by_part(access._replace(warn=warn), list(filter(_affects_pods, edits)), check)
    except PodspecError as error:
        problem = f"Where the pods can run could not be checked: {str(error).rstrip('.')}."
        if not check.is_undo:
            raise PodspecError(f"{problem} To do without the check, set `{check.option_name}: skip`.") from None
        if check.mode is not Preflight.WARN and any(map(_may_stop_ready_pods, edits)):
            raise PodspecError(f"{problem} To go ahead anyway, set `{check.option_name}: warn`.") from None
        access.warn(problem)
        placements = {}
    return [
        edit._replace(row=edit.row.placed(placements[edit.row.ref])) if edit.row.ref in placements else edit
        for edit in edits
    ]


def with_object_findings(access: ClusterAccess, edits: Sequence[Edit], check: Check) -> list[Edit]:
    """Return the edits with the findings about their objects. Each finding is a refusal or a warning.

    The edits are all those of a run, since one resource may give the pods what it hides from another.
    """
    if check.mode is Preflight.SKIP:
        return list(edits)
    judged = [edit for edit in edits if edit.result and not edit.is_undo]
    findings = {
        edit.row.ref: check.with_accepted_marked([*edit.findings, *own], edit.row.ref)
        for edit, own in zip(judged, object_findings(access, judged, check.node_pools))
        if edit.findings or own
    }
    stops = [Stop(ref, list(filter(check.is_stopped_by, own))) for ref, own in findings.items()]
    refusal_by_ref = dict(zip(findings, refusals(stops, check)))
    names_by_warning = defaultdict(list)
    for ref, own in findings.items():
        if not refusal_by_ref[ref]:
            names_by_warning[" ".join(map(str, own))].append(str(ref))
    for warning, names in names_by_warning.items():
        access.warn(f"{abridged(names, 3)}: {warning}")
    return [
        edit._replace(row=edit.row.with_own_findings(findings[edit.row.ref], refusal_by_ref[edit.row.ref]))
        if edit.row.ref in findings
        else edit
        for edit in edits
    ]


def placements_by_part(
    access: ClusterAccess, edits: Sequence[Edit], check: Check
) -> dict[ObjectRef, dict[str, Placement]]:
    """Judge all that the edits bring about as one run. A part with several workloads gets the verdict of the worst."""
    if check.mode is Preflight.SKIP:
        return {}
    consequences = consequences_of(edits, access.warn)
    workloads = [consequence for consequence in consequences if is_workload(consequence.candidate.manifest)]
    judged = list(zip(workloads, placements_of(access, [consequence.candidate for consequence in consequences], check)))
    refused_parts = _refused_parts(judged)
    placements: dict[ObjectRef, dict[str, Placement]] = defaultdict(dict)
    for consequence, placement in judged:
        ref, part = consequence.edit.row.ref, consequence.part
        if consequence.same_as:
            placements[consequence.same_as.row.ref] = {"": placement}
        if part and placement.refusal:
            parts = abridged(refused_parts[ref, placement.refusal])
            placement = placement._replace(refusal=f"{parts}: {placement.refusal}")
        placements[ref][part] = _worse(placements[ref].get(part, placement), placement)
    return dict(placements)


def placements_of(
    access: ClusterAccess, candidates: Sequence[Candidate], check: Check, dry_runs: bool = True
) -> list[Placement]:
    """Return a placement for each workload among the candidates, or none at all if the preflight is skipped."""
    if check.mode is Preflight.SKIP or not any(is_workload(candidate.manifest) for candidate in candidates):
        return []
    from .._predict.preflight import preflight  # Most runs change nothing, and need not load the predictor.

    return preflight(access.reader, candidates, check, access.warn, dry_runs)


def _affects_pods(edit: Edit) -> bool:
    """A new pod template affects pods, and so do a resumed update and any change to an object such as a quota."""
    if edit.pod_changes or edit.row.action is Action.CREATED:
        return True
    if not is_workload(edit.result):
        return bool(edit.row.fields)
    is_unpaused = "paused" in edit.row.fields and not dig(edit.result, "spec", "paused")
    return is_unpaused or "updateStrategy" in edit.row.fields


def _may_stop_ready_pods(edit: Edit) -> bool:
    if not (edit.pod_changes and edit.live):
        return False
    status = edit.live.get("status") or {}
    return not is_workload(edit.live) or bool(status.get("readyReplicas") or status.get("numberReady"))


def _refused_parts(judged: Sequence[tuple[Consequence, Placement]]) -> dict[tuple[ObjectRef, str], list[str]]:
    """Gather the parts of a resource that are refused for the same reason, so that the reason is given once."""
    parts = defaultdict(list)
    for consequence, placement in judged:
        workload, name = consequence.candidate.manifest, consequence.part
        if not dig(workload, "metadata", "annotations", STANDS_FOR):
            name += f" ({display_name(workload)})"
        parts[consequence.edit.row.ref, placement.refusal].append(name)
    return parts


def _worse(first: Placement, second: Placement) -> Placement:
    """Return the worse placement, with the findings and the growing pools of both."""
    worse = max(first, second, key=lambda placement: (bool(placement.refusal), placement.verdict.gravity))
    return worse._replace(
        findings=list(dict.fromkeys([*first.findings, *second.findings])),
        growing_pools=sorted({*first.growing_pools, *second.growing_pools}),
        disruptions=[*first.disruptions, *second.disruptions],
        request_changes=[*first.request_changes, *second.request_changes],
    )
