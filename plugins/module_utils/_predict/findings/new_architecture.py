"""The move allows a CPU architecture that the pods were not allowed before, and that the images may lack."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig
from ..._wording import abridged
from ..model import ARCHITECTURE, NewPod, Node
from ..new_pods import pod_before_admission
from ..prediction import Prediction
from ..scheduler import filter_by_node
from ..updates.simulation import running_pods
from ..workload import Workload
from .move import Move

NEW_ARCHITECTURE = FindingKind(Code.NEW_ARCHITECTURE, Stops.NEVER)


def new_architecture(move: Move) -> Iterator[Finding]:
    prediction = move.prediction
    nodes = prediction.cluster.nodes
    allowed = _architectures(nodes[name] for name in prediction.nodes)
    allowed.update(value for pool in prediction.growing_pools.values() for value in pool.label_values(ARCHITECTURE))
    in_use = _architectures(nodes[pod.node_name] for pod in running_pods(prediction) if pod.node_name in nodes)
    if allowed <= in_use or len(allowed | _architectures(nodes.values())) == 1 or not (old := _old_pod(prediction)):
        return
    before = in_use | _architectures(filter_by_node(old, prediction.cluster).feasible)
    if before and (new := sorted(allowed - before)):
        places = [name for name in sorted(prediction.nodes) if nodes[name].labels.get(ARCHITECTURE) in new]
        yield NEW_ARCHITECTURE.finding(
            f"Its pods could run only on {' and '.join(sorted(before))}, and may now land on {' and '.join(new)} "
            f"({abridged(places or prediction.growing_pools, 3)}). If the images are not built for that, add "
            f"{ARCHITECTURE}={min(before)} to the node selector."
        )


def _old_pod(prediction: Prediction) -> NewPod | None:
    """A running pod shows what admission added, too. That of a DaemonSet is tied to its node, and shows nothing."""
    workload, cluster = prediction.workload, prediction.cluster
    for pod in [] if workload.is_daemon else running_pods(prediction):
        if listed := dig(cluster.objects_if_readable("Pod", workload.namespace), pod.name):
            return NewPod({**listed, "spec": {"tolerations": [], **listed["spec"], "nodeName": ""}}, is_daemon=False)
    stored = workload.stored(cluster)
    return pod_before_admission(Workload(stored)) if stored else None


def _architectures(nodes: Iterable[Node]) -> set[str]:
    return {node.labels[ARCHITECTURE] for node in nodes if ARCHITECTURE in node.labels}
