"""Finds an object's deployer."""

from __future__ import annotations

from .._cluster.ownership import has_controller
from .._cluster.reader import ClusterReader
from .._objects.reference import Manifest
from .argo_cd import argo_cd
from .deployer import Deployer
from .flux import flux_helm_release, flux_kustomization
from .helm import helm_release
from .others import marked_deployer, plain_apply

# A deployer comes before those whose marks it leaves too.
_FINDERS = (flux_helm_release, flux_kustomization, argo_cd, marked_deployer, helm_release, plain_apply)


def deployer_of(live: Manifest, reader: ClusterReader) -> Deployer | None:
    """Return the object's deployer, or None. An object with a controller has none, whatever marks it has inherited."""
    if has_controller(live):
        return None
    return next(filter(None, (find(live, reader) for find in _FINDERS)), None)
