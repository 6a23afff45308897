"""Tells which findings stop an undo. An undo is often the way out of trouble, so only harm to a ready pod does."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from .._findings.finding import Code, Finding
from .._objects.kinds import dig, ordinal_of
from .._objects.status import is_ready, is_terminating
from .model import Pod
from .prediction import Prediction
from .updates.simulation import replaces_pods


def findings_that_stop_an_undo(
    findings: Sequence[Finding], prediction: Prediction, lost_pods: Sequence[Pod]
) -> list[Finding]:
    """Return an `outage` or an `unschedulable` among the findings, if it takes a ready pod down."""
    harmful = [finding for finding in findings if finding.code in (Code.OUTAGE, Code.UNSCHEDULABLE)]
    if not harmful:
        return []
    workload, cluster = prediction.workload, prediction.cluster
    manifests = cluster.objects_if_readable("Pod", workload.namespace)
    if manifests is None:
        status = dig(workload.stored(cluster), "status") or {}
        return harmful if status.get("readyReplicas") or status.get("numberReady") else []
    pods = [pod for pod in workload.listed_pods(cluster) if not is_terminating(manifests[pod.name])]
    ready_names = {pod.name for pod in pods if is_ready(manifests[pod.name])}
    if harmful[0].code is Code.OUTAGE:
        return harmful if any(pod.name in ready_names for pod in lost_pods) else []
    # A prediction that finds no node at all has not looked for the workload's own pods. These may have no node, which
    # the prediction's other readers do not expect.
    prediction = copy(prediction)
    prediction.own_pods = prediction.own_pods or set(pods)
    return harmful if ready_names and _stops_ready_pod(prediction, pods, ready_names) else []


def _stops_ready_pod(prediction: Prediction, pods: Sequence[Pod], ready_names: set[str]) -> bool:
    """Return whether the controller would stop a ready pod, although no new pod ever becomes ready."""
    workload = prediction.workload
    if workload.is_daemon and not prediction.daemon_nodes:
        return True
    if not replaces_pods(prediction):
        return False
    if workload.is_daemon:
        nodes = {node.name for node in prediction.daemon_nodes}
        leaves_a_node = any(pod.node_name not in nodes for pod in pods if pod.name in ready_names)
        return leaves_a_node or not workload.update_limits.surge
    if workload.kind == "StatefulSet":
        highest = max(pods, key=lambda pod: ordinal_of(pod.name))
        is_held_up = not workload.is_parallel and len(ready_names) < workload.replicas
        return highest.name in ready_names and workload.partition < workload.replicas and not is_held_up
    return len(ready_names) > workload.replicas - workload.update_limits.unavailable
