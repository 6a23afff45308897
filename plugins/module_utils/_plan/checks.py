"""The preflight, for planners."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from .._cluster.access import ClusterAccess
from .._errors import PodspecError, Warn
from .._objects.kinds import dig, is_workload, pod_template
from .._objects.reference import ObjectRef
from .._predict.result import POD_WARNING, VERDICTS, Candidate, Check, Placement, findings_about
from .._wording import abridged
from .edits import Edit

# What the API server says of a pod, it has said of the template in the write's own dry run.
_SAID_OF_TEMPLATE = re.compile(rf"{re.escape(POD_WARNING)}(would violate PodSecurity|spec\.|metadata\.)")


def read_check(options: dict[str, Any], prefix: str, warn: Warn, is_undo: bool = False) -> Check:
    """From the options `preflight` and `node_pools`. A mistake in the pools does not block an undo."""
    check = Check(options["preflight"], f"{prefix}preflight", deletes_stuck_pods=bool(options.get("delete_stuck_pods")))
    if options.get("node_pools"):
        from .._predict.pools.declared import read_node_pools  # It loads much of the predictor.

        try:
            return check._replace(node_pools=read_node_pools(options["node_pools"], f"{prefix}node_pools", warn))
        except PodspecError as error:
            if not is_undo:
                raise
            warn(str(error))
    return check


def affects_pods(edit: Edit) -> bool:
    """A new template does, and so do a resumed update and objects such as a quota."""
    fields, result = set(edit.row.fields), edit.result
    resumes = "updateStrategy" in fields or ("paused" in fields and not dig(result, "spec", "paused"))
    return bool(edit.changes or edit.row.action == "created" or (resumes if is_workload(result) else fields))


def placements_of(
    access: ClusterAccess, candidates: list[Candidate], check: Check, dry_runs: bool = True
) -> list[Placement]:
    """One for each workload among the candidates, or none at all."""
    if check.mode == "skip" or not any(is_workload(each.manifest) for each in candidates):
        return []
    from .._predict.preflight import preflight  # Most runs change nothing, and need not load the predictor.

    return preflight(access.reader, candidates, check, access.warn, dry_runs)


def checked_edits(
    access: ClusterAccess, edits: Sequence[Edit], check: Check, undone: Collection[ObjectRef] = ()
) -> list[Edit]:
    """The edits with their placements. Nothing blocks an undo, not even a check that cannot be made."""

    def warn(message: str) -> None:
        if not _SAID_OF_TEMPLATE.search(message):
            access.warn(message)

    arriving = list(filter(affects_pods, edits))
    try:
        placed = placements_by_part(access._replace(warn=warn), arriving, check, undone)
    except PodspecError as error:
        if any(edit.row.ref not in undone for edit in arriving):
            raise
        access.warn(f"Where the pods can run after the undo could not be checked: {error}")
        placed = {}
    return [edit.placed(placed.get(edit.row.ref, {})) for edit in edits]


def placements_by_part(
    access: ClusterAccess, edits: Sequence[Edit], check: Check, undone: Collection[ObjectRef] = ()
) -> dict[ObjectRef, dict[str, Placement]]:
    """Judges all that the edits bring about, together. A part with several workloads has the verdict of the worst."""
    if check.mode == "skip":
        return {}
    direct = {edit.row.ref: edit.result for edit in edits if is_workload(edit.result)}
    made = [
        (edit.row.ref, each)
        for edit in edits
        for each in edit.source.outcome(edit.result, edit.row.action == "created", access.warn, direct)
    ]
    # A workload may be written both directly and through its resource. Until the operator acts, the first counts.
    through = {ObjectRef.of(each.manifest): each.manifest for _ref, each in made if each.part}
    same = {ref for ref in direct.keys() & through.keys() if pod_template(direct[ref]) == pod_template(through[ref])}
    made = sorted((pair for pair in made if pair[0] not in same), key=lambda pair: pair[0] in through)

    def is_undo(ref: ObjectRef, own: ObjectRef) -> bool:
        return ref in undone and (own in undone or own not in same)

    candidates = [
        Candidate(each.manifest, is_undo(ref, ObjectRef.of(each.manifest)), findings_about(each)) for ref, each in made
    ]
    judged = list(
        zip((pair for pair in made if is_workload(pair[1].manifest)), placements_of(access, candidates, check))
    )
    refused: dict[tuple[ObjectRef, str], list[str]] = {}
    for (ref, each), placement in judged:
        refused.setdefault((ref, placement.refusal), []).append(f"{each.part} ({ObjectRef.of(each.manifest)})")
    found: dict[ObjectRef, dict[str, Placement]] = {}
    for (ref, each), placement in judged:
        if (own := ObjectRef.of(each.manifest)) in same:
            found[own] = {"": placement}
        if each.part and placement.refusal:
            placement = placement._replace(refusal=f"{abridged(refused[ref, placement.refusal])}: {placement.refusal}")
        parts = found.setdefault(ref, {})
        parts[each.part] = _worse(parts.get(each.part, placement), placement)
    return found


def _worse(one: Placement, other: Placement) -> Placement:
    """With the findings and the pools of both."""
    worse = max(one, other, key=lambda each: (bool(each.refusal), VERDICTS.index(each.verdict)))
    findings = list(dict.fromkeys([*one.findings, *other.findings]))
    return worse._replace(findings=findings, pools=sorted({*one.pools, *other.pools}))
