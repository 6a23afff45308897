"""The check that runs before a task writes anything: it turns findings into refusals and warnings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from .._cluster.reader import ClusterReader
from .._errors import Warn
from .._findings.check import Check, Preflight
from .._findings.finding import Code, Finding
from .._findings.placement import Placement
from .._findings.refusal import Stop, refusals
from .._garbage_collection import garbage_collection_paused
from .._objects.kinds import KINDS, is_workload
from .._objects.reference import ObjectRef
from .._wording import abridged
from .candidate import Candidate
from .findings.registry import candidate_findings
from .predict import Judged, judge
from .request_changes import request_changes
from .undo import findings_that_stop_an_undo
from .workload import Workload


def preflight(
    reader: ClusterReader, candidates: Sequence[Candidate], check: Check, warn: Warn, dry_runs: bool = True
) -> list[Placement]:
    """Judge the candidates as one run, and return a placement for each workload among them."""
    if check.mode is Preflight.SKIP or not candidates:
        return []
    workloads = [candidate for candidate in candidates if is_workload(candidate.manifest)]
    with garbage_collection_paused():
        judgements = judge(
            [candidate.manifest for candidate in candidates],
            reader,
            warn,
            node_pools=check.node_pools,
            together=True,
            dry_runs=dry_runs,
            deletes_stuck_pods=check.deletes_stuck_pods,
            writes=[candidate.subject or position for position, candidate in enumerate(workloads)],
            is_in_batches=check.is_in_batches,
        )
    placements, stops = [], []
    workloads_by_warning = defaultdict(list)
    for candidate, judged in zip(workloads, judgements):
        subject = candidate.subject or _ref_of(judged.prediction.workload)
        causes = check.with_accepted_marked(candidate_findings(candidate, judged.prediction), subject)
        judged = judged._replace(findings=[*check.with_accepted_marked(judged.findings, subject), *causes])
        stopping = list(filter(check.is_stopped_by, judged.findings))
        if check.is_undo:
            stopping = findings_that_stop_an_undo(stopping, judged.prediction, judged.lost_pods)
        placements.append(judged.placement()._replace(request_changes=request_changes(judged.prediction)))
        stops.append(Stop(subject, stopping, causes))
        unannounced = [
            finding
            for finding in _worth_a_warning(judged)
            if not (check.announces_downtime and finding.kind.is_announced)
        ]
        if not stopping and (warning := _joined(unannounced)):
            workloads_by_warning[warning].append(judged.prediction.workload.label)
    for warning, names in workloads_by_warning.items():
        warn(f"{abridged(names, 3)}: {warning}")
    return [placement._replace(refusal=refusal) for placement, refusal in zip(placements, refusals(stops, check))]


def _ref_of(workload: Workload) -> ObjectRef:
    group = KINDS[workload.kind].api_version.rpartition("/")[0]
    return ObjectRef(group, workload.kind, workload.namespace, workload.name)


def _worth_a_warning(judged: Judged) -> list[Finding]:
    """Leave out an `unknown` that only comes from an unread kind, since `not_judged` says the same."""
    unknowns = judged.prediction.deciding_unknowns
    has_been_said = unknowns and not judged.pools and all(unknown.unread_kind for unknown in unknowns)
    return [finding for finding in judged.findings if not (finding.code is Code.UNKNOWN and has_been_said)]


def _joined(findings: Sequence[Finding]) -> str:
    return " ".join(map(str, findings))
