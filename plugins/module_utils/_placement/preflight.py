"""The check that runs before a role writes anything."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from .._collector import collector_paused
from .._errors import PodspecError, Warn
from .._k8s.api import Api
from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .._wording import abridged, suggestion
from .pool_labels import by_pool
from .predict import Judged, judge
from .result import STOPS, Check, Finding, Placement
from .sources import Live


def preflight(
    api: Api, manifests: list[Manifest], check: Check, warn: Warn, undone: Collection[int] = (), dry_runs: bool = True
) -> list[Placement]:
    """One placement for each workload among the manifests.

    `undone` holds the positions of the manifests that an undo gives. Those are checked, but never refused.
    """
    mode, variable, node_pools, deletes_stuck_pods = check
    if mode not in STOPS:
        raise PodspecError(f"{variable} cannot be {mode!r}; {suggestion(str(mode), STOPS)}")
    if mode == "skip" or not manifests:
        return []
    with collector_paused():
        judged = judge(
            manifests,
            Live(api),
            warn,
            node_pools=node_pools,
            together=True,
            dry_runs=dry_runs,
            deletes_stuck_pods=deletes_stuck_pods,
        )
    positions = [position for position, manifest in enumerate(manifests) if is_workload(manifest)]
    placements = []
    warnings = defaultdict(list)
    for position, each in zip(positions, judged):
        stops = () if position in undone else STOPS[mode]
        stopping = [finding for finding in each.findings if finding.code in stops]
        placements.append(_placement(each, _refusal(stopping, variable) if stopping else ""))
        if not stopping and (said := _said(_worth_a_warning(each))):
            warnings[said].append(str(each.prediction.workload))
    for said, names in warnings.items():
        warn(f"{abridged(names, 3)}: {said}")
    return placements


def _placement(judged: Judged, refusal: str) -> Placement:
    prediction, verdict = judged.prediction, judged.prediction.verdict
    where = verdict
    if verdict == "fits":
        where = by_pool({name: prediction.cluster.nodes[name].labels for name in prediction.nodes})
    elif judged.pools:
        where = f"unknown: {', '.join(judged.pools)} may grow"
    return Placement(
        verdict, sorted(prediction.nodes), where, refusal, prediction.message, judged.findings, judged.pools
    )


def _refusal(stopping: list[Finding], variable: str) -> str:
    """The first finding is the gravest, and the others often follow from it."""
    first, *others = stopping
    also = f" Also: {', '.join(dict.fromkeys(each.code for each in others))}." if others else ""
    way_round = "warn" if first.code in STOPS["fail"] else "fail"
    return f"{_said([first])}{also} To go ahead anyway, set `{variable}: {way_round}`."


def _worth_a_warning(judged: Judged) -> list[Finding]:
    """A kind that could not be read has had its one warning."""
    unknowns = judged.prediction.deciding_unknowns
    is_told = unknowns and not judged.pools and all(each.is_unread for each in unknowns)
    return [finding for finding in judged.findings if not (finding.code == "unknown" and is_told)]


def _said(findings: list[Finding]) -> str:
    return " ".join(f"[{finding.code}] {finding.message}" for finding in findings)
