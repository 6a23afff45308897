"""From a pod's claims to the volumes that they are bound to."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .._objects.kinds import dig
from .admission.built_in import create_or_correct
from .cluster import Cluster
from .manifest import INLINE_DISKS
from .model import NewPod, RefusedError, Unknown

_IN_TREE_DISKS = (*INLINE_DISKS, "azureDisk", "cinder", "fc", "vsphereVolume")


def find_volumes(pod: NewPod, cluster: Cluster, from_templates: Collection[str] = ()) -> None:
    """Fills in the pod's volumes and unknowns. The claims `from_templates` are created if they are missing."""
    for volume in pod.spec.get("volumes", ()):
        if "ephemeral" in volume:
            pod.unknowns.append(Unknown(f"ephemeral volume {volume.get('name')}, which is not yet bound"))
        elif volume.keys() & INLINE_DISKS:
            pod.unknowns.append(Unknown(f"whether another pod holds the disk of volume {volume.get('name')}"))
        elif name := dig(volume, "persistentVolumeClaim", "claimName"):
            _follow_claim(pod, name, cluster, name in from_templates)


def _follow_claim(pod: NewPod, name: str, cluster: Cluster, is_from_template: bool) -> None:
    claims = cluster.objects("PersistentVolumeClaim", pod.namespace)
    if claims is None:
        pod.unknowns.append(cluster.unknown_kind("PersistentVolumeClaim"))
        return
    claim = claims.get(name)
    is_going = dig(claim, "metadata", "deletionTimestamp")
    if not is_from_template:
        if claim is None:
            fix = create_or_correct("PersistentVolumeClaim", name, claims)
            raise RefusedError(f'persistentvolumeclaim "{name}" not found', fix)
        if is_going:
            raise RefusedError(f'persistentvolumeclaim "{name}" is being deleted', "create the claim anew")
    if "ReadWriteOncePod" in (dig(claim, "spec", "accessModes") or ()):
        pod.exclusive_claims.add(name)
    volume_name, phase = dig(claim, "spec", "volumeName"), dig(claim, "status", "phase")
    is_bound = dig(claim, "metadata", "annotations", "pv.kubernetes.io/bind-completed") or phase in ("Bound", "Lost")
    if is_going or not (volume_name and is_bound):
        pod.unknowns.append(Unknown(f"the volume of claim {name}, which is not yet bound"))
    elif (volumes := cluster.objects("PersistentVolume")) is None:
        pod.unknowns.append(cluster.unknown_kind("PersistentVolume"))
    elif phase == "Lost":
        reason = f'persistentvolumeclaim "{name}" bound to non-existent persistentvolume "{volume_name}"'
        raise RefusedError(reason, "restore the volume, or create the claim anew")
    elif volume_name not in volumes:
        reason = f'persistentvolume "{volume_name}" not found'
        raise RefusedError(reason, f"restore the volume, or create the claim {name} anew")
    else:
        pod.volumes.append(volumes[volume_name])
        if name not in pod.exclusive_claims and _attaches_to_one_node(volumes[volume_name], claim, cluster):
            pod.attached_claims.add(name)


def _attaches_to_one_node(volume: dict[str, Any], claim: Any, cluster: Cluster) -> bool:
    """ReadWriteOnce is enforced when a disk is attached, so it does not bind storage such as NFS."""
    spec = volume.get("spec") or {}
    if {"ReadWriteMany", "ReadOnlyMany"} & set(spec.get("accessModes") or dig(claim, "spec", "accessModes") or ()):
        return False
    if driver := dig(spec, "csi", "driver"):
        return dig(cluster.objects_if_readable("CSIDriver"), driver, "spec", "attachRequired") is not False
    return not spec.keys().isdisjoint(_IN_TREE_DISKS)
