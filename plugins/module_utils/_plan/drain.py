"""Plans a drain, or its reverse. Like the planner, it only reads and makes dry runs."""

from __future__ import annotations

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.api import FIELD_MANAGER
from .._cluster.drain_writes import Deed, DrainWrite, cordon, eviction, node_ref, release, send_drain_writes
from .._errors import PodspecError, no_warning
from .._findings.check import Preflight
from .._findings.departures import Departure, Method
from .._findings.finding import Code
from .._findings.refusal import Stop, refusals
from .._layers.where import Where
from .._objects.drain_marks import (
    TEMPLATE_HASH,
    Headcount,
    UnfinishedDrain,
    drain_under_way,
    has_drains_cordon,
    is_node_bound,
)
from .._objects.kinds import KINDS
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_ready, is_terminating
from .._predict.drain.removed_nodes import RemovedNodes, batches_of, read_removed_nodes
from .._predict.scenario import all_nodes
from .._report.placement_rows import placement_of, rows_of
from .._report.rows import Action, Row
from .._rollouts.replicas import Census, pods_by_pool, stored_nodes, take_census
from .accepted_rows import with_accepted_marked
from .drain_steps import CordonNodes, DrainRequest, Duty, EmptyNodes, RestoreNodes
from .plan import Changes, Plan, Step
from .restoration import full_name, plan_restoration


class JudgedDrain(NamedTuple):
    """The rows of a drain's workloads, of which the refused have failed, and what there is to do for them."""

    rows: Sequence[Row]
    duties: Sequence[Duty]
    closed_nodes: Collection[str]


def plan_drain(access: ClusterAccess, request: DrainRequest) -> Plan:
    """Judge the whole drain, and return its steps. This is a query."""
    nodes = stored_nodes(access.reader)
    removed = _read_nodes(access, request)
    request = request._replace(nodes=removed)
    judged, census = _judge(access, request)
    names, run_id = sorted(removed.names), uuid.uuid4().hex[:12]
    batches = batches_of(names, request.serial)
    node_rows = list(_node_rows(batches, nodes, census))
    busy_names = [row.ref.name for row in node_rows if row.action is Action.DRAINED]
    headcounts = _headcounts_by_node(busy_names, judged.duties)
    cordons = [cordon(nodes[name], UnfinishedDrain(run_id, headcounts[name])) for name in busy_names]

    rows = [*node_rows, *judged.rows]
    if not any(row.problem for row in rows):
        rows = _with_forbidden_failed(access, rows, _writes_to_try(cordons, judged.duties, census), request.prefix)
    if any(row.problem for row in rows):
        pods_left = _pods_by_node(census)
        rows = [row._replace(pods_left=_titles(pods_left[row.ref.name])) if _is_node(row) else row for row in rows]
        clean_up = [] if access.check_mode else [RestoreNodes(names)]
        return Plan(Changes(rows, []), clean_up)

    # A node whose drain was killed is this run's to finish, or else to open again.
    own_names = [
        name for name in busy_names if not nodes[name]["spec"].get("unschedulable") or _is_abandoned(nodes[name])
    ]
    steps: list[Step] = []
    if busy_names:
        steps.append(CordonNodes(cordons, judged.duties, judged.closed_nodes))
        steps += [EmptyNodes(batch, request, run_id) for batch in batches if not set(batch).isdisjoint(busy_names)]
    steps.append(RestoreNodes(names, uncordons_after_failure=own_names if request.uncordons_on_failure else None))
    return Plan(Changes(rows, []), [] if access.check_mode else steps)


def plan_uncordon(access: ClusterAccess, request: DrainRequest) -> Plan:
    """Return the plan that opens those of the nodes which a drain has cordoned. This is a query."""
    nodes = stored_nodes(access.reader)
    names = sorted(_read_nodes(access, request).names)
    restoration = plan_restoration(access, names, names, removes_marks=True)
    deeds = {write.ref: write.deed for write in restoration.node_writes}
    rows = []
    for name in names:
        deed = deeds.get(node_ref(name))
        action = Action.UNCORDONED if deed is Deed.UNCORDON else Action.CHANGED if deed else Action.UNCHANGED
        is_foreign = nodes[name]["spec"].get("unschedulable") and deed is not Deed.UNCORDON
        note = "it stays cordoned, since someone else has cordoned it" if is_foreign else ""
        rows.append(Row(node_ref(name), "v1", action, note=note, pods_left=restoration.pods_left.get(name, ())))
    return Plan(Changes(rows, []), [] if access.check_mode else [RestoreNodes(names, uncordons=names)])


