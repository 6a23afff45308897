"""A move leaves the data in a `hostPath` behind, which is one case of `local_data`."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Finding, Stops
from ..._objects.kinds import dig
from ..._wording import abridged
from ..amounts import all_containers
from ..new_pods import pod_before_admission
from ..prediction import Prediction
from ..rules.volume_binding import volume_terms
from ..scheduler import filter_by_node
from ..updates.simulation import outdates_pods, running_pods
from .local_data import LOCAL_DATA
from .move import Move

_TYPES_WITHOUT_DATA = ("Socket", "CharDevice", "BlockDevice")


def host_paths_left_behind(move: Move) -> Iterator[Finding]:
    """Yield a finding if pods that write to their node's disk must leave the node, or are no longer tied to it."""
    prediction = move.prediction
    # A DaemonSet's host paths are about whichever node it runs on.
    if prediction.workload.is_daemon or not prediction.replica_groups or not prediction.cluster.nodes:
        return
    paths = _written_paths(prediction)
    if not paths or not outdates_pods(prediction):
        return
    hosts = {pod.node_name for pod in running_pods(prediction)}
    allowed = {node.name for node in filter_by_node(prediction.first_pod, prediction.cluster).feasible}
    if left := sorted(hosts - allowed):
        fate = f"Its pods leave {abridged(left, 3)}"
    elif allowed - hosts and _is_tied_today(prediction, hosts):
        fate = f"Its pods are no longer tied to {abridged(sorted(hosts), 3)}"
    else:
        return
    yield LOCAL_DATA._replace(stops=Stops.UNDER_STRICT).finding(
        f"{fate}, and the data in {abridged(paths, 3)} stays there. "
        "To fix: copy the data to the new nodes first, or move it to a volume that can follow the pod."
    )


def _written_paths(prediction: Prediction) -> list[str]:
    """Return the workload's host paths, without those that hold no data or that its containers only read."""
    spec = prediction.workload.whole_template["spec"]
    mounts = [mount for container in all_containers(spec) for mount in container.get("volumeMounts") or ()]
    written = {dig(mount, "name") for mount in mounts if not dig(mount, "readOnly")}
    only_read = {dig(mount, "name") for mount in mounts} - written
    paths = [
        f"hostPath {dig(volume, 'hostPath', 'path')}"
        for volume in spec.get("volumes") or ()
        if volume.get("hostPath") and volume.get("name") not in only_read
        if dig(volume, "hostPath", "type") not in _TYPES_WITHOUT_DATA
    ]
    # The scheduler keeps a pod with a volume that has node affinity, but not with one that lacks it.
    for volume in (volume for pod, _count in prediction.replica_groups for volume in pod.volumes):
        if dig(volume, "spec", "hostPath") and not volume_terms(volume):
            paths.append(f"hostPath volume {volume['metadata']['name']}")
    return paths


def _is_tied_today(prediction: Prediction, hosts: set[str]) -> bool:
    stored = prediction.stored_workload
    if stored is None:
        return False
    return {node.name for node in filter_by_node(pod_before_admission(stored), prediction.cluster).feasible} <= hosts
