"""One round of a drain: a look at the cluster, and the writes that follow from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..._cluster.access import ClusterAccess
from ..._cluster.errors import ApiError
from ..._cluster.reader import ClusterReader
from ..._objects.drain_marks import drain_under_way, is_node_bound
from ..._objects.reference import Manifest, ObjectRef
from ..._objects.status import is_terminating
from ..._plan.drain_steps import Duty
from ..._plan.restoration import full_name
from ..._rollouts.replicas import Replicas, pods_by_pool, stored_nodes, take_census
from .turns import Allowances, Standing, Turn


class DrainRound(NamedTuple):
    """What one round looks at."""

    duties: Sequence[Duty]
    node_names: Collection[str]
    # These nodes are being emptied, or have been.
    due_names: Collection[str]
    run_id: str
    refused_pods: Collection[ObjectRef]


class Outlook(NamedTuple):
    """What one round has seen."""

    # Only the controllers whose pods are due have a turn.
    turns: Mapping[ObjectRef, Turn]
    pods_by_pool: Mapping[ObjectRef, Mapping[str, int]]
    # For a controller that has pods in other drains too, this counts those drains that go before this one.
    places_in_line: Mapping[ObjectRef, int]
    # These pods have come to the drain's nodes since it was judged. The keys are their controllers.
    newcomers: Mapping[ObjectRef, str]
    # These pods were ending before the drain, and are not gone yet.
    ending_pods: Sequence[str]
    reopened_nodes: Sequence[str]
    closed_nodes: Collection[str]


def look_at_drain(access: ClusterAccess, subject: DrainRound) -> Outlook | str:
    """Return what the drain can do now. While the API server is away, the answer is the reason. This is a query."""
    try:
        return _outlook(access.reader, subject)
    except ApiError as error:
        if error.is_transient:
            return str(error)
        raise


def _outlook(reader: ClusterReader, subject: DrainRound) -> Outlook:
    names, due_names = set(subject.node_names), set(subject.due_names)
    duties = {duty.departure.controller: duty for duty in subject.duties}
    due = {ref: duty for ref, duty in duties.items() if _is_due(duty, due_names)}
    nodes = stored_nodes(reader)
    census = take_census(reader, duties.keys(), names)

    judged_uids = {pod.uid for duty in duties.values() for pod in duty.departure.pods}
    due_pods: dict[ObjectRef, list[Manifest]] = defaultdict(list)
    newcomers, ending_pods = {}, []
    for ref, pod in census.on_nodes:
        is_due = pod["spec"]["nodeName"] in due_names
        if is_node_bound(pod):
            continue
        if pod["metadata"]["uid"] in judged_uids and ref in duties:
            due_pods[ref] += [pod] if is_due else []
        elif is_terminating(pod):
            ending_pods += [full_name(pod)] if is_due else []
        elif not (ref in duties and duties[ref].may_stay):
            newcomers[ref] = f"pod {pod['metadata']['name']} has started on {pod['spec']['nodeName']}"

    standings = [Standing(duty, census.by_controller[ref], due_pods[ref]) for ref, duty in due.items()]
    closed_nodes = {name for name, node in nodes.items() if node["spec"].get("unschedulable")}
    places = {ref: _place_in_line(census.by_controller[ref], nodes, names, subject.run_id) for ref in due}
    return Outlook(
        _turns(standings, Allowances(reader, set(subject.refused_pods))),
        _pods_by_pool(duties.values(), census.by_controller, nodes),
        {ref: place for ref, place in places.items() if place is not None},
        newcomers,
        ending_pods,
        reopened_nodes=sorted((names & nodes.keys()) - closed_nodes),
        closed_nodes=closed_nodes - names,
    )


def _is_due(duty: Duty, due_names: Collection[str]) -> bool:
    return duty.is_inherited or any(pod.node_name in due_names for pod in duty.departure.pods)


def _turns(standings: Sequence[Standing], allowances: Allowances) -> dict[ObjectRef, Turn]:
    """Return every controller's turn. None sends a pod on its way while one of higher precedence still needs room."""
    for standing in standings:
        standing.reserve_quota(allowances)
    turns = {}
    least_precedence = 0
    for standing in sorted(standings, key=lambda standing: -standing.duty.departure.precedence):
        departure = standing.duty.departure
        turn = standing.turn(allowances)
        if departure.precedence < least_precedence:
            turn = turn._replace(beginnings=())
        elif turn.awaits_room:
            least_precedence = departure.precedence
        turns[departure.controller] = turn
    return turns


def _place_in_line(replicas: Replicas, nodes: Mapping[str, Manifest], own_names: set[str], run_id: str) -> int | None:
    """Return how many of the other drains that hold some of these pods go first, or None if no other holds any."""
    hosts = {pod["spec"].get("nodeName") for pod in replicas.owned} - own_names
    run_ids = {drain.run_id for name in hosts if name in nodes and (drain := drain_under_way(nodes[name]))}
    return sum(other < run_id for other in run_ids) if run_ids else None


def _pods_by_pool(
    duties: Collection[Duty], by_controller: Mapping[ObjectRef, Replicas], nodes: Mapping[str, Manifest]
) -> dict[ObjectRef, dict[str, int]]:
    by_workload = defaultdict(list)
    for duty in duties:
        by_workload[duty.departure.workload].append(by_controller[duty.departure.controller])
    return {workload: pods_by_pool(own, nodes) for workload, own in by_workload.items()}
