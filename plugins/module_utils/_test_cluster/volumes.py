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
# Kubernetes sets this once a claim is due, which for some classes is when its first pod has a node.
_DUE = "volume.kubernetes.io/storage-provisioner"
_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"


def sync_volumes(kube: Kube) -> None:
    """One round: provisions the claims that are due, and deletes the volumes whose claims have gone."""
    for claim in kube.items("v1", "PersistentVolumeClaim"):
        if dig(claim, "metadata", "annotations", _DUE) and not claim["spec"].get("volumeName"):
            try:
                kube.create(_volume_for(claim))
            except KubeError as error:
                if error.status != 409:  # An earlier round has made it.
                    raise
    for volume in kube.items("v1", "PersistentVolume"):
        if dig(volume, "status", "phase") == "Released" and dig(volume, "metadata", "annotations", _PROVISIONED_BY):
            kube.delete(volume)


def _volume_for(claim: Manifest) -> Manifest:
    metadata, spec = claim["metadata"], claim["spec"]
    name, driver = f"pvc-{metadata['uid']}", metadata["annotations"][_DUE]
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
