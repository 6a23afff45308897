"""Finds out where an object keeps its pods."""

from __future__ import annotations

from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .context import Context
from .source import PodSource
from .template import PodTemplate

# With their subgroups: Kubernetes' own that have a dot, and add-ons that charts often use. Not every group under k8s.io
# is one of these: Spark's operator has sparkoperator.k8s.io.
_KUBERNETES_GROUPS = (
    "admissionregistration apiextensions apiregistration apiserver audit authentication authorization autoscaling "
    "certificates config coordination discovery events kubeadm metrics networking node resource scheduling storage "
    "storagemigration"
)
_GROUPS_WITHOUT_PODS = (*(f".{name}.k8s.io" for name in _KUBERNETES_GROUPS.split()), ".route.openshift.io")


def source_of(manifest: Manifest, context: Context, is_bundled: bool = False) -> PodSource:
    """It depends on the object and its kind alone, so that every role reads one undo record in the same way.

    `is_bundled` says that it only came along with other workloads, as in a chart. Then shared settings that it has no
    place for are worth a warning, and no error.
    """
    if is_workload(manifest):
        return PodTemplate()
    if not is_custom(manifest):
        return PodSource()
    from .custom_source import custom_source  # Most runs meet no custom resource, and need not compile all that.

    return custom_source(manifest, context, is_bundled)


def is_custom(manifest: Manifest) -> bool:
    """Whether it may hold pods in a way of its own."""
    group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
    return "kind" in manifest and is_custom_group(group) and not is_workload(manifest)


def is_custom_group(group: str) -> bool:
    return "." in group and not f".{group}".endswith(_GROUPS_WITHOUT_PODS)
