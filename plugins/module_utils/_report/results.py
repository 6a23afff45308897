"""Rows as the plain mappings that a task returns."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._findings.finding import Code, Finding
from .._findings.placement import Placement
from .rows import Row, joined_sentences


def row_result(row: Row) -> dict[str, Any]:
    """Return the entry of `workloads` for a task that writes."""
    result = {"api_version": row.api_version, **names_result(row), "action": row.action.value}
    result = {
        **result,
        "fields": list(row.fields),
        "taken_back": list(row.taken_back),
        "deployer": row.deployer or None,
    }
    result = {**result, **placement_result(row), **coverage_result(row)}
    if row.batch:
        result["batch"] = row.batch
    if row.pods_by_pool is not None:
        result["pods"] = dict(row.pods_by_pool)
    if row.verified is not None:
        result["verified"] = row.verified
    if row.deleted_pods:
        result["deleted_pods"] = list(row.deleted_pods)
    if row.problem or row.note:
        result["msg"] = joined_sentences(row.problem, row.note)
    return result


def prediction_result(placement: Placement) -> dict[str, Any]:
    """Return the keys that placement_info gives for one workload, or for one part of a custom resource."""
    result = {
        "verdict": placement.verdict.value,
        "nodes": list(placement.nodes),
        "pools": list(placement.growing_pools),
        "replicas": placement.replicas,
        "replicas_fit": placement.replicas_fit,
        "reasons": dict(placement.reasons),
        "rollout_blocked": any(finding.code is Code.ROLLOUT_BLOCKED for finding in placement.findings),
        "findings": list(map(finding_result, placement.findings)),
        "message": placement.message,
        **_maximum_result([placement]),
    }
    return {**result, **placement.node_changes._asdict()} if placement.node_changes else result


def names_result(row: Row) -> dict[str, Any]:
    """Return the keys that name the row's object."""
    return {"kind": row.ref.kind, "namespace": row.ref.namespace, "name": row.ref.name}


def placement_result(row: Row) -> dict[str, Any]:
    """Return the keys that say where the pods of all the row's parts can run."""
    placements = row.placements.values()
    return {
        "verdict": row.verdict and row.verdict.value,
        "nodes": sorted({node for placement in placements for node in placement.nodes}),
        "findings": list(map(finding_result, row.findings)),
        "pools": sorted({pool for placement in placements for pool in placement.growing_pools}),
        **_maximum_result(placements),
    }


def _maximum_result(placements: Iterable[Placement]) -> dict[str, int]:
    """Return the keys that only a workload with an autoscaler has."""
    maxima = [placement.maximum for placement in placements if placement.maximum]
    if not maxima:
        return {}
    return {
        "max_replicas": sum(maximum.replicas for maximum in maxima),
        "max_replicas_fit": sum(maximum.replicas_fit for maximum in maxima),
    }


def finding_result(finding: Finding) -> dict[str, Any]:
    """Return a finding as its code and its message. Only an accepted finding has the key `accepted`."""
    result = {"code": finding.code.value, "message": finding.message}
    return {**result, "accepted": True} if finding.is_accepted else result


def coverage_result(row: Row) -> dict[str, Any]:
    """Return the keys that say which pods of a custom resource the settings reach. A workload has none of them."""
    if not row.coverage:
        return {}
    unreached = [
        {
            "pods": unreached.pods,
            "admission_namespaces": [row.ref.namespace],
            "admission_label_selector": unreached.label_selector,
        }
        for unreached in row.coverage.unreached
    ]
    parts_left = [*row.coverage.parts_left, *row.coverage.daemon_set_parts]
    return {"parts": list(row.coverage.parts), "parts_left": parts_left, "unreached": unreached}
