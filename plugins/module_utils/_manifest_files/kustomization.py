"""Recognises a kustomization, and tells which files it uses as patches. Nothing is rendered."""

from __future__ import annotations

import os
from typing import Any

from .._errors import Warn
from .._wording import abridged

_FILE_NAMES = ("kustomization.yaml", "kustomization.yml")
_GROUP = "kustomize.config.k8s.io/"


def is_kustomization(document: Any, file: str) -> bool:
    """Return whether a document is meant for kustomize, by the name of its file or by its API group."""
    if not isinstance(document, dict):
        return False
    return os.path.basename(file) in _FILE_NAMES or str(document.get("apiVersion")).startswith(_GROUP)


def warn_of_unapplied_fields(kustomization: dict[str, Any], file: str, warn: Warn) -> None:
    """Warn of the fields by which kustomize would change where the pods run, or how many there are."""
    fields = [field for field in kustomization if field.startswith(("patches", "namespace", "replicas"))]
    if fields:
        warn(f"{file}: its {abridged(fields)} is not applied; to have it count, check what `kustomize build` prints")


def patch_files(kustomization: dict[str, Any], file: str) -> list[str]:
    """Return the normalised paths of the files that the kustomization in this file names as patches."""
    paths = []
    for field in ("patches", "patchesStrategicMerge"):
        entries = kustomization.get(field)
        for entry in entries if isinstance(entries, list) else ():
            name = entry.get("path") if isinstance(entry, dict) else entry
            if isinstance(name, str):
                paths.append(os.path.normpath(os.path.join(os.path.dirname(file), name)))
    return paths
