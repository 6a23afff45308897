"""The subject `pending`: each workload with a pod that is Pending or was never created, and why."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from ..._cluster.access import ClusterAccess
from ..._cluster.ownership import Ownership
from ..._cluster.reader import ClusterReader
from ..._cluster.views import View
from ..._errors import PodspecError
from ..._findings.placement import Placement, Verdict
from ..._objects.kinds import INTERMEDIATE_KINDS, dig
from ..._objects.reference import Manifest, ObjectRef
from ..._objects.status import find_condition, is_terminating
from ..._predict.cluster import Cluster
from ..._predict.findings.unschedulable import UNSCHEDULABLE
from ..._predict.group_placement import join_by_workload, known_placement, predict_group, predicted_placement
from ..._predict.model import Node
from ..._predict.pod_groups import PodGroup, group_pods, own_ref, owner_ref
from ..._predict.pool_loads import placement_with_pods
from ..._predict.pools.growth import Pools
from ..._predict.predict import judge
from ..._predict.scenario import Scenario, all_nodes, kept_pod_manifests
from ..._selection.namespaces import SearchedNamespaces
from ..._wording import abridged
from .findings.not_created import not_created
from .findings.pending import pending_on_node, pending_without_node
from .findings.stuck_revision import stuck_revision
from .request import Request

_KINDS_THAT_CREATE_PODS = ("Deployment", "StatefulSet", "DaemonSet", "Job", "ReplicaSet", "ReplicationController")
_PENDING_PODS = View(lambda pod: pod if is_pending(pod) else None)
_LACKING_PODS = View(lambda workload: workload if _lacks_pods(workload) else None)


def is_pending(pod: Manifest) -> bool:
    """Return whether a pod is yet to start, with or without a node."""
    phase = (pod.get("status") or {}).get("phase")
    return (phase == "Pending" or not pod["spec"].get("nodeName")) and not is_terminating(pod)


def judge_pending(access: ClusterAccess, request: Request, scenario: Scenario) -> dict[ObjectRef, Placement]:
    """Return the placement of every workload in trouble. The scenario must keep the manifests of Pending pods."""
    pods, namespaces = _find_pending_pods(access, request, scenario)
    groups = [
        group
        for group in group_pods(sorted(pods, key=_has_node), access.reader)
        if request.name in (None, group.workload.name, *group.pod_names)
    ]
    lacking_pods = [
        workload
        for workload in _find_workloads_lacking_pods(access, namespaces)
        if request.name in (None, workload["metadata"]["name"])
    ]
    with_pending_pod = {group.workload for group in groups}
    placements = join_by_workload(
        [
            *_judge_groups(access, request, scenario, groups),
            *_judge_missing_pods(access, request, scenario, lacking_pods, with_pending_pod),
        ]
    )
    ownership = Ownership(access.reader)
    for controller in [*(group.controller for group in groups), *lacking_pods]:
        if controller and controller["kind"] == "StatefulSet" and own_ref(controller) in placements:
            ref = own_ref(controller)
            placements[ref] = placements[ref].with_findings(stuck_revision(controller, ownership))
    return placements


def _has_node(pod: Manifest) -> bool:
    return bool(pod["spec"].get("nodeName"))


def _find_pending_pods(
    access: ClusterAccess, request: Request, scenario: Scenario
) -> tuple[list[Manifest], Sequence[str | None]]:
    """Return the Pending pods and the namespaces that were searched, where None stands for the whole cluster."""
    scope = SearchedNamespaces(access.reader, request.selection.namespaces)
    scope.check(f"{request.prefix}namespace")
    across_cluster = kept_pod_manifests(access.reader, scenario)
    if across_cluster is not None:
        return [pod for pod in across_cluster if scope.covers(pod["metadata"]["namespace"])], scope.named or [None]

    pods, searched = [], []
    for namespace in scope.namespaces:
        listed = access.reader.list_objects("Pod", namespace, _PENDING_PODS)
        if listed is not None:
            pods += listed
            searched.append(namespace)
    if not searched:
        raise PodspecError(
            f"this account may list pods neither across the cluster nor in {abridged(scope.namespaces)}; "
            f"set {request.prefix}namespace to a namespace in which it may"
        )
    if len(searched) < len(scope.namespaces) or not scope.named:
        access.warn(f"Only namespace {abridged(searched)} was searched: this account may not list pods elsewhere.")
    return pods, searched


def _judge_groups(
    access: ClusterAccess, request: Request, scenario: Scenario, groups: Sequence[PodGroup]
) -> Iterator[tuple[ObjectRef, Placement]]:
    """Yield the workload and the placement of every group of Pending pods."""
    if not groups:
        return
    cluster, nodes = Cluster(access.reader, scenario=scenario), all_nodes(access.reader)
    pools = Pools(cluster, request.node_pools)
    for group in groups:
        if _has_node(group.pods[0]):
            yield group.workload, _placement_on_node(group, nodes, access.reader)
        else:
            yield group.workload, _placement_without_node(group, cluster, pools)
    if warning := cluster.unread_warning():
        access.warn(warning)


def _placement_without_node(group: PodGroup, cluster: Cluster, pools: Pools) -> Placement:
    admitted = group.admitted_pod()
    prediction = predict_group(group.as_workload(admitted.labels, admitted.spec), group.admitted_pod, cluster, pools)
    placement = predicted_placement(group, prediction)
    if placement.verdict is Verdict.UNSCHEDULABLE:
        return placement
    return placement.with_findings([pending_without_node(group.pods[0], placement)])


def _placement_on_node(group: PodGroup, nodes: Mapping[str, Node], reader: ClusterReader) -> Placement:
    """Return the placement of pods that have a node. `nodes` is empty if the nodes cannot be listed."""
    node_name = group.pods[0]["spec"]["nodeName"]
    if nodes and node_name not in nodes:
        own_nodes = []
        finding = UNSCHEDULABLE.finding(
            f"It is bound to the node {node_name}, and there is none of that name. To fix: correct its nodeName."
        )
    else:
        own_nodes = sorted({pod["spec"]["nodeName"] for pod in group.pods})
        finding = pending_on_node(group.pods[0], reader)
    return known_placement(group, own_nodes, finding.message).with_findings([finding])


def _find_workloads_lacking_pods(access: ClusterAccess, namespaces: Sequence[str | None]) -> list[Manifest]:
    workloads = []
    unread_kinds = []
    for kind in _KINDS_THAT_CREATE_PODS:
        for namespace in namespaces:
            listed = access.reader.list_objects(kind, namespace, _LACKING_PODS)
            if listed is None:
                unread_kinds.append(f"{kind}s")
            else:
                workloads += listed
    if unread_kinds:
        reason = f"{', '.join(dict.fromkeys(unread_kinds))} {access.reader.why_unread}"
        access.warn(f"Pods that were never created may have been missed: {reason}.")
    return workloads


def _lacks_pods(workload: Manifest) -> bool:
    """Return whether the workload's status shows that its controller has not created all the pods that it wants."""
    kind, spec, status = workload["kind"], workload["spec"], workload.get("status") or {}
    if kind == "StatefulSet":
        return bool(status.get("replicas", 0) < spec.get("replicas", 1))
    if kind == "DaemonSet":
        # A DaemonSet's controller may write no status at all while it cannot create pods.
        has_no_status = not status.get("observedGeneration")
        return has_no_status or status.get("currentNumberScheduled", 0) < status.get("desiredNumberScheduled", 0)
    if kind == "Job":
        return _job_lacks_pods(workload)
    owner = owner_ref(workload)
    # A Deployment repeats the condition of its ReplicaSet, and is judged in the ReplicaSet's place.
    if owner and owner.kind == "Deployment":
        return False
    return find_condition(workload, "ReplicaFailure", "True") is not None