def judge_drain_again(access: ClusterAccess, request: DrainRequest) -> JudgedDrain:
    """Judge what is left of a drain, after the cluster has changed under it. This is a query."""
    existing_names = request.nodes.names & stored_nodes(access.reader).keys()
    return _judge(access, request._replace(nodes=request.nodes._replace(names=existing_names)))[0]


def _read_nodes(access: ClusterAccess, request: DrainRequest) -> RemovedNodes:
    return read_removed_nodes(request.nodes, Where(f"{request.prefix}nodes"), all_nodes(access.reader), access.warn)


def _judge(access: ClusterAccess, request: DrainRequest) -> tuple[JudgedDrain, Census]:
    from .._predict.drain.judgement import DrainOptions, judge_drain  # Other tasks need not load the predictor.

    reader, names, check = access.reader, request.nodes.names, request.check
    nodes = stored_nodes(reader)
    options = DrainOptions(check.node_pools, request.serial, request.surges)
    judgement = judge_drain(reader, request.nodes, options, Where(f"{request.prefix}nodes"), access.warn)
    own_marks, other_marks = _marks(nodes, names), _marks(nodes, nodes.keys() - names)
    departures = {ref: Departure(ref, ref) for ref in own_marks}
    departures.update({departure.controller: departure for departure in judgement.departures})
    census = take_census(reader, departures.keys(), names)

    # One play gives the same `accept` for every node, so an entry that accepts nothing here is no mistake.
    rows = with_accepted_marked(access._replace(warn=no_warning), rows_of(judgement.placements), {}, check)
    rows = _with_departures(_with_refused_failed(rows, request), departures.values(), census, nodes)
    may_stay = {
        row.ref for row in rows for finding in row.findings if finding.code is Code.PODS_STAY and finding.is_accepted
    }
    duties = []
    for ref, departure in departures.items():
        replicas = census.by_controller[ref]
        unready = [pod for pod in replicas.owned if not is_ready(pod) and pod["spec"].get("nodeName") not in names]
        # Once a drain has begun, the pods no longer show what there was before it.
        headcount = own_marks.get(ref) or other_marks.get(ref)
        duties.append(
            Duty(
                departure,
                headcount or replicas.headcount(names, reader),
                unready_uids=[] if headcount else [pod["metadata"]["uid"] for pod in unready],
                is_inherited=ref in own_marks,
                may_stay=departure.workload in may_stay,
            )
        )
    closed_nodes = [name for name, node in nodes.items() if node["spec"].get("unschedulable") and name not in names]
    return JudgedDrain(rows, duties, closed_nodes), census


def _marks(nodes: Mapping[str, Manifest], names: Collection[str]) -> dict[ObjectRef, Headcount]:
    """Return the headcounts that unfinished drains have noted on these nodes."""
    drains = filter(None, (drain_under_way(nodes[name]) for name in sorted(names)))
    return {ref: headcount for drain in drains for ref, headcount in drain.headcounts.items()}


def _is_abandoned(node: Manifest) -> bool:
    return has_drains_cordon(node, FIELD_MANAGER) and drain_under_way(node) is not None


def _with_refused_failed(rows: Sequence[Row], request: DrainRequest) -> list[Row]:
    if request.check.mode is Preflight.SKIP:
        return list(map(_with_only_downtime, rows))
    stops = [Stop(row.ref, list(filter(request.check.is_stopped_by, row.findings))) for row in rows]
    return [row.failed(refusal) if refusal else row for row, refusal in zip(rows, refusals(stops, request.check))]


def _with_only_downtime(row: Row) -> Row:
    findings = [finding for finding in row.findings if finding.code is Code.DOWNTIME]
    return row._replace(placements={"": placement_of(row)._replace(findings=findings)})


