"""A kind as a cluster serves it, and the kinds that every cluster serves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote


class ServedKind(NamedTuple):
    """A kind in one API version, with the names that kubectl takes for it."""

    api_version: str
    kind: str
    plural: str
    other_names: Sequence[str] = ()
    is_namespaced: bool = True
    has_status_subresource: bool = True

    @property
    def group(self) -> str:
        """The API group, which is empty for the core group."""
        return self.api_version.rpartition("/")[0]

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        """Return the URL path of one object of this kind, or of their list."""
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace and self.is_namespaced else ""
        collection = f"{api_root(self.api_version)}{scope}/{self.plural}"
        return f"{collection}/{quote(name, safe='')}" if name else collection

    def is_called(self, text: str) -> bool:
        """Return whether kubectl would take the text for this kind, as in `kafkas` or `Kafka.kafka.strimzi.io`."""
        name, _dot, qualifier = text.lower().partition(".")
        if name.replace("_", "").replace("-", "") not in (self.kind.lower(), self.plural, *self.other_names):
            return False
        version = self.api_version.rpartition("/")[2]
        whole_qualifiers = (f"{self.group}.", f"{version}.{self.group}.")
        return not qualifier or any(whole.startswith(f"{qualifier.rstrip('.')}.") for whole in whole_qualifiers)

    def __str__(self) -> str:
        return f"{self.kind}.{self.group}".rstrip(".")


def api_root(api_version: str) -> str:
    """Return the URL path under which an API version is served."""
    prefix = "apis" if "/" in api_version else "api"
    return f"/{prefix}/{quote(api_version)}"


_CLUSTER_SCOPED = {"is_namespaced": False, "has_status_subresource": False}
# Knowing these saves a request for each API group. A test compares the table with a real API server.
BUILT_IN_KINDS = {
    served.kind: served
    for served in (
        ServedKind("v1", "ConfigMap", "configmaps", ("cm",), has_status_subresource=False),
        ServedKind("v1", "Event", "events", ("ev",), has_status_subresource=False),
        ServedKind("v1", "LimitRange", "limitranges", ("limits",), has_status_subresource=False),
        ServedKind("v1", "Namespace", "namespaces", ("ns",), is_namespaced=False),
        ServedKind("v1", "Node", "nodes", ("no",), is_namespaced=False),
        ServedKind("v1", "PersistentVolume", "persistentvolumes", ("pv",), is_namespaced=False),
        ServedKind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", ("pvc",)),
        ServedKind("v1", "Pod", "pods", ("po",)),
        ServedKind("v1", "ReplicationController", "replicationcontrollers", ("rc",)),
        ServedKind("v1", "ResourceQuota", "resourcequotas", ("quota",)),
        ServedKind("v1", "Secret", "secrets", has_status_subresource=False),
        ServedKind("v1", "Service", "services", ("svc",)),
        ServedKind("v1", "ServiceAccount", "serviceaccounts", ("sa",), has_status_subresource=False),
        ServedKind("apps/v1", "ControllerRevision", "controllerrevisions", has_status_subresource=False),
        ServedKind("apps/v1", "DaemonSet", "daemonsets", ("ds",)),
        ServedKind("apps/v1", "Deployment", "deployments", ("deploy",)),
        ServedKind("apps/v1", "ReplicaSet", "replicasets", ("rs",)),
        ServedKind("apps/v1", "StatefulSet", "statefulsets", ("sts",)),
        ServedKind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", ("hpa",)),
        ServedKind("batch/v1", "CronJob", "cronjobs", ("cj",)),
        ServedKind("batch/v1", "Job", "jobs"),
        ServedKind("node.k8s.io/v1", "RuntimeClass", "runtimeclasses", (), **_CLUSTER_SCOPED),
        ServedKind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", ("pdb",)),
        ServedKind("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", ("pc",), **_CLUSTER_SCOPED),
        ServedKind("storage.k8s.io/v1", "CSIDriver", "csidrivers", (), **_CLUSTER_SCOPED),
        ServedKind("storage.k8s.io/v1", "CSINode", "csinodes", (), **_CLUSTER_SCOPED),
        ServedKind("storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", has_status_subresource=False),
        ServedKind("storage.k8s.io/v1", "StorageClass", "storageclasses", ("sc",), **_CLUSTER_SCOPED),
    )
}
# The kinds that hold a pod template. Only OpenShift serves DeploymentConfig.
WORKLOAD_KINDS = {
    **{name: BUILT_IN_KINDS[name] for name in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job")},
    "CronJob": BUILT_IN_KINDS["CronJob"],
    "DeploymentConfig": ServedKind("apps.openshift.io/v1", "DeploymentConfig", "deploymentconfigs", ("dc",)),
    **{name: BUILT_IN_KINDS[name] for name in ("ReplicationController", "Pod")},
}


def guessed_kind(api_version: str, kind: str) -> ServedKind:
    """Describe a kind that no API server can be asked about. The plural of a custom kind is a guess."""
    known = WORKLOAD_KINDS.get(kind) or BUILT_IN_KINDS.get(kind)
    if known and api_version.rpartition("/")[0] in (known.group, "", "extensions"):
        return known
    name = kind.lower()
    return ServedKind(api_version, kind, f"{name}s", (f"{name}es", f"{name.removesuffix('y')}ies"))
