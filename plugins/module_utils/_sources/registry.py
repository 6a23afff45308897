"""Finds out where an object keeps its pods."""

from __future__ import annotations

from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .context import Context
from .source import PodSource
from .template import PodTemplate


def source_of(manifest: Manifest, context: Context, is_bundled: bool = False) -> PodSource:
    """It depends on the object and its kind alone, so that every role reads one undo record in the same way.

    `is_bundled` says that it only came along with other workloads, as in a chart. Then shared settings that it has no
    place for are worth a warning, and no error.
    """
    if is_workload(manifest):
        return PodTemplate()
    if not is_custom(manifest):
        return PodSource()
    from .operators.lookup import custom_source  # Most runs meet no custom resource, and need not compile all that.

    return custom_source(manifest, context, is_bundled)


def is_custom(manifest: Manifest) -> bool:
    """Kubernetes' own groups have no dot, or end in k8s.io. Of OpenShift's, charts often hold a Route."""
    group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
    is_built_in = "." not in group or group.endswith(".k8s.io") or group == "route.openshift.io"
    return "kind" in manifest and not is_built_in and not is_workload(manifest)
