"""Keeps users' text from Flux, which replaces `${name}` in all that a Kustomization with `postBuild` builds."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from .._cluster.errors import tolerating
from .._cluster.reader import ClusterReader
from .._deployers.markers import annotation, label
from .._errors import PodspecError, no_warning
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._manifest_files.file import read_manifest_file
from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest, ObjectRef
from .generated import folders_up_to_checkout

_GROUP = "kustomize.toolkit.fluxcd.io"
_KIND = f"Kustomization.{_GROUP}"
# Flux also turns `$$` into `$`. It leaves `$name` and `$(name)` alone.
_SUBSTITUTED = re.compile(r"\$+(?=\{)|\${2,}")


class Substitution:
    """Tells whether Flux substitutes variables in the objects of a path. Most settings never make it look."""

    def __init__(self, reader: ClusterReader, path: str, choice: bool | None, option_name: str) -> None:
        """`choice` is the value of the option that settles the question, which has the name `option_name`."""
        self._reader, self._path = reader, path
        self._choice, self._option_name = choice, option_name

    def escaped(self, settings: Settings, manifest: Manifest, file: str) -> Settings:
        """Return the settings as they must be written for the object, whose manifest names its namespace."""
        parts = {part: _escaped_layers(layers) for part, layers in settings.parts.items()}
        escaped = settings._replace(layers=_escaped_layers(settings.layers), parts=parts)
        return escaped if escaped != settings and self._applies_to(manifest, file) else settings

    def _applies_to(self, manifest: Manifest, file: str) -> bool:
        if "disabled" in (label(manifest, f"{_GROUP}/substitute"), annotation(manifest, f"{_GROUP}/substitute")):
            return False
        if self._choice is not None:
            return self._choice
        live = self._read(manifest["kind"], ObjectRef.of(manifest), manifest["apiVersion"]) or {}
        named = ObjectRef(_GROUP, "Kustomization", label(live, f"{_GROUP}/namespace"), label(live, f"{_GROUP}/name"))
        if named.name and (deployer := self._read(_KIND, named)):
            return _substitutes(deployer)
        answers = {_substitutes(found) for found in self._kustomizations if _builds(found, file)}
        if len(answers) > 1 or (named.name and not answers):
            raise PodspecError(
                f"{display_name(manifest)}: the settings hold `${{` or `$$`, and nothing tells whether Flux would "
                f"replace that; set `{self._option_name}: true` if its Kustomization has postBuild, and else false"
            )
        return any(answers)

    def _read(self, kind: str, ref: ObjectRef, api_version: str | None = None) -> Manifest | None:
        with tolerating(403, 404):
            return self._reader.get(kind, ref.namespace, ref.name, api_version)
        return None

    @cached_property
    def _kustomizations(self) -> list[Manifest]:
        """The Flux Kustomizations in the cluster and in the checkout."""
        top = list(folders_up_to_checkout(self._path))[-1]
        in_checkout = _kustomizations_under(top if (top / ".git").exists() else Path(self._path))
        return [*(self._reader.list_objects(_KIND) or ()), *in_checkout]


def _kustomizations_under(top: Path) -> Iterator[Manifest]:
    for file in top.rglob("*.y*ml"):
        if os.access(file, os.R_OK) and file.is_file() and _GROUP.encode() in file.read_bytes():
            for manifest, _location in read_manifest_file(str(file), must_parse=False, warn=no_warning).manifests:
                if manifest["kind"] == "Kustomization" and manifest["apiVersion"].startswith(_GROUP):
                    yield manifest


def _builds(kustomization: Manifest, file: str) -> bool:
    """Return whether the Kustomization's path is that of the file's folder, or of a folder above it."""
    path = Path(str(dig(kustomization, "spec", "path") or ".").lstrip("/"))
    folders = list(folders_up_to_checkout(file))
    if (folders[-1] / ".git").exists():
        return folders[-1] / path in folders
    # Without git, any folder above the file may be the top of the repository.
    return any(top / path in folders for top in folders)


def _substitutes(kustomization: Manifest) -> bool:
    return any(dig(kustomization, "spec", "postBuild", key) for key in ("substitute", "substituteFrom"))


def _escaped_layers(layers: list[Layer]) -> list[Layer]:
    return [layer._replace(settings=_escaped(layer.settings)) for layer in layers]


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    is_substituted = isinstance(value, str) and _SUBSTITUTED.search(value)
    return _SUBSTITUTED.sub(lambda match: match[0] * 2, value) if is_substituted else value
