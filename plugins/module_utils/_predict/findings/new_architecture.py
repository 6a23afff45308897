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
    """Yield a finding if the new pods may land on an architecture that the old pods could not."""
    prediction = move.prediction
    nodes = prediction.cluster.nodes
    allowed = _architectures(nodes[name] for name in prediction.nodes)
    for pool in prediction.growing_pools.values():
        allowed.update(pool.label_values(ARCHITECTURE))
    in_use = _architectures(nodes[pod.node_name] for pod in running_pods(prediction) if pod.node_name in nodes)
    # These two checks come first because they need no request, whereas `_old_pod` may.
    if allowed <= in_use or len(allowed | _architectures(nodes.values())) == 1:
        return
    old_pod = _old_pod(prediction)
    if old_pod is None:
        return
    allowed_before = in_use | _architectures(filter_by_node(old_pod, prediction.cluster).feasible)
    added = sorted(allowed - allowed_before)
    if not allowed_before or not added:
        return
    node_names = [name for name in sorted(prediction.nodes) if nodes[name].labels.get(ARCHITECTURE) in added]
    yield NEW_ARCHITECTURE.finding(
        f"Its pods could run only on {' and '.join(sorted(allowed_before))}, and may now land on {' and '.join(added)} "
        f"({abridged(node_names or prediction.growing_pools, 3)}). If the images are not built for that, add "
        f"{ARCHITECTURE}={min(allowed_before)} to the node selector."
    )


def _old_pod(prediction: Prediction) -> NewPod | None:
    """Return a pod with the workload's settings as they are today, or None if they cannot be read.

    A running pod is best, because it also shows what admission added. But a DaemonSet's pod is tied to its one node, so
    there the stored template is used.
    """
    workload, cluster = prediction.workload, prediction.cluster
    if not workload.is_daemon:
        for pod in running_pods(prediction):
            if manifest := dig(cluster.objects_if_readable("Pod", workload.namespace), pod.name):
                unbound_spec = {"tolerations": [], **manifest["spec"], "nodeName": ""}
                return NewPod({**manifest, "spec": unbound_spec}, is_daemon=False)
    stored = workload.stored(cluster)
    return pod_before_admission(Workload(stored)) if stored else None


def _architectures(nodes: Iterable[Node]) -> set[str]:
    return {node.labels[ARCHITECTURE] for node in nodes if ARCHITECTURE in node.labels}
