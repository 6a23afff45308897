"""The one rule for who owns a pod, or any other object.

An object's owner is the ownerReference that is marked as its controller. Operators differ in setting that mark, so
without one the first reference counts. Where an owner cannot be read, its own owner is presumed from its name.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

from .._objects.kinds import INTERMEDIATE_KINDS, dig, is_workload
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_finished, is_terminating
from .errors import tolerating
from .kinds import WORKLOAD_KINDS, ServedKind
from .once import Once
from .reader import ClusterReader
from .views import METADATA, WHOLE, View

_DEEPEST_CHAIN = 8
_MADE_BY = {owned: owner for owner, owned in INTERMEDIATE_KINDS.items()}
# These only stand between a workload and its pods, so their metadata is enough to go up from a pod.
_IN_BETWEEN = ("ReplicaSet.apps", "Job.batch", "ReplicationController")
_UNREAD = "unread"


class OwnerName(NamedTuple):
    """The kind and the name of an owner, which is in the namespace of what it owns."""

    kind: str
    name: str


class Descendants(NamedTuple):
    """All that runs pods for a custom resource."""

    workloads: list[Manifest]
    # These pods may belong to the resource too, but one of their owners cannot be read. None if no pod can be listed.
    untraced_pods: list[Manifest] | None


def owner_reference(manifest: Manifest) -> dict[str, Any] | None:
    """Return the ownerReference that names the object's owner, or None if it has no owner."""
    references = manifest["metadata"].get("ownerReferences")
    if not references:
        return None
    for reference in references:
        if reference.get("controller"):
            return reference
    return references[0]


def owner_name(manifest: Manifest) -> OwnerName | None:
    """Return the kind and the name of the object's owner, or None."""
    reference = owner_reference(manifest)
    return OwnerName(reference["kind"], reference["name"]) if reference else None


def has_controller(manifest: Manifest) -> bool:
    """Return whether the owner is marked as a controller, and so makes the object again when it is deleted."""
    reference = owner_reference(manifest)
    return bool(reference and reference.get("controller"))


def presumed_owner(owner: OwnerName) -> OwnerName | None:
    """Return the workload that would have given this name to a ReplicaSet, a Job or a ReplicationController.

    That workload may not exist, so the caller confirms the guess, by a selector or a label.
    """
    if owner.kind not in _MADE_BY:
        return None
    return OwnerName(_MADE_BY[owner.kind], owner.name.rpartition("-")[0])


def workload_name(pod: Manifest, stored_owner: Manifest | None) -> OwnerName:
    """Return the name by which people know a pod's workload: the Deployment's, and not its ReplicaSet's.

    `stored_owner` is the pod's owner, if that could be read.
    """
    owner = owner_name(pod)
    if owner is None:
        return OwnerName("Pod", pod["metadata"]["name"])
    if owner.kind not in _MADE_BY:
        return owner
    if stored_owner:
        return owner_name(stored_owner) or owner
    is_of_deployment = owner.name.endswith(f"-{dig(pod, 'metadata', 'labels', 'pod-template-hash')}")
    return (presumed_owner(owner) if is_of_deployment else None) or owner


def is_unread(owner: Manifest) -> bool:
    """Return whether an entry of `Ownership.owners_of` has only its names, since it may not be read."""
    return _UNREAD in owner


