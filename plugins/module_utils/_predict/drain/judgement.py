"""Judges a drain: what depends on the nodes that go, and whether the other nodes hold all of it at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._cluster.ownership import has_controller
from ..._cluster.reader import ClusterReader
from ..._errors import Warn
from ..._findings.finding import Finding
from ..._findings.placement import Placement
from ..._layers.where import Where
from ..._objects.kinds import dig
from ..._objects.reference import Manifest, ObjectRef
from ..._objects.status import is_terminating
from ..._wording import counted, sentences
from ..admission.dry_run import Admission
from ..cluster import Cluster
from ..findings.bare_pod import bare_pod
from ..findings.eviction_blocked import eviction_blocked
from ..findings.eviction_waits import eviction_waits
from ..findings.local_data import local_data
from ..group_placement import join_by_workload, known_placement, predict_group, predicted_placement
from ..model import Pod, RefusedError
from ..pod_groups import group_pods, own_ref, owner_ref
from ..pool_loads import pods_on_nodes
from ..pools.growth import Pools
from ..pools.pool import Pool
from ..scenario import Scenario, all_nodes, kept_pod_manifests, pod_models_keeping
from .budgets import Budgets
from .pins import idle_pinned_workloads, is_pinned
from .removed_nodes import RemainingPools, RemovedNodes
from .successors import Successors
from .trial import try_placing_all


class NotMoved(NamedTuple):
    """A pod on the removed nodes, or its DaemonSet, that needs no other node."""

    ref: ObjectRef
    reason: str


class DrainJudgement(NamedTuple):
    """What a drain would do to everything that depends on its nodes."""

    placements: dict[ObjectRef, Placement]
    not_moved: list[NotMoved]
    # The drain was judged in this scenario. Whoever uses it again shares the list of pods that was read for it.
    scenario: Scenario


def judge_drain(
    reader: ClusterReader, removed: RemovedNodes, node_pools: Sequence[Pool], where: Where, warn: Warn
) -> DrainJudgement:
    """Judge the eviction of every pod on the removed nodes. `where` is the option that named those nodes."""
    scenario = Scenario(removed.names, pod_models_keeping(lambda pod: pod["spec"].get("nodeName") in removed.names))
    cluster = Cluster(reader, scenario=scenario)
    if not cluster.read_pods():
        raise where.error("it needs the right to list pods across the cluster; grant it")
    evicted_pods, not_moved = [], []
    for pod in kept_pod_manifests(reader, scenario) or ():
        if exemption := _not_moved(pod):
            not_moved.append(exemption)
        else:
            evicted_pods.append(pod)
    groups = group_pods(evicted_pods, reader)
    removed_nodes = [node for node in all_nodes(reader).values() if node.name in removed.names]
    groups += idle_pinned_workloads(cluster, removed_nodes, {group.workload for group in groups}, warn)

    admission = Admission(cluster, dry_runs=True)
    all_successors = [Successors(group, admission) for group in groups]
    admission.ask_about(successors.requested_pod for successors in all_successors if successors.requested_pod)
    try_placing_all(all_successors, cluster)

    pools, budgets = RemainingPools(cluster, node_pools, removed), Budgets(reader, scenario, warn)
    placements = join_by_workload(
        (successors.group.workload, _placement(successors, cluster, pools, budgets)) for successors in all_successors
    )
    if warning := sentences(cluster.unread_warning(), admission.unseen_warning()):
        warn(warning)
    return DrainJudgement(placements, list(dict.fromkeys(not_moved)), scenario)


def _not_moved(pod: Manifest) -> NotMoved | None:
    """Return why a pod needs no other node, or None if it needs one."""
    controller = owner_ref(pod) if has_controller(pod) else None
    controller_kind = controller.kind if controller else None
    if controller_kind == "Node" or dig(pod, "metadata", "annotations", "kubernetes.io/config.mirror"):
        return NotMoved(own_ref(pod), "a static pod goes with its node")
    if controller and controller_kind == "DaemonSet":
        return NotMoved(controller, "a DaemonSet's pods go with their nodes; drain with --ignore-daemonsets")
    # A StatefulSet makes the successor only once the old pod is gone. Other controllers have made it already.
    if is_terminating(pod) and controller_kind != "StatefulSet":
        return NotMoved(own_ref(pod), "it is ending already")
    return None


def _placement(successors: Successors, cluster: Cluster, pools: Pools, budgets: Budgets) -> Placement:
    """Return all that there is to say of one group after the trial."""
    pod, placed = successors.pod, successors.placed
    if pod and placed and len(placed) == successors.wanted and not pod.unknowns:
        nodes = sorted({*successors.sample_nodes, *(replica.node_name for replica in placed)})
        message = f"The other nodes have room for its {counted(len(placed), 'pod')}."
        placement = known_placement(successors.group, nodes, message)
    else:
        placement = _explained_placement(successors, cluster, pools)
    return placement.with_findings(_eviction_findings(successors, budgets))._replace(
        replicas_fit=len(placed),
        is_pinned=bool(pod and is_pinned(pod, cluster)),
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


def _eviction_findings(successors: Successors, budgets: Budgets) -> Iterator[Finding]:
    """Yield what the eviction of a group's pods would lose, or wait for."""
    pods = successors.group.pods
    if not pods:
        return
    yield from bare_pod(pods[0])
    yield from local_data(pods[0], successors.pod.volumes if successors.pod else [])
    for pod in pods:
        own_budgets = budgets.holding(pod)
        yield from eviction_blocked(own_budgets)
        yield from eviction_waits(own_budgets)
