"""podspec.core.placement_info, from its options to its result."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

from ..._cluster.access import ClusterAccess
from ..._cluster.reader import ClusterReader
from ..._cluster.snapshot import TIME_FORMAT, Contents, Snapshot
from ..._layers.where import Where
from ..._objects.reference import Manifest, ObjectRef
from ..._plan.accepted_rows import with_accepted_marked
from ..._predict.drain.judgement import DrainOptions, judge_drain
from ..._predict.drain.removed_nodes import RemovedNodes, read_removed_nodes
from ..._predict.pool_loads import PoolCensus
from ..._predict.scenario import Scenario, all_nodes, pod_models_keeping
from ..._report.placement_report import PlacementReport
from ..._report.placement_rows import rows_of
from ..._report.pool_tables import pool_tables
from ..._report.result_document import OPENING_LINES, OWN_TABLES
from ..._report.rows import Row
from ..._report.skipped import Skipped
from ..._run.host import Host
from ..._wording import abridged, counted
from .acceptance import way_to_pass
from .last_change import with_last_changes
from .pending_workloads import is_pending, judge_pending
from .request import Request, read_request
from .workloads import judge_workloads


def ask(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Return the result of a placement_info task. `prefix` is what the user writes before the options' names."""
    return host.query(answer_placement, options, prefix)


def answer_placement(access: ClusterAccess, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Judge the subjects that the options name, in the snapshot or else in the live cluster. This is a query."""
    warn = access.warn
    request = read_request(options, prefix, warn)
    snapshot = Snapshot(options["snapshot"], warn) if options["snapshot"] else None
    reader = ClusterReader(snapshot) if snapshot else access.reader
    judge_subjects = _judge_drain if request.is_drain else _judge_workloads_and_pods
    report, scenario = judge_subjects(ClusterAccess(reader, warn, check_mode=True), request)
    contents = snapshot.contents if snapshot else None
    if contents:
        report = report._replace(opening_lines=[_snapshot_line(options["snapshot"], contents), *report.opening_lines])
    result = report.result(request.is_failed_by)
    if contents:
        result["snapshot_taken"] = contents.taken
    if options["report"]:
        result[OPENING_LINES] = report.opening_lines
        result[OWN_TABLES] = pool_tables(report.rows, report.skipped, PoolCensus(reader, scenario))
    return {**result, "msg": f"{result['msg']}\n{way_to_pass(report.rows, request)}"} if "msg" in result else result


def _snapshot_line(path: str, contents: Contents) -> str:
    """Say which snapshot is judged and how old it is, since its verdicts are those of that moment."""
    taken = datetime.strptime(contents.taken, TIME_FORMAT).replace(tzinfo=timezone.utc)
    minutes = max(int((datetime.now(timezone.utc) - taken).total_seconds()) // 60, 0)
    hours = minutes // 60
    age = (
        counted(hours // 24, "day") if hours >= 48 else counted(hours, "hour") if hours else counted(minutes, "minute")
    )
    origin = f" of {contents.context}" if contents.context else ""
    return f"Snapshot {path}{origin}, taken {contents.taken} ({age} ago)"


def _judge_drain(access: ClusterAccess, request: Request) -> tuple[PlacementReport, Scenario]:
    """Judge all that runs on the nodes of `without_nodes`, and also return the scenario in which that was done."""
    removed = _removed_nodes(access, request)
    options = DrainOptions(request.node_pools, deletes_nodes=True)
    drain = judge_drain(access.reader, removed, options, _without_nodes_option(request), access.warn)
    skipped = [Skipped.of(item.ref, item.reason) for item in drain.not_moved]
    remark = "" if drain.placements else "No pod there needs another node."
    rows = with_accepted_marked(access, rows_of(drain.placements), {}, request.check)
    return _report(access.reader, rows, skipped, removed, remark), drain.scenario


def _judge_workloads_and_pods(access: ClusterAccess, request: Request) -> tuple[PlacementReport, Scenario]:
    """Judge the given workloads and the Pending pods, and also return the scenario in which that was done."""
    removed = _removed_nodes(access, request)
    scenario = Scenario(removed.names)
    rows: list[Row] = []
    skipped: list[Skipped] = []
    manifests: dict[ObjectRef, Manifest] = {}
    remark = ""
    if request.pending:
        scenario = Scenario(removed.names, pod_models_keeping(is_pending))
        rows = with_last_changes(rows_of(judge_pending(access, request, scenario)), access.reader)
        if not rows:
            remark = f"No Pending pod was found{f' under the name {request.name}' if request.name else ''}."
    if request.has_workloads:
        workload_rows, skipped, manifests = judge_workloads(access, request, scenario)
        rows = workload_rows + rows
    rows = with_accepted_marked(access, rows, manifests, request.check)
    return _report(access.reader, rows, skipped, removed, remark), scenario


def _without_nodes_option(request: Request) -> Where:
    return Where(f"{request.prefix}without_nodes")


def _removed_nodes(access: ClusterAccess, request: Request) -> RemovedNodes:
    if request.without_nodes is None:
        return RemovedNodes(set())
    where = _without_nodes_option(request)
    return read_removed_nodes(request.without_nodes, where, all_nodes(access.reader), access.warn)


def _report(
    reader: ClusterReader, rows: list[Row], skipped: list[Skipped], removed: RemovedNodes, remark: str
) -> PlacementReport:
    opening_lines = []
    if removed.names:
        opening_lines.append(f"Without {counted(len(removed.names), 'node')}: {abridged(sorted(removed.names), 5)}")
    if remark:
        opening_lines.append(remark)
    labels_by_node = {name: node.labels for name, node in all_nodes(reader).items()} if rows else {}
    return PlacementReport(rows, skipped, opening_lines, labels_by_node)
