"""The kinds that deploy manifests from somewhere else, whose pods a check of the object itself never sees."""

from __future__ import annotations

from ..._objects.reference import ObjectRef

_FROM_A_CHART = "its pods come from a chart; check the output of `helm template` with its values"
_FROM_A_SOURCE = "its pods come from the source that it names; check those manifests themselves"
_REASONS = {
    ("helm.toolkit.fluxcd.io", "HelmRelease"): _FROM_A_CHART,
    ("helm.cattle.io", "HelmChart"): _FROM_A_CHART,
    ("helm.crossplane.io", "Release"): _FROM_A_CHART,
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): _FROM_A_SOURCE,
    ("argoproj.io", "Application"): _FROM_A_SOURCE,
    ("argoproj.io", "ApplicationSet"): _FROM_A_SOURCE,
    ("fleet.cattle.io", "GitRepo"): _FROM_A_SOURCE,
    ("kappctrl.k14s.io", "App"): _FROM_A_SOURCE,
}


def why_its_pods_are_unseen(ref: ObjectRef) -> str:
    """Return why an object that deploys others is not judged, with the fix. It is empty for any other object."""
    return _REASONS.get((ref.group, ref.kind), "")
