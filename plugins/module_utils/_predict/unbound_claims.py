"""Works out how a claim that has no volume yet would get one, as the volume controller and the scheduler do."""

from __future__ import annotations

import math
from typing import Any

from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_terminating
from .._schema.quantity import parse_quantity
from .._schema.selectors import selector_matches
from .._wording import abridged, nearest
from .cluster import Cluster
from .model import NewPod, RefusedError, UnboundClaim, Unknown
from .rules.volume_binding import allows_topology, volume_terms
from .scheduler import filter_by_node

_UNBOUND = "pod has unbound immediate PersistentVolumeClaims"
_NO_PROVISIONER = "kubernetes.io/no-provisioner"
_BETA_CLASS = "volume.beta.kubernetes.io/storage-class"
_SELECTED_NODE = "volume.kubernetes.io/selected-node"
_DEFAULT_CLASS_ANNOTATIONS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)


def add_unbound_claim(
    pod: NewPod, name: str, claim: Manifest, is_per_pod: bool, cluster: Cluster, subject: str = ""
) -> None:
    """Note on the pod what the claim asks of a node. Raise RefusedError if the claim can never get a volume.

    `subject` names the volume in a message about what is not known.
    """
    doubt = f"{subject or f'the volume of claim {name}'}, which is not yet bound"
    class_name = _class_named_by(claim)
    # A claim that names its volume is bound to that or to nothing, whatever its class could do.
    names_volume = bool(dig(claim, "spec", "volumeName"))
    classes = {} if names_volume else cluster.objects_if_readable("StorageClass")
    if classes is None and class_name not in ("", *cluster.planned("StorageClass")):
        pod.add_unknown(Unknown(doubt, unread_kind="StorageClass"))
        return
    classes = cluster.planned("StorageClass") if classes is None else classes
    if class_name is None:
        class_name = _default_class(classes)
    storage_class = classes.get(class_name) or {}
    provisioner = storage_class.get("provisioner", "").replace(_NO_PROVISIONER, "")
    waits_for_pod = storage_class.get("volumeBindingMode") == "WaitForFirstConsumer"
    stored_volumes = cluster.objects_if_readable("PersistentVolume")
    volumes = stored_volumes or cluster.planned("PersistentVolume")
    unbound = UnboundClaim(
        name,
        class_name,
        _size(dig(claim, "spec", "resources", "requests", "storage")),
        is_per_pod,
        provisioner=provisioner,
        topology_terms=_topology_terms(storage_class),
        selected_node=dig(claim, "metadata", "annotations", _SELECTED_NODE) or "",
    )
    unbound = unbound._replace(free_volumes=_free_volumes(unbound, claim, pod.namespace, volumes))
    if stored_volumes is None and not (unbound.provisioner or unbound.free_volumes):
        pod.add_unknown(Unknown(doubt, unread_kind="PersistentVolume"))
        return
    if waits_for_pod:
        unbound = unbound._replace(room_selectors=_room_selectors(unbound, pod, cluster))
    elif not (unbound.provisioner or unbound.free_volumes):
        raise RefusedError(_UNBOUND, _fix(unbound, claim, classes))
    if waits_for_pod and pod.bypasses_scheduler and not unbound.selected_node:
        reason = f"claim {name} waits for the scheduler to choose a node, which never sees a pod that has a nodeName"
        raise RefusedError(reason, "select the node by its label kubernetes.io/hostname")
    if not waits_for_pod and dig(claim, "status", "phase") == "Pending":
        # A stored claim that should have been bound at once may be waiting for a provisioner that does not work.
        pod.add_unknown(Unknown(doubt))
    elif not waits_for_pod and _is_place_open(unbound, pod, cluster):
        pod.add_unknown(Unknown(f"where claim {name} gets its volume, since that does not wait for the pod's node"))
    pod.unbound_claims.append(unbound)


def _class_named_by(manifest: Manifest) -> str | None:
    """Return the class of a claim or a volume. None means that a claim leaves it to the default."""
    annotated = dig(manifest, "metadata", "annotations", _BETA_CLASS)
    return dig(manifest, "spec", "storageClassName") if annotated is None else str(annotated)


def _default_class(classes: dict[str, Manifest]) -> str:
    """Return the name of the default class, or empty text. Of several the newest counts, and a manifest's is newest."""
    defaults = [
        storage_class["metadata"]
        for _name, storage_class in sorted(classes.items())
        if any(dig(storage_class, "metadata", "annotations", key) == "true" for key in _DEFAULT_CLASS_ANNOTATIONS)
    ]
    newest: Manifest = max(defaults, key=lambda metadata: str(metadata.get("creationTimestamp", "later")), default={})
    return newest.get("name", "")