def _with_departures(
    rows: Sequence[Row], departures: Collection[Departure], census: Census, nodes: Mapping[str, Manifest]
) -> list[Row]:
    """Return the rows as they stand after the drain. A workload whose successors alone are awaited gets one too."""
    by_workload = defaultdict(list)
    for departure in departures:
        by_workload[departure.workload].append(departure)
    by_ref = {row.ref: row for row in rows}
    for ref, own in by_workload.items():
        row = by_ref.get(ref) or Row(ref, KINDS[ref.kind].api_version if ref.kind in KINDS else "", Action.UNCHANGED)
        if not row.problem and any(departure.pods and departure.method is not Method.WAIT for departure in own):
            row = row._replace(action=Action.DELETED if ref.kind == "Pod" else Action.MOVED)
        replicas = [census.by_controller[departure.controller] for departure in own]
        by_ref[ref] = row._replace(departures=own, pods_by_pool=pods_by_pool(replicas, nodes))
    return list(by_ref.values())


def _node_rows(batches: Sequence[Sequence[str]], nodes: Mapping[str, Manifest], census: Census) -> Iterator[Row]:
    pods_by_node = _pods_by_node(census)
    for number, batch in enumerate(batches, 1):
        for name in batch:
            node, staying = nodes[name], list(filter(is_node_bound, pods_by_node[name]))
            is_empty = len(staying) == len(pods_by_node[name])
            is_drained = is_empty and node["spec"].get("unschedulable") and not drain_under_way(node)
            action = Action.UNCHANGED if is_drained else Action.DRAINED
            yield Row(
                node_ref(name), "v1", action, batch=number if len(batches) > 1 else None, pods_left=_titles(staying)
            )


def _pods_by_node(census: Census) -> dict[str, list[Manifest]]:
    pods_by_node = defaultdict(list)
    for _controller, pod in census.on_nodes:
        pods_by_node[pod["spec"]["nodeName"]].append(pod)
    return pods_by_node


def _titles(pods: Sequence[Manifest]) -> list[str]:
    return sorted(map(full_name, pods))


def _is_node(row: Row) -> bool:
    return row.ref == node_ref(row.ref.name)


def _headcounts_by_node(node_names: Sequence[str], duties: Sequence[Duty]) -> dict[str, dict[ObjectRef, Headcount]]:
    """Return what each node's mark must hold, so that a later run can wait for the successors of its pods."""
    headcounts: dict[str, dict[ObjectRef, Headcount]] = defaultdict(dict)
    for duty in duties:
        own_nodes = [pod.node_name for pod in duty.departure.pods]
        for name in own_nodes or (node_names if duty.is_inherited else ()):
            headcounts[name][duty.departure.controller] = duty.headcount
    return headcounts


def _writes_to_try(
    cordons: Sequence[DrainWrite], duties: Sequence[Duty], census: Census
) -> Iterator[tuple[ObjectRef, DrainWrite]]:
    """Yield the cordons, one relabelling for each surge and one eviction in each namespace, each with its row."""
    yield from ((write.ref, write) for write in cordons)
    pods = {ref: pod for ref, pod in census.on_nodes if not is_terminating(pod)}
    evictions = {}
    for departure in (duty.departure for duty in duties if duty.departure.controller in pods):
        pod = pods[departure.controller]
        if departure.method is Method.SURGE and TEMPLATE_HASH in pod["metadata"]["labels"]:
            yield departure.workload, release(pod)
        if departure.method is not Method.WAIT:
            evictions[departure.controller.namespace] = departure.workload, eviction(pod)
    yield from evictions.values()


def _with_forbidden_failed(
    access: ClusterAccess, rows: Sequence[Row], writes: Iterable[tuple[ObjectRef, DrainWrite]], prefix: str
) -> list[Row]:
    """Make the writes as dry runs, and fail the rows of those that are refused. A budget may refuse for a while."""
    tried = list(writes)
    problems = {}
    for (ref, write), refusal in zip(
        tried, send_drain_writes(access, [write for _ref, write in tried], is_dry_run=True)
    ):
        if refusal is None or (
            write.deed is Deed.EVICT and not (refusal.status == 403 and " cannot " in refusal.message)
        ):
            continue
        if not refusal.status:
            raise PodspecError(refusal.message)
        fix = "grant that right" if " cannot " in refusal.message else "have that allowed"
        or_else = f", or set `{prefix}surge: false`" if write.deed is Deed.RELEASE else ""
        problems[ref] = f"the drain may not {write.deed} {write.ref}: {refusal.message}; {fix}{or_else}"
    return [row.failed(problems[row.ref]) if row.ref in problems else row for row in rows]
