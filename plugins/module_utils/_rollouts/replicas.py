"""Reads, with a few lists, the pods on a drain's nodes and all the pods of their controllers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .._cluster.ownership import has_controller
from .._cluster.reader import ClusterReader
from .._cluster.views import WHOLE, View
from .._errors import PodspecError
from .._objects.drain_marks import Headcount, as_owned, is_released
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import find_condition, is_ready, is_terminating
from .._predict.pod_groups import CONTROLLER_KINDS, controller_of, own_ref, owner_ref
from .._predict.pool_labels import pool_of
from .._redact import redacted_message, secrets_in
from .events import events_of
from .troubles import is_only_starting


class Replicas(NamedTuple):
    """One controller's pods at one moment, without those that are ending."""

    # This is None for a bare pod, a custom resource, and a controller that is gone.
    controller: Manifest | None
    replica_sets: Sequence[Manifest]
    owned: Sequence[Manifest]
    released: Sequence[Manifest]

    def wanted(self, headcount: Headcount) -> int:
        """Return how many pods the controller wants now."""
        if self.controller is None or is_terminating(self.controller):
            return headcount.wanted
        if self.controller["kind"] == "Job":
            return _wanted_by_job(self.controller)
        return int(self.controller["spec"].get("replicas", 1))

    @property
    def available(self) -> int:
        """The number of its own pods that are ready, and have been so for `minReadySeconds`."""
        ready_count = sum(map(is_ready, self.owned))
        if self.controller is None or not self.controller["spec"].get("minReadySeconds"):
            return ready_count
        counters = self.replica_sets or [self.controller]
        return min(ready_count, sum(dig(counter, "status", "availableReplicas") or 0 for counter in counters))

    def refusal(self, reader: ClusterReader) -> str:
        """Return why the API server refuses the controller's new pods, or empty text."""
        for maker in self.replica_sets or filter(None, [self.controller]):
            message = (find_condition(maker, "ReplicaFailure", "True") or {}).get("message")
            if maker["kind"] in ("StatefulSet", "Job"):
                events = events_of(reader, maker, "FailedCreate", "SuccessfulCreate")
                message = events[-1].get("message") if events and events[-1]["reason"] == "FailedCreate" else None
            if message:
                return redacted_message(message, secrets_in(maker))
        return ""

    def headcount(self, node_names: Collection[str], reader: ClusterReader) -> Headcount:
        """Return how many pods there should be, and how many of them a drain of these nodes need not wait for."""
        lasting = [pod for pod in self.owned if has_controller(pod) and pod["spec"].get("restartPolicy") == "Always"]
        headcount = Headcount(wanted=0 if self.controller else len(lasting))
        wanted = self.wanted(headcount) - len(self.released)
        unready = [pod for pod in self.owned if not is_ready(pod)]
        # The successor of a pod that was only starting should start too.
        excused = sum(pod["spec"].get("nodeName") not in node_names or not is_only_starting(pod) for pod in unready)
        missing = wanted - len(self.owned)
        is_held_up = unready and dig(self.controller, "spec", "podManagementPolicy") == "OrderedReady"
        if missing > 0 and (is_held_up or self.refusal(reader)):
            excused += missing
        return headcount._replace(excused=max(0, min(excused, missing + len(unready))))


class Census(NamedTuple):
    """What a drain must know of the cluster's pods."""

    by_controller: dict[ObjectRef, Replicas]
    # Every pod on the drain's nodes that has not finished, with its controller.
    on_nodes: list[tuple[ObjectRef, Manifest]]


def take_census(reader: ClusterReader, controllers: Collection[ObjectRef], node_names: Collection[str]) -> Census:
    """Read the pods with one list, so that their counts are of one moment, and then their controllers."""
    namespaces = {ref.namespace for ref in controllers}

    def keep_pod(pod: Manifest) -> Manifest | None:
        return pod if pod["metadata"]["namespace"] in namespaces or pod["spec"].get("nodeName") in node_names else None

    pods = listed(reader, "Pod", None, View(keep_pod))
    stored = _read_controllers(reader, controllers)
    replica_sets = defaultdict(list)
    owned: dict[ObjectRef, list[Manifest]] = defaultdict(list)
    released: dict[ObjectRef, list[Manifest]] = defaultdict(list)
    for ref, manifest in stored.items():
        if ref.kind == "ReplicaSet":
            replica_sets[owner_ref(manifest)].append(manifest)
    on_nodes = []
    for pod in pods:
        owner = owner_ref(as_owned(pod))
        ref = controller_of(as_owned(pod), stored.get(owner) if owner else None)
        if pod["spec"].get("nodeName") in node_names:
            on_nodes.append((ref, pod))
        if not is_terminating(pod):
            (released if is_released(pod) else owned)[ref].append(pod)
    return Census(
        {ref: Replicas(stored.get(ref), replica_sets[ref], owned[ref], released[ref]) for ref in controllers}, on_nodes
    )


def stored_nodes(reader: ClusterReader) -> dict[str, Manifest]:
    """Return every node by name."""
    return {node["metadata"]["name"]: node for node in listed(reader, "Node", None, WHOLE)}


def pods_by_pool(all_replicas: Iterable[Replicas], nodes: Mapping[str, Manifest]) -> dict[str, int]:
    """Return how many of the pods run on each pool. A node in no pool stands for itself."""
    names = (pod["spec"].get("nodeName") for replicas in all_replicas for pod in (*replicas.owned, *replicas.released))
    places = Counter(pool_of(dig(nodes, name, "metadata", "labels") or {}) or name for name in names if name)
    return dict(sorted(places.items()))


def listed(reader: ClusterReader, kind: str, namespace: str | None, view: View) -> list[Any]:
    """Return a list that a drain cannot do without."""
    objects = reader.list_objects(kind, namespace, view)
    if objects is None:
        raise PodspecError(f"a drain must list {kind}s in every namespace, and this account may not; grant that right")
    return objects


def _read_controllers(reader: ClusterReader, refs: Collection[ObjectRef]) -> dict[ObjectRef, Manifest]:
    """Return the built-in controllers among these, and the ReplicaSets of the Deployments."""
    view = View(lambda manifest: manifest if own_ref(manifest) in refs or owner_ref(manifest) in refs else None)
    stored = {}
    for kind in CONTROLLER_KINDS:
        kinds = (kind, "Deployment") if kind == "ReplicaSet" else (kind,)
        if namespaces := {ref.namespace for ref in refs if ref.kind in kinds}:
            manifests = listed(reader, kind, namespaces.pop() if len(namespaces) == 1 else None, view)
            stored.update({own_ref(manifest): manifest for manifest in manifests})
    return stored


def _wanted_by_job(job: Manifest) -> int:
    spec, succeeded = job["spec"], dig(job, "status", "succeeded") or 0
    endings = ("Complete", "Failed", "FailureTarget", "SuccessCriteriaMet")
    if spec.get("suspend") or any(find_condition(job, ending, "True") for ending in endings):
        return 0
    parallelism: int = spec.get("parallelism", 1)
    if spec.get("completions") is None:  # Such a Job starts no pod once one has succeeded.
        return 0 if succeeded else parallelism
    failed_indexes = dig(job, "status", "failedIndexes") or ""
    return max(0, min(parallelism, spec["completions"] - succeeded - _count_of_indexes(failed_indexes)))


def _count_of_indexes(text: str) -> int:
    """Return how many indexes a text such as `1,3-5` names."""
    ranges = [entry.split("-") for entry in text.split(",") if entry]
    return sum(int(bounds[-1]) - int(bounds[0]) + 1 for bounds in ranges)
