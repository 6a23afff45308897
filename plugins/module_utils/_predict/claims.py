"""Follows a pod's claims to the volumes that they are bound to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._objects.kinds import dig
from .admission.built_in import fix_for_missing_object
from .cluster import Cluster
from .manifest import INLINE_DISKS
from .model import NewPod, RefusedError, Unknown
from .unbound_claims import add_unbound_claim

_IN_TREE_DISKS = (*INLINE_DISKS, "azureDisk", "cinder", "fc", "vsphereVolume")


def find_volumes(pod: NewPod, cluster: Cluster, claim_templates: Mapping[str, Any] | None = None) -> None:
    """Fill in the pod's volumes, its exclusive and attached claims, and what is unknown about them.

    Raise RefusedError if a claim cannot be used. `claim_templates` has a StatefulSet's templates by claim name.
    """
    for volume in pod.spec.get("volumes", ()):
        if "ephemeral" in volume:
            template = dig(volume, "ephemeral", "volumeClaimTemplate") or {}
            add_unbound_claim(
                pod,
                f"{pod.name}-{volume.get('name')}",
                template,
                True,
                cluster,
                f"ephemeral volume {volume.get('name')}",
            )
        elif volume.keys() & INLINE_DISKS:
            pod.unknowns.append(Unknown(f"whether another pod holds the disk of volume {volume.get('name')}"))
        elif claim_name := dig(volume, "persistentVolumeClaim", "claimName"):
            _follow_claim(pod, claim_name, cluster, dig(claim_templates, claim_name))


def _follow_claim(pod: NewPod, name: str, cluster: Cluster, template: Any) -> None:
    claims = cluster.objects("PersistentVolumeClaim", pod.namespace)
    if claims is None:
        # The claim may exist and be bound, whatever a manifest or a template says.
        pod.unknowns.append(cluster.unknown_about("PersistentVolumeClaim"))
        return
    claim = claims.get(name)
    is_being_deleted = dig(claim, "metadata", "deletionTimestamp")
    if claim is None and not template:
        fix = fix_for_missing_object("PersistentVolumeClaim", name, claims)
        raise RefusedError(f'persistentvolumeclaim "{name}" not found', fix)
    if is_being_deleted and not template:
        raise RefusedError(f'persistentvolumeclaim "{name}" is being deleted', "create the claim anew")
    if claim is None or is_being_deleted:
        # The pod stands for all the replicas whose claims are yet to be made, so they share none.
        add_unbound_claim(pod, name, {**template, "status": {}}, True, cluster)
        return
    if "ReadWriteOncePod" in (dig(claim, "spec", "accessModes") or ()):
        pod.exclusive_claims.add(name)
    if _is_bound(claim):
        _add_bound_volume(pod, name, claim, cluster)
        return
    add_unbound_claim(pod, name, claim, False, cluster)
    for unbound in pod.unbound_claims:
        if unbound.name == name and name not in pod.exclusive_claims:
            # Only a CSI driver's name has no slash, and other provisioners' volumes are not attached.
            made = {"spec": {"csi": {"driver": "" if "/" in unbound.provisioner else unbound.provisioner}}}
            if _attaches_to_one_node(next(iter(unbound.free_volumes), made), claim, cluster):
                pod.attached_claims.add(name)


def _is_bound(claim: Any) -> bool:
    is_binding_complete = dig(claim, "metadata", "annotations", "pv.kubernetes.io/bind-completed")
    has_been_bound = is_binding_complete or dig(claim, "status", "phase") in ("Bound", "Lost")
    return bool(has_been_bound and dig(claim, "spec", "volumeName"))


def _add_bound_volume(pod: NewPod, claim_name: str, claim: Any, cluster: Cluster) -> None:
    volumes = cluster.objects("PersistentVolume")
    if volumes is None:
        pod.unknowns.append(cluster.unknown_about("PersistentVolume"))
        return
    volume_name = claim["spec"]["volumeName"]
    if dig(claim, "status", "phase") == "Lost":
        reason = f'persistentvolumeclaim "{claim_name}" bound to non-existent persistentvolume "{volume_name}"'
        raise RefusedError(reason, "restore the volume, or create the claim anew")
    if volume_name not in volumes:
        reason = f'persistentvolume "{volume_name}" not found'
        raise RefusedError(reason, f"restore the volume, or create the claim {claim_name} anew")
    volume = volumes[volume_name]
    pod.volumes.append(volume)
    if claim_name not in pod.exclusive_claims and _attaches_to_one_node(volume, claim, cluster):
        pod.attached_claims.add(claim_name)


def _attaches_to_one_node(volume: dict[str, Any], claim: Any, cluster: Cluster) -> bool:
    """Return whether only one node at a time can use the volume.

    Kubernetes enforces ReadWriteOnce when it attaches a disk, so the mode does not restrict storage such as NFS.
    """
    spec = volume.get("spec") or {}
    access_modes = spec.get("accessModes") or dig(claim, "spec", "accessModes") or ()
    if "ReadWriteMany" in access_modes or "ReadOnlyMany" in access_modes:
        return False
    if driver := dig(spec, "csi", "driver"):
        return dig(cluster.objects_if_readable("CSIDriver"), driver, "spec", "attachRequired") is not False
    return any(source in spec for source in _IN_TREE_DISKS)
