"""`without_nodes` by itself: what depends on those nodes, and whether the others hold it all at once."""

from __future__ import annotations

from collections.abc import Iterator

from ...._cluster.views import View
from ...._errors import PodspecError, Warn
from ...._objects.kinds import dig, pod_template
from ...._objects.reference import Manifest
from ...._objects.status import is_terminating
from ...._predict.admission.dry_run import Admission
from ...._predict.cluster import Cluster
from ...._predict.model import NewPod, Node, Pod, RefusedError
from ...._predict.new_pods import pod_before_admission
from ...._predict.pools.growth import Pools
from ...._predict.rules.node_affinity import NodeAffinity
from ...._predict.rules.volume_binding import VolumeBinding
from ...._predict.scheduler import filter_by_node
from ...._predict.workload import Workload
from ...._wording import abridged, counted, sentences
from ..answer import Answer, Skipped, Subject, by_workload
from ..batches import Batch, answer_of, batches_of, controller_of, plain_answer, predicted, subject_of
from ..reading import ClusterReading
from ..request import Request
from .evictions import Budgets, losses
from .nodes import RemainingPools, RemovedNodes
from .successors import Successors, place_all

_MAY_BE_IDLE = ("Deployment", "StatefulSet", "CronJob")
_WISHES = ("nodeName", "nodeSelector", "affinity")


def drain_answers(
    request: Request, removed: RemovedNodes, reading: ClusterReading, warn: Warn
) -> tuple[list[Answer], list[Skipped]]:
    cluster = Cluster(reading.reader, scenario=reading.scenario)
    if not cluster.read_pods():
        raise PodspecError(
            f"{request.wanted.prefix}without_nodes needs the right to list pods across the cluster; grant it"
        )
    pods = [(pod, _staying(pod)) for pod in reading.whole_pods or ()]
    batches = batches_of((pod for pod, staying in pods if not staying), reading.reader)
    batches += _idle(reading, cluster, {batch.subject for batch in batches}, warn)
    admission, pools = Admission(cluster, dry_runs=True), RemainingPools(cluster, request.node_pools, removed)
    all_successors = [Successors(batch, admission) for batch in batches]
    admission.ask_about(each.requested for each in all_successors if each.requested)
    place_all(all_successors, cluster)
    budgets = Budgets(reading, warn)
    answers = [
        _answer(each, cluster, pools)
        ._replace(leaving=list(map(Pod, each.batch.pods)), arriving=each.placed)
        .having(
            [*losses(each.batch, each.pod.volumes if each.pod else []), *budgets.findings(each.batch)],
            pinned=bool(each.pod and _is_pinned(each.pod, cluster)),
        )
        for each in all_successors
    ]
    if unseen := sentences(cluster.unread_warning(), admission.unseen_warning()):
        warn(unseen)
    return by_workload(answers), list(dict.fromkeys(staying for _pod, staying in pods if staying))


def _staying(pod: Manifest) -> Skipped | None:
    """For a pod that needs no other node."""
    owner = controller_of(pod)
    if dig(pod, "metadata", "annotations", "kubernetes.io/config.mirror") or (owner and owner.kind == "Node"):
        return Skipped("a static pod goes with its node", *subject_of(pod))
    if owner and owner.kind == "DaemonSet":
        return Skipped("a DaemonSet's pods go with their nodes; drain with --ignore-daemonsets", *owner)
    if is_terminating(pod) and not (owner and owner.kind == "StatefulSet"):
        return Skipped("it is ending already", *subject_of(pod))
    return None


def _idle(reading: ClusterReading, cluster: Cluster, running: set[Subject], warn: Warn) -> Iterator[Batch]:
    """Workloads that have no pod there now, and whose next one can go nowhere else."""
    gone = [reading.nodes[name] for name in reading.scenario.removed_nodes]

    def keep(workload: Manifest) -> Manifest | None:
        has_wish = any(map(pod_template(workload)["spec"].get, _WISHES))
        return workload if has_wish and subject_of(workload) not in running else None

    lists = {kind: reading.reader.list_objects(kind, None, View(keep)) for kind in _MAY_BE_IDLE}
    if unread := [f"{kind}s" for kind, listed in lists.items() if listed is None]:
        warn(
            f"Pinned workloads with no pod there may have been missed: {abridged(unread)} {reading.reader.why_unread}."
        )
    for workload in (each for listed in lists.values() for each in listed or () if each):
        pod = pod_before_admission(Workload(workload))
        if not filter_by_node(pod, cluster).feasible and _asks_for(pod, gone, cluster):
            yield Batch(subject_of(workload), [], workload)


def _asks_for(pod: NewPod, nodes: list[Node], cluster: Cluster) -> bool:
    affinity = NodeAffinity(pod, cluster)
    return any(pod.node_name in ("", node.name) and affinity.matches(node) for node in nodes)


def _is_pinned(pod: NewPod, cluster: Cluster) -> bool:
    """No room elsewhere would help: its own rules or its volumes allow no other node."""
    volumes = VolumeBinding(pod, cluster)
    return not any(not (volumes.applies and volumes.reasons(node)) for node in filter_by_node(pod, cluster).feasible)


def _answer(successors: Successors, cluster: Cluster, pools: Pools) -> Answer:
    pod, count, wanted = successors.pod, len(successors.placed), successors.wanted
    if pod and wanted and count == wanted and not pod.unknowns:
        nodes = sorted({*successors.nodes, *(each.node_name for each in successors.placed)})
        return plain_answer(successors.batch, nodes, f"The other nodes have room for its {counted(count, 'pod')}.")
    # The few that do not simply fit are worth the whole prediction.
    prediction = predicted(successors.workload, successors.admitted, cluster, pools)
    try:
        if successors.shortage:
            prediction.limit_by_quota(successors.allowed, successors.shortage)
    except RefusedError as refusal:
        prediction.refuse(refusal)
    growing = pools.matching(pod) if pod and count < successors.allowed and prediction.nodes else []
    prediction.growing_pools.update((pool.name, pool) for pool in growing)
    answer = answer_of(successors.batch, prediction, None if prediction.growing_pools or not wanted else count)
    return answer.having(replicas_fit=count)