class Ownership:
    """Follows ownerReferences up and down, with one list for each kind and namespace."""

    def __init__(self, reader: ClusterReader, lists_across_cluster: bool = False) -> None:
        """With `lists_across_cluster`, one list serves every namespace, if the credentials allow that."""
        self._reader = reader
        self._lists_across_cluster = lists_across_cluster
        self._indexes = Once()

    def reference_of(self, manifest: Manifest) -> dict[str, Any] | None:
        """Return a reference to the object's owner, or None. A subclass may know of owners that no object names."""
        return owner_reference(manifest)

    def owners_of(self, manifest: Manifest) -> list[Manifest]:
        """Return the chain of the object's owners, from the nearest to the topmost."""
        chain: list[Manifest] = []
        namespace = manifest["metadata"].get("namespace")
        while len(chain) < _DEEPEST_CHAIN and (reference := self.reference_of(manifest)):
            owner = self._find(reference, namespace)
            if owner is None:
                break
            chain.append(owner)
            manifest = owner
        return chain

    def owned_by(self, owner: Manifest, kind: str, view: View = WHOLE) -> list[Manifest] | None:
        """Return the objects of a kind that the owner owns directly, or None if they cannot be listed."""
        namespace = owner["metadata"].get("namespace")

        def index_by_owner() -> dict[str, list[Manifest]] | None:
            listed = self._list(self._reader.find_kind(kind), namespace, view)
            index: dict[Any, list[Manifest]] = defaultdict(list)
            for manifest in listed or ():
                if reference := owner_reference(manifest):
                    index[reference.get("uid")].append(manifest)
            return None if listed is None else index

        index = self._indexes.get(("by owner", kind, namespace, view), index_by_owner)
        return None if index is None else index.get(owner["metadata"].get("uid"), [])

    def pods_of(self, workload: Manifest, view: View = WHOLE) -> list[Manifest] | None:
        """Return the pods of a built-in workload, or None if they cannot be listed."""
        if workload["kind"] == "Pod":
            return [workload]
        in_between = INTERMEDIATE_KINDS.get(workload["kind"])
        direct_owners = self.owned_by(workload, in_between) if in_between else [workload]
        if direct_owners is None:
            return None
        pods = []
        for owner in direct_owners:
            owned = self.owned_by(owner, "Pod", view)
            if owned is None:
                return None
            pods += owned
        return pods

    def workloads_of(self, resource: Manifest) -> list[Manifest]:
        """Return the topmost built-in workloads and bare pods that a custom resource owns.

        Other custom resources may stand in between, as Strimzi's pod sets do. A ReplicaSet that has been scaled to
        zero and a pod that has finished are left out.
        """
        uid, namespace = (dig(resource, "metadata", key) for key in ("uid", "namespace"))
        if not uid:
            return []
        index = self._indexes.get(("workloads", namespace), lambda: self._workloads_by_resource(namespace))
        return index.get(uid, [])

    def descendants_of(self, resource: Manifest) -> Descendants:
        """Return what `workloads_of` does, and the workload of every other running pod below the resource.

        That adds Jobs, and the pods that come from another pod or from a resource that a workload owns.
        """
        workloads = {workload["metadata"]["uid"]: workload for workload in self.workloads_of(resource)}
        namespace = dig(resource, "metadata", "namespace")
        traced = self._indexes.get(("traced pods", namespace), lambda: self._trace_pods(namespace))
        if traced is None:
            return Descendants(list(workloads.values()), None)
        by_ancestor, untraced_by_uid = traced
        uid = dig(resource, "metadata", "uid")
        workloads.update(by_ancestor.get(uid, {}))
        untraced = [pod for pod_uid, pod in untraced_by_uid.items() if pod_uid not in workloads]
        return Descendants(list(workloads.values()), untraced)

    def _trace_pods(self, namespace: str | None) -> tuple[dict[str, dict[str, Manifest]], dict[str, Manifest]] | None:
        """Return the pods' workloads by the UID of each owner above them, and the pods with an unread owner."""
        pods = self._list(WORKLOAD_KINDS["Pod"], namespace, WHOLE)
        if pods is None:
            return None
        # Whole Jobs are needed below, and the reader makes the list of their metadata out of this one.
        self._list(WORKLOAD_KINDS["Job"], namespace, WHOLE)
        by_ancestor: dict[str, dict[str, Manifest]] = defaultdict(dict)
        untraced = {}
        for pod in pods:
            if is_terminating(pod):
                continue
            owners = self.owners_of(pod)
            if owners and is_unread(owners[-1]) and owners[-1]["kind"] != "Node":
                untraced[pod["metadata"]["uid"]] = pod
            workload, ancestors = self._workload_and_ancestors(pod, owners)
            for ancestor in ancestors:
                by_ancestor[ancestor["metadata"]["uid"]][workload["metadata"]["uid"]] = workload
        return by_ancestor, untraced

    def _workload_and_ancestors(self, pod: Manifest, owners: list[Manifest]) -> tuple[Manifest, list[Manifest]]:
        """Return the workload whose template the pod comes from, or else the pod itself, and the owners above that."""
        depth = 0
        while depth < len(owners) and _makes_pods(owners[depth]):
            depth += 1
        if depth == 0 or depth == len(owners):
            return pod, owners[depth:]
        top = owners[depth - 1]
        whole = None
        # The chain may hold only an owner's metadata. If the rest may not be read, the pod stands for itself.
        with tolerating(403):
            whole = self._reader.get_by_listing(ObjectRef.of(top), WORKLOAD_KINDS[top["kind"]].api_version)
        return whole or pod, owners[depth:]

    def _workloads_by_resource(self, namespace: str | None) -> dict[str, list[Manifest]]:
        index = defaultdict(list)
        for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "CronJob", "Pod"):
            for workload in filter(_is_current, self._list(WORKLOAD_KINDS[kind], namespace, WHOLE) or ()):
                for uid in self._resources_above(workload):
                    index[uid].append(workload)
        return index

    def _resources_above(self, workload: Manifest) -> list[str]:
        """Return the UIDs of the workload's owners, up to the first that is a built-in workload itself."""
        uids: list[str] = []
        below: Manifest | None = workload
        while below and len(uids) < _DEEPEST_CHAIN:
            reference = self.reference_of(below)
            if not reference or is_workload(reference):
                break
            uids.append(reference["uid"])
            is_core_kind = "/" not in reference["apiVersion"]
            below = None if is_core_kind else self._find(reference, workload["metadata"].get("namespace"))
        return uids

    def _find(self, reference: dict[str, Any], namespace: str | None) -> Manifest | None:
        """Return the object that a reference names. Return None if it is gone."""
        kind = self._kind_of(reference)
        if kind is not None:
            by_uid = self._indexes.get(("by uid", kind, namespace), lambda: self._index_by_uid(kind, namespace))
            if by_uid is not None:
                return by_uid.get(reference["uid"])
            # Credentials may cover one object by name and still not allow a list.
            if self._reader.is_live:
                with tolerating(403):
                    return self._reader.get(kind, namespace, reference["name"])
        metadata = {"name": reference["name"], "namespace": namespace, "uid": reference.get("uid")}
        return {"apiVersion": reference["apiVersion"], "kind": reference["kind"], "metadata": metadata, _UNREAD: True}

    def _kind_of(self, reference: dict[str, Any]) -> ServedKind | None:
        with tolerating(403):
            if served := self._reader.find_kind(reference["kind"], reference["apiVersion"]):
                return served
        # A reference keeps the version in which it was made, which may no longer be served.
        return self._reader.find_kind(f"{reference['kind']}.{reference['apiVersion'].rpartition('/')[0]}")

    def _index_by_uid(self, kind: ServedKind, namespace: str | None) -> dict[str, Manifest] | None:
        needs_only_metadata = str(kind) in _IN_BETWEEN or (not kind.group and kind.kind != "Pod")
        listed = self._list(kind, namespace, METADATA if needs_only_metadata else WHOLE)
        return None if listed is None else {manifest["metadata"].get("uid"): manifest for manifest in listed}

    def _list(self, kind: ServedKind | None, namespace: str | None, view: View) -> list[Manifest] | None:
        if kind is None:
            return []
        if self._lists_across_cluster:
            self._reader.list_objects(kind, None, view)  # The reader then answers for every namespace from this list.
        return self._reader.list_objects(kind, namespace, view)


def _makes_pods(owner: Manifest) -> bool:
    return is_workload(owner) and owner["kind"] != "Pod"


def _is_current(workload: Manifest) -> bool:
    is_old_revision = workload["kind"] == "ReplicaSet" and not workload["spec"].get("replicas")
    return not is_old_revision and not is_finished(workload)
