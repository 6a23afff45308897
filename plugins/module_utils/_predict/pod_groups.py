"""Sorts pods that exist into groups: the pods of one owner that the scheduler would treat alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from .._cluster.ownership import OwnerName, has_controller, owner_name, workload_name
from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._objects.kinds import KINDS, PLACEMENT_FIELDS, dig
from .._objects.reference import Manifest, ObjectRef
from .admission.dry_run import Admitted
from .workload import Workload

SCHEDULING_FIELDS = (
    *PLACEMENT_FIELDS,
    *("resources", "overhead", "priority", "schedulerName", "schedulingGates", "resourceClaims", "hostNetwork"),
)
CONTROLLER_KINDS = ("Deployment", "ReplicaSet", "StatefulSet", "Job", "ReplicationController")


class PodGroup(NamedTuple):
    """Pods of one workload that are judged as replicas of each other, while the workload's other pods stay."""

    workload: ObjectRef
    # This is empty for a workload whose next pod is judged although it has none now.
    pods: list[Manifest]
    # The object that makes the pods, if it can be read. For a Deployment's pods, that is their ReplicaSet.
    controller: Manifest | None

    @property
    def pod_names(self) -> list[str]:
        """The names of the pods, sorted."""
        return sorted(pod["metadata"]["name"] for pod in self.pods)

    def as_workload(self, labels: dict[str, str], spec: dict[str, Any]) -> Workload:
        """Return a workload that owns no pod, and wants as many as the group has, with these labels and this spec."""
        name = self.pods[0]["metadata"]["name"] if self.pods else self.workload.name
        annotations = dig(self.controller, "spec", "template", "metadata", "annotations")
        template = {"metadata": {"labels": labels, "annotations": annotations}, "spec": spec}
        metadata = {"name": name, "namespace": self.workload.namespace}
        return Workload(
            {"kind": "ReplicaSet", "metadata": metadata, "spec": {"replicas": len(self.pods), "template": template}}
        )

    def admitted_pod(self) -> Admitted:
        """Return one of the pods as admission left it, before it got a node."""
        pod = self.pods[0]
        spec = {key: value for key, value in pod["spec"].items() if key != "nodeName" and value is not None}
        return Admitted(pod["metadata"].get("labels") or {}, {"tolerations": [], **spec}, [])


def group_pods(pods: Iterable[Manifest], reader: ClusterReader) -> list[PodGroup]:
    """Return the pods in groups. Pods that have a node never share a group with pods that have none."""
    like_pods: dict[tuple[ObjectRef, str], list[Manifest]] = defaultdict(list)
    for pod in pods:
        like_pods[owner_ref(pod) or own_ref(pod), _likeness(pod)].append(pod)
    controllers = read_controllers({owner for owner, _likeness_key in like_pods}, reader)
    groups = []
    for (owner, _likeness_key), members in like_pods.items():
        controller = controllers.get(owner)
        groups.append(PodGroup(_ref(workload_name(members[0], controller), members[0]), members, controller))
    return groups


def own_ref(manifest: Manifest) -> ObjectRef:
    """Return the reference to a listed pod or workload, in the form in which a group names its workload."""
    return _ref(OwnerName(manifest.get("kind", "Pod"), manifest["metadata"]["name"]), manifest)


def owner_ref(manifest: Manifest) -> ObjectRef | None:
    """Return the reference to the object's owner, in the form in which a group names its workload, or None."""
    owner = owner_name(manifest)
    return _ref(owner, manifest) if owner else None


def _ref(name: OwnerName, neighbour: Manifest) -> ObjectRef:
    """Return the reference to an object in the neighbour's namespace.

    The API group is told by the kind alone, because the items of a saved list may have no apiVersion.
    """
    group = KINDS[name.kind].api_version.rpartition("/")[0] if name.kind in KINDS else ""
    return ObjectRef(group, name.kind, neighbour["metadata"].get("namespace") or "default", name.name)


def _likeness(pod: Manifest) -> str:
    """Return a key that is equal for pods which can stand in for each other."""
    spec = pod["spec"]
    scheduling = [spec.get(field) for field in SCHEDULING_FIELDS]
    containers = [(container.get("resources"), container.get("ports")) for container in spec["containers"]]
    volumes = spec.get("volumes") or ()
    claims = [volume["persistentVolumeClaim"] for volume in volumes if "persistentVolumeClaim" in volume]
    return repr((scheduling, containers, claims, bool(spec.get("nodeName")), has_controller(pod)))


def read_controllers(owners: set[ObjectRef], reader: ClusterReader) -> dict[ObjectRef, Manifest]:
    """Return the owners that are built-in controllers, with one list for each kind if the credentials allow that."""
    only_owners = View(lambda manifest: manifest if own_ref(manifest) in owners else None)
    controllers: list[Manifest] = []
    for kind in CONTROLLER_KINDS:
        namespaces = sorted({owner.namespace or "" for owner in owners if owner.kind == kind})
        if len(namespaces) > 1:
            reader.list_objects(kind, None, only_owners)  # The reader then answers for every namespace from this list.
        for namespace in namespaces:
            controllers += reader.list_objects(kind, namespace, only_owners) or ()
    return {own_ref(controller): controller for controller in controllers}


def controller_of(pod: Manifest, replica_set: Manifest | None) -> ObjectRef:
    """Return the object that keeps up the number of pods like this one. A pod with no controller stands for itself.

    That is the pod's owner, or the Deployment above it. `replica_set` is the owner, if it is one and could be read.
    """
    owner = owner_ref(pod)
    if owner is None or not has_controller(pod):
        return own_ref(pod)
    kind, name = workload_name(pod, replica_set)
    return owner._replace(kind=kind, name=name) if (owner.kind, kind) == ("ReplicaSet", "Deployment") else owner
