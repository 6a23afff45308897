"""Builds the manifests that run a second scheduler inside the cluster."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any

from .._errors import PodspecError
from .render import as_json
from .values import integer_in, is_unset
from .versions import kubernetes_version

_RBAC = "rbac.authorization.k8s.io"
_CONFIG_DIRECTORY, _CONFIG_FILE = "/etc/kube-scheduler", "config.json"
# Kubernetes keeps these built-in roles in step with the rights that its own version of the scheduler needs.
_CLUSTER_ROLES = ("kube-scheduler", "volume-scheduler")


def scheduler_manifests(
    config: Mapping[str, Any], version: str, namespace: str, image: str | None = None, replicas: Any = 1
) -> list[dict[str, Any]]:
    """Return the objects of a second scheduler with this configuration, in the order in which to apply them."""
    if any("keyData" in extender.get("tlsConfig", ()) for extender in config.get("extenders", ())):
        raise PodspecError(
            "scheduler_extenders: tlsConfig.keyData would put a private key in a ConfigMap; use keyFile, "
            "and mount a Secret there with scheduler_settings"
        )
    name = config["profiles"][0]["schedulerName"]
    content = as_json({**config, "leaderElection": {"resourceName": name, "resourceNamespace": namespace}})
    selector = {"app.kubernetes.io/name": "kube-scheduler", "app.kubernetes.io/instance": name}
    labels = {**selector, "app.kubernetes.io/managed-by": "podspec.core"}

    def manifest(api_version: str, kind: str, **fields: Any) -> dict[str, Any]:
        metadata = {"name": name, "namespace": namespace, "labels": labels}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}

    def binding(role_kind: str, role: str, **fields: Any) -> dict[str, Any]:
        subjects = [{"kind": "ServiceAccount", "name": name, "namespace": namespace}]
        reference = {"apiGroup": _RBAC, "kind": role_kind, "name": role}
        return manifest(f"{_RBAC}/v1", f"{role_kind}Binding", roleRef=reference, subjects=subjects, **fields)

    lease_rule = {
        "apiGroups": ["coordination.k8s.io"],
        "resources": ["leases"],
        "resourceNames": [name],
        "verbs": ["get", "update"],
    }
    cluster_bindings = [
        binding("ClusterRole", f"system:{role}", metadata={"name": f"{namespace}:{name}:{role}", "labels": labels})
        for role in _CLUSTER_ROLES
    ]
    # A scheduler reads its configuration only when it starts. With the checksum, a change replaces the pods.
    checksum = {"podspec.core/config-checksum": hashlib.sha256(content.encode()).hexdigest()}
    default_image = f"registry.k8s.io/kube-scheduler:{kubernetes_version(version)}"
    deployment_spec = {
        "replicas": integer_in(0, 2**31 - 1)(replicas, "scheduler_replicas"),
        "selector": {"matchLabels": selector},
        "template": {
            "metadata": {"labels": labels, "annotations": checksum},
            "spec": _pod_spec(name, default_image if is_unset(image) else str(image)),
        },
    }
    return [
        manifest("v1", "ServiceAccount"),
        # The Lease is listed here so that it is removed together with the scheduler.
        manifest("coordination.k8s.io/v1", "Lease"),
        manifest(f"{_RBAC}/v1", "Role", rules=[lease_rule]),
        binding("Role", name),
        *cluster_bindings,
        manifest("v1", "ConfigMap", data={_CONFIG_FILE: content}),
        manifest("apps/v1", "Deployment", spec=deployment_spec),
    ]


def _pod_spec(name: str, image: str) -> dict[str, Any]:
    health = {"httpGet": {"path": "/healthz", "port": 10259, "scheme": "HTTPS"}}
    container = {
        "name": "kube-scheduler",
        "image": image,
        # The authentication lookup is only for client certificates. It would need a RoleBinding in kube-system,
        # which some clusters forbid.
        "command": ["kube-scheduler", f"--config={_CONFIG_DIRECTORY}/{_CONFIG_FILE}", "--authentication-skip-lookup"],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
        "livenessProbe": {**health, "initialDelaySeconds": 15},
        "readinessProbe": health,
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
        },
        "volumeMounts": [{"name": "config", "mountPath": _CONFIG_DIRECTORY, "readOnly": True}],
    }
    return {
        "serviceAccountName": name,
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "securityContext": {"runAsNonRoot": True, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container],
        "volumes": [{"name": "config", "configMap": {"name": name}}],
    }
