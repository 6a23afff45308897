"""The one judgement of a drain: where the evicted pods would go, and what would stop them on the way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..._cluster.ownership import has_controller
from ..._cluster.reader import ClusterReader
from ..._errors import Warn
from ..._findings.departures import Departure
from ..._findings.finding import Code, Finding, Stops, by_gravity
from ..._findings.placement import Placement, Verdict
from ..._layers.where import Where
from ..._objects.drain_marks import as_owned, is_node_bound, is_released, unfinished_drain
from ..._objects.kinds import dig
from ..._objects.reference import Manifest, ObjectRef
from ..._objects.status import is_ready, is_terminating
from ..._wording import abridged, counted, sentences
from ..admission.dry_run import Admission
from ..cluster import Cluster
from ..findings.wrong_os import wrong_os_of_successor
from ..group_placement import join_by_workload, known_placement, predict_group, predicted_placement
from ..model import Node, Pod, RefusedError
from ..pod_groups import PodGroup, group_pods, own_ref, owner_ref
from ..pool_loads import pods_on_nodes
from ..pools.growth import Pools
from ..pools.pool import Pool
from ..scenario import Scenario, all_nodes, kept_pod_manifests, pod_models_keeping
from .budgets import Budgets
from .evictions import downtime_findings, eviction_findings, kubectl_findings
from .movers import Mover, movers_of
from .pins import idle_pinned_workloads, is_pinned, way_to_unpin
from .removed_nodes import RemainingPools, RemovedNodes, batches_of
from .returning_pins import returning_pins
from .stepwise import try_stepwise
from .successors import Successors
from .surge import rule_out_surges
from .trial import try_placing_all
from .waiting_pods import give_room_to_waiting_pods

_ABOUT_ROOM = (Code.UNSCHEDULABLE, Code.TOO_FEW, Code.NOT_TOGETHER)


class DrainOptions(NamedTuple):
    """How the drain would go about its work."""

    node_pools: Sequence[Pool] = ()
    serial: int = 1
    surges: bool = True
    # The nodes are deleted afterwards, so workloads that have no pod there now may miss them too.
    deletes_nodes: bool = False


class NotMoved(NamedTuple):
    """A pod on the removed nodes, or its DaemonSet, that needs no other node."""

    ref: ObjectRef
    reason: str


class DrainJudgement(NamedTuple):
    """What a drain would do to everything that depends on its nodes."""

    placements: dict[ObjectRef, Placement]
    departures: list[Departure]
    not_moved: list[NotMoved]
    # The drain was judged in this scenario. Whoever uses it again shares the list of pods that was read for it.
    scenario: Scenario


def judge_drain(
    reader: ClusterReader, removed: RemovedNodes, options: DrainOptions, where: Where, warn: Warn
) -> DrainJudgement:
    """Judge the eviction of every pod on the removed nodes. `where` is the option that named those nodes."""
    nodes = all_nodes(reader)
    other_drains_nodes = {name for name, node in nodes.items() if _is_being_drained(node)} - removed.names
    emptied_names = removed.names | other_drains_nodes
    scenario = Scenario(removed.names, pod_models_keeping(lambda pod: pod["spec"].get("nodeName") in emptied_names))
    cluster = Cluster(reader, scenario=scenario)
    if not cluster.read_pods():
        raise where.error("it needs the right to list pods across the cluster; grant it")
    pods = [
        as_owned(pod) for pod in kept_pod_manifests(reader, scenario) or () if pod["spec"]["nodeName"] in removed.names
    ]
    exemptions = list(map(_not_moved, pods))
    evicted_pods = [pod for pod, exemption in zip(pods, exemptions) if not exemption]
    groups = group_pods(evicted_pods, reader)
    removed_nodes = [nodes[name] for name in removed.names]
    if options.deletes_nodes:
        groups += idle_pinned_workloads(cluster, removed_nodes, {group.workload for group in groups}, warn)

    admission = Admission(cluster, dry_runs=True)
    all_successors = [Successors(group, admission, _nodes_of_started_successors(group, cluster)) for group in groups]
    admission.ask_about(successors.requested_pod for successors in all_successors if successors.requested_pod)
    movers, budgets = movers_of(all_successors, reader), Budgets(reader, scenario, warn)
    waiting_pods = give_room_to_waiting_pods(cluster, other_drains_nodes, evicted_pods)
    try_placing_all(all_successors, cluster)

    pools = RemainingPools(cluster, options.node_pools, removed)
    rule_out_surges(movers, options.surges, cluster, budgets, warn)
    batches = [[nodes[name] for name in names] for names in batches_of(removed.names, options.serial)]
    try_stepwise(movers, batches, pods, cluster, pools)

    placements = join_by_workload(
        (
            successors.group.workload,
            _placement(successors, cluster, pools, waiting_pods).with_findings(_wrong_os(successors, nodes, cluster)),
        )
        for successors in all_successors
    )
    for mover in movers:
        workload = mover.groups[0].group.workload
        placements[workload] = _with_findings_of(mover, placements[workload], cluster, budgets)
    for workload, finding in returning_pins(cluster, removed_nodes) if options.deletes_nodes else ():
        has_left = Placement(Verdict.FITS, nodes=[], message="It has no pod on these nodes now.")
        placements[workload] = placements.get(workload, has_left).with_findings([finding])
    if warning := sentences(cluster.unread_warning(), admission.unseen_warning()):
        warn(warning)
    return DrainJudgement(
        {
            ref: placement._replace(findings=list(map(_for_a_drain, placement.findings)))
            for ref, placement in placements.items()
        },
        [mover.departure() for mover in movers],
        list(dict.fromkeys(filter(None, exemptions))),
        scenario,
    )


def _is_being_drained(node: Node) -> bool:
    return node.cordoned and unfinished_drain(node.annotations) is not None


def _not_moved(pod: Manifest) -> NotMoved | None:
    """Return why a pod needs no other node, or None if it needs one."""
    controller = owner_ref(pod) if has_controller(pod) else None
    if controller and controller.kind == "DaemonSet":
        return NotMoved(controller, "a DaemonSet's pods go with their nodes")
    if is_node_bound(pod):
        return NotMoved(own_ref(pod), "a static pod goes with its node")
    # A StatefulSet makes the successor only once the old pod is gone. Other controllers have made it already.
    if is_terminating(pod) and not (controller and controller.kind == "StatefulSet"):
        return NotMoved(own_ref(pod), "it is ending already")
    return None


def _nodes_of_started_successors(group: PodGroup, cluster: Cluster) -> list[str]:
    """Return a node for each released pod of the group whose successor has one, after a drain that was killed."""
    released_count = sum(map(is_released, group.pods))
    owner = owner_ref(group.pods[0]) if released_count else None
    if owner is None:
        return []
    bound_pods = cluster.bound_pods_by_owner(owner.namespace or "").get((owner.kind, owner.name), ())
    elsewhere = sorted(pod.node_name for pod in bound_pods if not pod.terminating)
    surplus = len(elsewhere) + len(group.pods) - (dig(group.controller, "spec", "replicas") or 0)
    return elsewhere[: max(0, min(released_count, surplus))]


def _placement(successors: Successors, cluster: Cluster, pools: Pools, waiting_pods: Sequence[Pod]) -> Placement:
    """Return where one group's pods would be once the drain is over."""
    pod, placed = successors.pod, successors.placed
    nodes = {*successors.started_on, *(replica.node_name for replica in placed)}
    is_held = bool(pod and is_pinned(pod, cluster))
    if pod and nodes and len(placed) == successors.wanted and not pod.unknowns:
        message = f"The other nodes have room for its {counted(len(successors.group.pods), 'pod')}."
        placement = known_placement(successors.group, sorted({*successors.sample_nodes, *nodes}), message)
    else:
        placement = _explained_placement(successors, cluster, pools)
        if pod and is_held:
            placement = _with_remark(placement, way_to_unpin(successors.group, pod, cluster))
        elif waiting_pods:
            names = abridged((f"{waiting.namespace}/{waiting.name}" for waiting in waiting_pods), 3)
            placement = _with_remark(placement, f"Other pods wait for room, and may take it first: {names}.")
    return placement._replace(
        replicas_fit=len(placed) + len(successors.started_on),
        is_pinned=is_held,
        leaving_pods=pods_on_nodes(map(Pod, successors.group.pods)),
        arriving_pods=pods_on_nodes(placed),
    )


