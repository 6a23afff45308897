"""Follows a pod's claims to the volumes that they are bound to."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .._objects.kinds import dig
from .admission.built_in import fix_for_missing_object
from .cluster import Cluster
from .manifest import INLINE_DISKS
from .model import NewPod, RefusedError, Unknown

_IN_TREE_DISKS = (*INLINE_DISKS, "azureDisk", "cinder", "fc", "vsphereVolume")


def find_volumes(pod: NewPod, cluster: Cluster, template_claims: Collection[str] = ()) -> None:
    """Fill in the pod's volumes, its exclusive and attached claims, and what is unknown about them.

    Raise RefusedError if a claim cannot be used. The `template_claims` may be missing, as a StatefulSet creates them.
    """
    for volume in pod.spec.get("volumes", ()):
        if "ephemeral" in volume:
            pod.unknowns.append(Unknown(f"ephemeral volume {volume.get('name')}, which is not yet bound"))
        elif volume.keys() & INLINE_DISKS:
            pod.unknowns.append(Unknown(f"whether another pod holds the disk of volume {volume.get('name')}"))
        elif claim_name := dig(volume, "persistentVolumeClaim", "claimName"):
            _follow_claim(pod, claim_name, cluster, is_from_template=claim_name in template_claims)


def _follow_claim(pod: NewPod, name: str, cluster: Cluster, is_from_template: bool) -> None:
    claims = cluster.objects("PersistentVolumeClaim", pod.namespace)
    if claims is None:
        pod.unknowns.append(cluster.unknown_about("PersistentVolumeClaim"))
        return
    claim = claims.get(name)
    is_being_deleted = dig(claim, "metadata", "deletionTimestamp")
    if claim is None and not is_from_template:
        fix = fix_for_missing_object("PersistentVolumeClaim", name, claims)
        raise RefusedError(f'persistentvolumeclaim "{name}" not found', fix)
    if is_being_deleted and not is_from_template:
        raise RefusedError(f'persistentvolumeclaim "{name}" is being deleted', "create the claim anew")
    if "ReadWriteOncePod" in (dig(claim, "spec", "accessModes") or ()):
        pod.exclusive_claims.add(name)
    if is_being_deleted or not _is_bound(claim):
        pod.unknowns.append(Unknown(f"the volume of claim {name}, which is not yet bound"))
    else:
        _add_bound_volume(pod, name, claim, cluster)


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
