"""The placement of a group of pods that exist, and of a workload that has several such groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from .._findings.finding import Code, by_gravity
from .._findings.placement import Placement, Verdict
from .._objects.reference import ObjectRef
from .admission.dry_run import Admitted
from .admission.quotas import Quotas
from .cluster import Cluster
from .findings.move import Move
from .model import RefusedError
from .pod_groups import PodGroup
from .pool_loads import placement_with_pods
from .pools.growth import Pools
from .predict import Judged
from .prediction import Prediction
from .workload import Workload

# The other findings are about a change of the pod template, and a group of pods has no such change.
_ABOUT_ROOM = (Code.UNSCHEDULABLE, Code.TOO_FEW, Code.NOT_TOGETHER, Code.NOT_JUDGED, Code.UNKNOWN)


def predict_group(workload: Workload, admit: Callable[[], Admitted], cluster: Cluster, pools: Pools) -> Prediction:
    """Return the prediction for a group's workload. Quotas are left out, because they count these pods already."""
    prediction = Prediction(workload, cluster, pools, Quotas(cluster, workload.namespace))
    try:
        prediction.schedule(admit())
    except RefusedError as refusal:
        prediction.refuse(refusal)
    return prediction


def predicted_placement(group: PodGroup, prediction: Prediction, fit_together: int | None = None) -> Placement:
    """Return the placement that a group's prediction gives. `fit_together` pods have room beside the other groups."""
    judged = Judged.of(Move(prediction, None, fit_together, [prediction]))
    findings = [finding for finding in judged.findings if finding.code in _ABOUT_ROOM]
    return placement_with_pods(judged._replace(findings=findings))._replace(pod_names=group.pod_names)


def known_placement(group: PodGroup, nodes: list[str], message: str) -> Placement:
    """Return the placement of a group whose pods all have a place on these nodes. With no node, none has a place."""
    return Placement(
        Verdict.FITS if nodes else Verdict.UNSCHEDULABLE,
        nodes,
        message=message,
        replicas=len(group.pods),
        replicas_fit=len(group.pods) if nodes else 0,
        pod_names=group.pod_names,
    )


def join_by_workload(placements: Iterable[tuple[ObjectRef, Placement]]) -> dict[ObjectRef, Placement]:
    """Return one placement for each workload from those of its groups, in order of namespace and name."""
    by_workload = defaultdict(list)
    for workload, placement in placements:
        by_workload[workload].append(placement)
    in_order = sorted(by_workload, key=lambda workload: (workload.namespace, workload.name, workload.kind))
    return {workload: _joined(by_workload[workload]) for workload in in_order}


def _joined(placements: list[Placement]) -> Placement:
    """Return the worst of the placements, with the nodes, pods and findings of them all."""
    worst = max(placements, key=lambda placement: (placement.verdict.gravity, bool(placement.findings)))
    messages = dict.fromkeys(placement.message for placement in placements if placement.verdict is worst.verdict)
    return worst._replace(
        message=" ".join(messages),
        nodes=sorted({node for placement in placements for node in placement.nodes}),
        findings=by_gravity(finding for placement in placements for finding in placement.findings),
        growing_pools=sorted({pool for placement in placements for pool in placement.growing_pools}),
        replicas=sum(placement.replicas for placement in placements),
        replicas_fit=sum(placement.replicas_fit for placement in placements),
        pod_names=sorted({name for placement in placements for name in placement.pod_names or ()}),
        is_pinned=any(placement.is_pinned for placement in placements) or worst.is_pinned,
        leaving_pods=[pod for placement in placements for pod in placement.leaving_pods],
        arriving_pods=[pod for placement in placements for pod in placement.arriving_pods],
    )
