"""Finds out where an object keeps its pods."""

from __future__ import annotations

from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .context import Context
from .source import PodSource
from .template import PodTemplate

# These groups under k8s.io, and their subgroups, hold no pods. They are Kubernetes' own, or add-ons that charts often
# use. They are listed by name because other groups there do hold pods, such as Spark's sparkoperator.k8s.io.
_KUBERNETES_GROUPS = (
    "admissionregistration apiextensions apiregistration apiserver audit authentication authorization autoscaling "
    "certificates config coordination discovery events kubeadm metrics networking node resource scheduling storage "
    "storagemigration"
)
_GROUPS_WITHOUT_PODS = (*(f".{name}.k8s.io" for name in _KUBERNETES_GROUPS.split()), ".route.openshift.io")
# A deployer's resources only name the manifests that hold pods, which needs no schema to tell.
_GROUPS_OF_FLUX = ".fluxcd.io"
_KINDS_OF_ARGO_CD = ("Application", "ApplicationSet", "AppProject")


def source_of(manifest: Manifest, context: Context, is_bundled: bool = False) -> PodSource:
    """Return the pod source that reads and writes this object's pod settings.

    The source does not depend on the role or on the settings, so every role reads an undo record in the same way.

    `is_bundled` says that the object only came along with other workloads, as in a chart. A shared setting that the
    object has no place for then draws a warning instead of an error.
    """
    if is_workload(manifest):
        return PodTemplate()
    if not is_custom(manifest) or _is_of_deployer(manifest):
        return PodSource()
    # Most runs meet no custom resource, so they are spared loading that code.
    from .custom_source import custom_source

    return custom_source(manifest, context, is_bundled)


def is_custom(manifest: Manifest) -> bool:
    """Tell whether the manifest is a custom resource, which may hold pods in a way of its own."""
    group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
    # KEDA's ScaledObject only scales another object's pods, whereas its ScaledJob holds pods of its own.
    is_autoscaler = (group, manifest.get("kind")) == ("keda.sh", "ScaledObject")
    return "kind" in manifest and is_custom_group(group) and not is_workload(manifest) and not is_autoscaler


def is_custom_group(group: str) -> bool:
    """Tell whether an API group may hold an operator's kinds. The group of a CRD always has a dot."""
    return "." in group and not f".{group}".endswith(_GROUPS_WITHOUT_PODS)


def _is_of_deployer(manifest: Manifest) -> bool:
    group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
    return group.endswith(_GROUPS_OF_FLUX) or (group == "argoproj.io" and manifest["kind"] in _KINDS_OF_ARGO_CD)
