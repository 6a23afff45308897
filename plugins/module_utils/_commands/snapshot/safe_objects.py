"""Takes all that may be a secret out of an object, and keeps all that a verdict reads."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any

from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._redact import redacted_message, secrets_in

# A snapshot keeps only the annotations that start like one of these.
_ANNOTATIONS_READ = (
    "autoscaling.keda.sh/paused",
    "batch.kubernetes.io/job-index-failure-count",
    "capacity.cluster-autoscaler.kubernetes.io/",
    "cluster-autoscaler.kubernetes.io/safe-to-evict",
    *(f"cluster.x-k8s.io/{name}" for name in ("cluster-api-autoscaler-", "cluster-name", "owner-name", "paused")),
    "deployment.kubernetes.io/revision",
    "karpenter.sh/do-not-",
    "kubernetes.io/config.mirror",
    *(f"machine.openshift.io/{name}" for name in ("cluster-api-autoscaler-", "GPU", "machine", "memoryMb", "vCPU")),
    "olm.targetNamespaces",
    "openshift.io/node-selector",
    *(f"podspec.core/{name}" for name in ("cordoned", "draining", "released-from")),
    "pv.kubernetes.io/bind-completed",
    *(f"scheduler.alpha.kubernetes.io/{name}" for name in ("defaultTolerations", "node-selector")),
    "storage.alpha.kubernetes.io/migrated-plugins",
    *(f"storageclass.{group}/is-default-class" for group in ("beta.kubernetes.io", "kubernetes.io")),
    "volume.beta.kubernetes.io/storage-class",
    "volume.kubernetes.io/selected-node",
)
# Probes and hooks are left out too, since they hold commands and headers.
_CONTAINER_FIELDS = ("name", "image", "ports", "resources", "restartPolicy", "securityContext", "volumeMounts")
# Wherever they stand, these hold text of people's or programs' own, or are merely large.
_LEFT_OUT = {
    *("env", "envFrom", "environment", "command", "args", "ephemeralContainers", "ephemeralContainerStatuses"),
    *("message", "description", "parameters", "options", "mountOptions", "volumeAttributes", "attachmentMetadata"),
    *("gitRepo", "managedFields", "images"),
}
# Users choose the keys of these mappings, so a key such as `env` means nothing here.
_OF_LABELS_OR_AMOUNTS = frozenset(
    ("labels", "matchLabels", "nodeSelector", "selector", "requests", "limits", "hard", "used", "allocatable")
)
# Findings quote these conditions, whose messages come from Kubernetes itself.
_QUOTED_CONDITIONS = ("PodScheduled", "ReplicaFailure", "DisruptionAllowed")

# Of an add-on's objects, only the metadata and these fields are kept. `True` keeps a whole value.
_MACHINE_GROUP = {
    "spec": {
        **dict.fromkeys(("clusterName", "replicas"), True),
        "template": {"spec": dict.fromkeys(("infrastructureRef", "metadata", "taints"), True)},
    }
}
_FIELDS_READ: dict[str, Mapping[str, Any]] = {
    "ConfigMap": {"data": {"status": True}},
    "ComputeClass": {},
    "AllowlistedWorkload": {},
    "ClusterAutoscaler": {},
    "DeviceClass": {"spec": {"extendedResourceName": True}},
    **dict.fromkeys(("MachineDeployment", "MachineSet", "MachinePool"), _MACHINE_GROUP),
    "ScaledObject": {
        "spec": {
            **dict.fromkeys(("scaleTargetRef", "minReplicaCount", "maxReplicaCount", "idleReplicaCount"), True),
            "triggers": {
                **dict.fromkeys(("type", "metricType"), True),
                "metadata": dict.fromkeys(("type", "value", "containerName"), True),
            },
        },
        "status": {"hpaName": True},
    },
}
_OF_A_MACHINE_TEMPLATE = {"status": dict.fromkeys(("capacity", "nodeInfo"), True)}


def safe_object(manifest: Manifest) -> Manifest:
    """Return a copy of a stored object that is safe to keep where many can read it."""
    if manifest["kind"] in _FIELDS_READ:
        manifest = _with_only(manifest, _FIELDS_READ[manifest["kind"]])
    safe: Manifest = _scrubbed(manifest)
    for stored, kept in zip(dig(manifest, "status", "conditions") or (), dig(safe, "status", "conditions") or ()):
        if stored.get("type") in _QUOTED_CONDITIONS and stored.get("message"):
            kept["message"] = redacted_message(stored["message"], secrets_in(manifest))
    return safe


def safe_machine_template(manifest: Manifest) -> Manifest:
    """Return what a provider's machine template says of a new node's size. Its spec may hold a node's user data."""
    return safe_object(_with_only(manifest, _OF_A_MACHINE_TEMPLATE))


def _with_only(manifest: Manifest, fields: Mapping[str, Any]) -> Manifest:
    return _picked(manifest, {**dict.fromkeys(("apiVersion", "kind", "metadata"), True), **fields})


def _picked(value: Any, fields: Any) -> Any:
    if isinstance(value, list):
        return [_picked(item, fields) for item in value]
    if fields is True or not isinstance(value, dict):
        return value
    return {key: _picked(item, fields[key]) for key, item in value.items() if key in fields}


def _scrubbed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_scrubbed, value))
    if not isinstance(value, dict):
        return value
    return {key: _scrubbed_field(key, item) for key, item in value.items() if key not in _LEFT_OUT}


def _scrubbed_field(key: str, value: Any) -> Any:
    if key in _OF_LABELS_OR_AMOUNTS:
        return value
    if key == "annotations":
        return {name: text for name, text in (value or {}).items() if name.startswith(_ANNOTATIONS_READ)}
    if key == "uid" and value:
        # A plan_id is keyed with UIDs, so that no hidden value can be guessed from it. A stand-in serves as well.
        return hashlib.sha256(str(value).encode()).hexdigest()[:32]
    if key in ("containers", "initContainers"):
        return _picked(value, dict.fromkeys(_CONTAINER_FIELDS, True))
    return _scrubbed(value)