def _free_volumes(
    unbound: UnboundClaim, claim: Manifest, namespace: str, volumes: dict[str, Manifest]
) -> list[Manifest]:
    """Return the volumes that the claim could be bound to. One that is reserved for it is the only one."""
    spec = claim.get("spec") or {}
    named = spec.get("volumeName")
    suitable = []
    for volume in ([volumes[named]] if named in volumes else []) if named else volumes.values():
        reference = dig(volume, "spec", "claimRef")
        if reference and (reference.get("namespace"), reference.get("name")) != (namespace, unbound.name):
            continue
        if is_terminating(volume) or _capacity(volume) < unbound.size or _terms_differ(spec, volume["spec"]):
            continue
        if reference:
            if reference.get("uid") in (None, "", dig(claim, "metadata", "uid")):
                return [volume]
        elif (_class_named_by(volume) or "") == unbound.class_name and _is_free_for(spec, volume):
            suitable.append(volume)
    return sorted(suitable, key=_capacity)


def _terms_differ(claim_spec: dict[str, Any], volume_spec: dict[str, Any]) -> bool:
    defaults = {"volumeMode": "Filesystem", "volumeAttributesClassName": ""}
    return any((claim_spec.get(key) or value) != (volume_spec.get(key) or value) for key, value in defaults.items())


def _is_free_for(claim_spec: dict[str, Any], volume: Manifest) -> bool:
    # A volume that is new, or only a manifest, is about to be Available.
    return (
        dig(volume, "status", "phase") in (None, "Pending", "Available")
        and set(claim_spec.get("accessModes") or ()) <= set(volume["spec"].get("accessModes") or ())
        and selector_matches(claim_spec.get("selector") or {}, volume["metadata"].get("labels") or {})
    )


def _topology_terms(storage_class: Manifest) -> list[dict[str, Any]]:
    return [
        {"matchExpressions": [{**entry, "operator": "In"} for entry in term.get("matchLabelExpressions") or ()]}
        for term in storage_class.get("allowedTopologies") or ()
    ]


def _room_selectors(unbound: UnboundClaim, pod: NewPod, cluster: Cluster) -> list[dict[str, Any]] | None:
    """Return the selectors of the nodes for which the driver reports room, or None if it makes no such reports."""
    if not dig(cluster.objects_if_readable("CSIDriver"), unbound.provisioner, "spec", "storageCapacity"):
        return None
    reports = cluster.reader.list_objects("CSIStorageCapacity")
    if reports is None:
        pod.add_unknown(cluster.unknown_about("CSIStorageCapacity"))
        return None
    return [
        report["nodeTopology"]
        for report in reports
        if report.get("storageClassName") == unbound.class_name and report.get("nodeTopology") is not None
        if _size(report.get("maximumVolumeSize") or report.get("capacity")) >= unbound.size
    ]


def _is_place_open(unbound: UnboundClaim, pod: NewPod, cluster: Cluster) -> bool:
    """Return whether a claim that is bound at once may get its volume in a place out of the pod's reach."""
    if unbound.free_volumes:
        return len(unbound.free_volumes) > 1 and any(map(volume_terms, unbound.free_volumes))
    places = {}
    for name, csi_node in (cluster.objects_if_readable("CSINode") or {}).items():
        node = cluster.nodes.get(name)
        for driver in dig(csi_node, "spec", "drivers") or ():
            if node and driver.get("name") == unbound.provisioner and allows_topology(unbound, node.labels):
                places[name] = tuple(node.labels.get(key) for key in driver.get("topologyKeys") or ())
    within_reach = {places.get(node.name) for node in filter_by_node(pod, cluster).feasible}
    return not within_reach.issuperset(places.values())


def _fix(unbound: UnboundClaim, claim: Manifest, classes: dict[str, Manifest]) -> str:
    name, class_name = unbound.name, unbound.class_name
    if volume_name := dig(claim, "spec", "volumeName"):
        return f"claim {name} names the volume {volume_name}, which is missing, taken or not what the claim asks for"
    if class_name in classes:
        return f"the class {class_name} makes no volumes, and no free one suits claim {name}; create one"
    choices = f"name one of {abridged(sorted(classes), 5)}" if classes else "create a StorageClass or a volume"
    if not class_name:
        return f"claim {name} has no class, not even a default one, and no free volume suits it; {choices}"
    guess = nearest(class_name, classes)
    return f"there is no StorageClass {class_name}, which claim {name} names; " + (
        f"did you mean {guess}?" if guess else choices
    )


def _capacity(volume: Manifest) -> int:
    return _size(dig(volume, "spec", "capacity", "storage"))


def _size(quantity: Any) -> int:
    return math.ceil(parse_quantity(str(quantity or 0)))