def _job_lacks_pods(job: Manifest) -> bool:
    spec = job["spec"]
    if spec.get("suspend") or find_condition(job, "Complete", "True") or find_condition(job, "Failed", "True"):
        return False
    parallelism = spec.get("parallelism", 1)
    completions_left = (spec.get("completions") or parallelism) - (dig(job, "status", "succeeded") or 0)
    return bool((dig(job, "status", "active") or 0) < min(parallelism, completions_left))


def _judge_missing_pods(
    access: ClusterAccess,
    request: Request,
    scenario: Scenario,
    workloads: list[Manifest],
    with_pending_pod: Collection[ObjectRef],
) -> Iterator[tuple[ObjectRef, Placement]]:
    """Yield the name and the placement of each of these workloads whose pods are refused."""
    if not workloads:
        return
    judgements = judge(workloads, access.reader, access.warn, node_pools=request.node_pools, scenario=scenario)
    for workload, judged in zip(workloads, judgements):
        # A CronJob's Job goes by the CronJob's name, as its pods do.
        is_intermediate = workload["kind"] in INTERMEDIATE_KINDS.values()
        ref = (owner_ref(workload) if is_intermediate else None) or own_ref(workload)
        if finding := not_created(workload, judged.prediction, ref in with_pending_pod, access.reader):
            yield ref, placement_with_pods(judged._replace(findings=[finding]))._replace(pod_names=[])
