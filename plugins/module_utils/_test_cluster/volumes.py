"""A stand-in for every storage driver: it makes a volume for each claim, which Kubernetes itself then binds."""

from __future__ import annotations

from .._objects.kinds import dig
from .._objects.reference import Manifest
from .client import Kube, KubeError

DEFAULT_CLASS = {
    "apiVersion": "storage.k8s.io/v1",
    "kind": "StorageClass",
    "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
    "provisioner": "podspec.core/test-cluster",
}
# Kubernetes sets this annotation when a claim needs a volume. Some classes wait until the claim's pod has a node.
_PROVISIONER = "volume.kubernetes.io/storage-provisioner"
_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"


def sync_volumes(kube: Kube) -> None:
    """Create a volume for each claim that needs one, and delete the volumes whose claims have gone."""
    for claim in kube.items("v1", "PersistentVolumeClaim"):
        if dig(claim, "metadata", "annotations", _PROVISIONER) and not claim["spec"].get("volumeName"):
            try:
                kube.create(_volume_for(claim))
            except KubeError as error:
                # An earlier call may have created the volume, which Kubernetes has not bound yet.
                if error.status != 409:
                    raise
    for volume in kube.items("v1", "PersistentVolume"):
        if dig(volume, "status", "phase") == "Released" and dig(volume, "metadata", "annotations", _PROVISIONED_BY):
            kube.delete(volume)


def _volume_for(claim: Manifest) -> Manifest:
    metadata, spec = claim["metadata"], claim["spec"]
    name, driver = f"pvc-{metadata['uid']}", metadata["annotations"][_PROVISIONER]
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name, "annotations": {_PROVISIONED_BY: driver}},
        "spec": {
            **{key: spec[key] for key in ("accessModes", "storageClassName", "volumeMode")},
            "capacity": {"storage": spec["resources"]["requests"]["storage"]},
            "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
            "csi": {"driver": "test-cluster.podspec.core", "volumeHandle": name},
        },
    }
