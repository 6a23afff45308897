"""Recognises a kustomization, and tells which files and folders it uses."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._errors import PodspecError, no_warning
from .._text import read_file
from .._yaml import parse_documents

FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_GROUP = "kustomize.config.k8s.io/"
_FIELDS_WITH_PATHS = (
    *("resources", "bases", "components", "crds", "configurations", "openapi", "helmCharts"),
    *("generators", "configMapGenerator", "secretGenerator", "transformers", "validators"),
    *("patches", "patchesJson6902", "patchesStrategicMerge", "replacements"),
)
# In an entry of those fields, these keys hold paths.
_KEYS_WITH_PATHS = ("path", "files", "envs", "valuesFile")


class Kustomization(NamedTuple):
    """A kustomization file, with the real paths of all that it names."""

    file: str
    is_component: bool
    used_paths: set[str]

    @property
    def folder(self) -> str:
        """The folder that kustomize is given."""
        return os.path.dirname(self.file) or "."


def kustomization_file(path: str) -> str | None:
    """Return the kustomization file that the path is, or that it holds as a folder. Return None if there is none."""
    if os.path.basename(path) in FILE_NAMES and os.path.isfile(path):
        return path
    return next(filter(os.path.isfile, (os.path.join(path, name) for name in FILE_NAMES)), None)


def read_kustomization(file: str) -> Kustomization:
    """Return what a kustomization file names. Whether it is valid is left to kustomize."""
    try:
        documents = parse_documents(read_file(file), max_size=float("inf"), warn=no_warning)
    except PodspecError as error:
        raise PodspecError(f"{file}: {error}") from None
    fields = documents[0] if documents and isinstance(documents[0], dict) else {}
    names = [name for field in _FIELDS_WITH_PATHS for name in _paths_in(fields.get(field))]
    used_paths = {os.path.realpath(os.path.join(os.path.dirname(file), name)) for name in names}
    return Kustomization(file, fields.get("kind") == "Component", used_paths)


def is_for_kustomize(document: Any) -> bool:
    """Return whether a document configures kustomize, and so is no manifest."""
    api_version = str(document.get("apiVersion")) if isinstance(document, dict) else ""
    return api_version == "builtin" or api_version.startswith(_GROUP)


def _paths_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _paths_in(item)
    elif isinstance(value, dict):
        yield from _paths_in([value.get(key) for key in _KEYS_WITH_PATHS])
    elif isinstance(value, str) and value.isprintable():
        # A generator's file may be given as KEY=PATH.
        yield from {value, value.rpartition("=")[2]}
