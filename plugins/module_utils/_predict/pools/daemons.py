"""What DaemonSets take of a new node before any other pod gets there."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ..._cluster.ownership import owner_name
from ..._cluster.views import View
from ..._objects.reference import Manifest
from ..._schema.selectors import term_matches
from ..cluster import Cluster
from ..model import ARCHITECTURE, OS, NewPod, node_selector_terms
from ..new_pods import spec_with_default_requests
from ..rules.taint_toleration import tolerates
from ..scheduler import filter_by_node
from ..workload import Workload
from .pool import Pool

_USUAL_ARCHITECTURES = ("amd64", "arm64")


def _if_of_daemon_set(pod: Manifest) -> Manifest | None:
    owner = owner_name(pod)
    return pod if owner and owner.kind == "DaemonSet" else None


_DAEMON_PODS = View(_if_of_daemon_set)


class Daemons:
    """The pods of the cluster's DaemonSets, and of those that are judged in the same run."""

    def __init__(self, cluster: Cluster, judged: Sequence[Workload]) -> None:
        self._cluster = cluster
        self._judged = [workload for workload in judged if workload.is_daemon]

    def requests_on(self, pool: Pool, pod: NewPod) -> Counter[str]:
        """Return the requests of the DaemonSets that are sure to run on a node which the pool adds for the pod."""
        labels = {OS: "linux", **pod.spec.get("nodeSelector", {})}
        for key in {requirement["key"] for requirement in pool.requirements}:
            if len(values := pool.label_values(key)) == 1:
                labels[key] = values[0]
        label_sets = [{ARCHITECTURE: architecture, **labels} for architecture in _USUAL_ARCHITECTURES]
        taints = [taint for taint in pool.taints if taint.effect != "PreferNoSchedule"]
        total: Counter[str] = Counter()
        for daemon in self._pods:
            is_tolerant = all(tolerates(daemon.spec["tolerations"], taint) for taint in taints)
            if is_tolerant and all(_selects(daemon, labels) for labels in label_sets):
                total.update(daemon.requests)
        return total

    @cached_property
    def _pods(self) -> list[NewPod]:
        reader = self._cluster.reader
        stored = reader.list_objects("DaemonSet")
        workloads = {(entry.namespace, entry.name): entry for entry in (*map(Workload, stored or ()), *self._judged)}
        pods = dict(self._seen_in_pods()) if stored is None and not reader.is_live else {}
        pods.update((key, _pod_with(spec_with_default_requests(workload))) for key, workload in workloads.items())
        return list(pods.values())

    def _seen_in_pods(self) -> Iterator[tuple[tuple[str, str], NewPod]]:
        """Yield a pod for each DaemonSet in a snapshot that has only their pods.

        The controller has replaced such a pod's node affinity. So a DaemonSet counts only if it runs on every node
        that its node selector and tolerations allow, which shows that no affinity narrows it.
        """
        by_owner = defaultdict(list)
        for pod in self._cluster.reader.list_objects("Pod", None, _DAEMON_PODS) or ():
            by_owner[pod["metadata"].get("namespace") or "default", str((owner_name(pod) or ("", ""))[1])].append(pod)
        for key, pods in by_owner.items():
            daemon = _pod_with({**pods[0]["spec"], "nodeName": "", "affinity": None})
            hosts = {pod["spec"].get("nodeName") for pod in pods}
            if all(node.name in hosts for node in filter_by_node(daemon, self._cluster).feasible):
                yield key, daemon


def _pod_with(spec: dict[str, Any]) -> NewPod:
    return NewPod({"metadata": {"name": ""}, "spec": {"tolerations": [], **spec}}, is_daemon=True)


def _selects(daemon: NewPod, labels: dict[str, str]) -> bool:
    terms = node_selector_terms(daemon.spec)
    has_selected_labels = daemon.spec.get("nodeSelector", {}).items() <= labels.items()
    return has_selected_labels and (not terms or any(term_matches(term, labels, "") for term in terms))
