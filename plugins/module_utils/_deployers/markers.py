"""Reads the marks that deployers leave on an object."""

from __future__ import annotations

from typing import Any

from .._objects.kinds import dig
from .._objects.reference import Manifest


def label(manifest: Manifest, key: str) -> str:
    """Return the value of one of the object's labels, or empty text."""
    return str(dig(manifest, "metadata", "labels", key) or "")


def annotation(manifest: Manifest, key: str) -> str:
    """Return the value of one of the object's annotations, or empty text."""
    return str(dig(manifest, "metadata", "annotations", key) or "")


def entries_of_managers(manifest: Manifest, *name_starts: str) -> list[dict[str, Any]]:
    """Return the entries of managedFields whose manager's name starts in one of these ways, but not for a status."""
    entries = manifest["metadata"].get("managedFields") or ()
    return [
        entry for entry in entries if entry.get("manager", "").startswith(name_starts) and not entry.get("subresource")
    ]


def is_made_anew(manifest: Manifest) -> bool:
    """Return whether the manifest asks Argo CD or Flux to delete and create the object where a change is refused."""
    force = "kustomize.toolkit.fluxcd.io/force"
    return (
        bool(annotation(manifest, "argocd.argoproj.io/hook"))
        or "Force=true" in annotation(manifest, "argocd.argoproj.io/sync-options")
        or "enabled" in (annotation(manifest, force).lower(), label(manifest, force).lower())
    )