def _explained_placement(successors: Successors, cluster: Cluster, pools: Pools) -> Placement:
    """Make a whole prediction, with its reasons and fixes. That is slow, so it is only for groups that do not fit."""
    prediction = predict_group(successors.workload, successors.admit, cluster, pools)
    if successors.quota_shortage:
        try:
            prediction.limit_by_quota(successors.allowed_by_quotas, successors.quota_shortage)
        except RefusedError as refusal:
            prediction.refuse(refusal)
    if successors.pod and successors.unplaced and prediction.nodes:
        # The group would fit by itself, but others took the room, so it may still make a pool grow.
        prediction.growing_pools.update((pool.name, pool) for pool in pools.matching(successors.pod))
    does_trial_decide = successors.wanted and not prediction.growing_pools
    return predicted_placement(successors.group, prediction, len(successors.placed) if does_trial_decide else None)


def _wrong_os(successors: Successors, nodes: Mapping[str, Node], cluster: Cluster) -> Iterator[Finding]:
    if successors.pod and successors.wanted:
        hosts = [nodes[pod["spec"]["nodeName"]] for pod in successors.group.pods if is_ready(pod)]
        yield from wrong_os_of_successor(successors.pod, hosts, cluster)


def _with_remark(placement: Placement, remark: str) -> Placement:
    """Return the placement with a remark at the end of its findings about room."""
    findings = [
        finding._replace(message=sentences(finding.message, remark)) if finding.code in _ABOUT_ROOM else finding
        for finding in placement.findings
    ]
    return placement._replace(findings=findings)


def _with_findings_of(mover: Mover, placement: Placement, cluster: Cluster, budgets: Budgets) -> Placement:
    """Return a workload's placement with what one of its controllers would meet on the way."""
    findings = [*mover.findings_on_the_way, *eviction_findings(mover, cluster, budgets)]
    for finding in mover.findings_on_the_way:
        if finding.code in (Code.UNSCHEDULABLE, Code.UNKNOWN):
            placement = placement._replace(verdict=Verdict(finding.code.value), message=finding.message)
    # Pods that would not come back are worse than a downtime, and have their own finding.
    if placement.verdict is Verdict.UNSCHEDULABLE:
        return placement.with_findings(findings)
    findings += downtime_findings(mover, cluster)
    besides = [
        finding for finding in kubectl_findings(mover, cluster, budgets) if not _is_said(finding, findings, mover)
    ]
    return placement.with_findings(findings)._replace(
        kubectl_findings=by_gravity([*placement.kubectl_findings, *besides])
    )


def _is_said(finding: Finding, findings: Sequence[Finding], mover: Mover) -> bool:
    """Return whether our own drain meets the finding too. With one pod, every downtime is the same one."""
    return finding in findings or (len(mover.pods) == 1 and any(own.code is finding.code for own in findings))


def _for_a_drain(finding: Finding) -> Finding:
    if not finding.kind.stops_every_drain:
        return finding
    return finding._replace(kind=finding.kind._replace(stops=Stops.UNDER_FAIL))
