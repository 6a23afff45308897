"""The check that runs before a role writes anything."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from .._cluster.reader import ClusterReader
from .._errors import PodspecError, Warn
from .._garbage_collection import garbage_collection_paused
from .._objects.kinds import is_workload
from .._wording import abridged, suggestion
from .pool_labels import describe_by_pool
from .predict import Judged, judge
from .result import STOPS, Candidate, Check, Finding, Placement


def preflight(
    reader: ClusterReader, candidates: Sequence[Candidate], check: Check, warn: Warn, dry_runs: bool = True
) -> list[Placement]:
    """One placement for each workload among the candidates."""
    mode, variable, node_pools, deletes_stuck_pods = check
    if mode not in STOPS:
        raise PodspecError(f"{variable} cannot be {mode!r}; {suggestion(str(mode), STOPS)}")
    if mode == "skip" or not candidates:
        return []
    with garbage_collection_paused():
        judged = judge(
            [each.manifest for each in candidates],
            reader,
            warn,
            node_pools=node_pools,
            together=True,
            dry_runs=dry_runs,
            deletes_stuck_pods=deletes_stuck_pods,
        )
    workloads = [each for each in candidates if is_workload(each.manifest)]
    placements = []
    warnings = defaultdict(list)
    for candidate, predicted in zip(workloads, judged):
        each = predicted._replace(findings=[*predicted.findings, *candidate.findings])
        stops = () if candidate.is_undo else STOPS[mode]
        stopping = [finding for finding in each.findings if finding.code in stops]
        placements.append(_placement(each, _refusal(stopping, candidate.findings, variable) if stopping else ""))
        if not stopping and (said := _said(_worth_a_warning(each))):
            warnings[said].append(str(each.prediction.workload))
    for said, names in warnings.items():
        warn(f"{abridged(names, 3)}: {said}")
    return placements


def _placement(judged: Judged, refusal: str) -> Placement:
    prediction, verdict = judged.prediction, judged.prediction.verdict
    where = verdict
    if verdict == "fits":
        where = describe_by_pool({name: prediction.cluster.nodes[name].labels for name in prediction.nodes})
    elif judged.pools:
        where = f"unknown: {', '.join(judged.pools)} may grow"
    return Placement(
        verdict, sorted(prediction.nodes), where, refusal, prediction.message, judged.findings, judged.pools
    )


def _refusal(stopping: list[Finding], causes: Sequence[Finding], variable: str) -> str:
    """The first finding is the gravest, and the others often follow from it. The planner's may be its cause."""
    first = stopping[0]
    said = list(dict.fromkeys([first, *causes]))
    others = [each for each in stopping if each not in said]
    also = f" Also: {', '.join(dict.fromkeys(each.code for each in others))}." if others else ""
    way_round = "warn" if first.code in STOPS["fail"] else "fail"
    return f"{_said(said)}{also} To go ahead anyway, set `{variable}: {way_round}`."


def _worth_a_warning(judged: Judged) -> list[Finding]:
    """A kind that could not be read has had its one warning."""
    unknowns = judged.prediction.deciding_unknowns
    is_told = unknowns and not judged.pools and all(each.is_unread for each in unknowns)
    return [finding for finding in judged.findings if not (finding.code == "unknown" and is_told)]


def _said(findings: list[Finding]) -> str:
    return " ".join(f"[{finding.code}] {finding.message}" for finding in findings)
