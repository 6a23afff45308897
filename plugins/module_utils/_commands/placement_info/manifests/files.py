"""The manifests in files and folders, each with the place where it stands."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Union

from ...._errors import PodspecError, Warn
from ...._objects.kinds import KINDS
from ...._objects.manifests import read_manifests
from ...._objects.reference import Manifest
from ...._objects.yaml_types import typed_manifest
from ...._text import read_file
from ...._wording import abridged, nearest
from ...._yaml import line_of, parse_documents
from ..answer import Skipped

Steps = tuple[Union[str, int], ...]

NO_MANIFEST = "no manifest"
_SUFFIXES = (".yaml", ".yml", ".json")
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml")
_KUSTOMIZE = "kustomize.config.k8s.io/"


class Given(NamedTuple):
    manifest: Manifest
    file: str | None = None
    text: str = ""
    steps: Steps = ()  # To the manifest, from the position of its document on.

    def place(self, steps: Steps = ()) -> str:
        """Leads in an error."""
        line = self.file and line_of(self.text, (*self.steps, *steps))
        return f"{self.file}, line {line}" if line else self.file or "definition"


class Folder(NamedTuple):
    """What one path holds."""

    given: list[Given]
    skipped: list[Skipped]
    faults: list[str]


def read_path(path: str, label: str, warn: Warn) -> Folder:
    """A file that is named by itself is read whatever its name ends in."""
    path = os.path.expanduser(path)
    if not os.path.exists(path):
        raise PodspecError(f"{label}: there is no file or folder {path}{_guess(path)}")
    folder, is_folder = Folder([], [], []), os.path.isdir(path)
    patches: set[str] = set()
    for file in _files(path, set(), folder) if is_folder else [path]:
        if is_folder and not file.lower().endswith(_SUFFIXES):
            folder.skipped.append(Skipped(NO_MANIFEST, file=file))
            continue
        try:
            patches.update(_read_file(file, folder, warn))
        except PodspecError as error:
            folder.faults.append(f"{file}: {error}")
    patched = [each.file for each in folder.given if os.path.normpath(each.file or "") in patches]
    folder.skipped.extend(Skipped("a patch of a kustomization", file=file) for file in dict.fromkeys(patched))
    return folder._replace(given=[each for each in folder.given if each.file not in patched])


def _guess(path: str) -> str:
    parent, name = os.path.split(os.path.normpath(path))
    guess = nearest(name, os.listdir(parent or ".")) if os.path.isdir(parent or ".") else None
    return f"; did you mean {guess}?" if guess else "; check the path"


def _files(directory: str, seen: set[str], folder: Folder) -> Iterator[str]:
    """Links are followed, but to no place twice."""
    try:
        names = sorted(os.listdir(directory))
    except OSError as error:
        folder.faults.append(f"{directory}: it cannot be read ({error.strerror})")
        return
    seen.add(os.path.realpath(directory))
    for path in (os.path.join(directory, name) for name in names):
        if os.path.basename(path).startswith("."):
            folder.skipped.append(Skipped("hidden", file=path))
        elif os.path.realpath(path) in seen:
            continue
        elif os.path.isdir(path):
            yield from _files(path, seen, folder)
        else:
            seen.add(os.path.realpath(path))
            yield path


def _read_file(file: str, folder: Folder, warn: Warn) -> list[str]:
    """Adds to the folder. Gives the files that this one names as patches."""
    text = read_file(file)
    try:
        documents = parse_documents(text, float("inf"), lambda problem: warn(f"{file}: {problem}"))
    except PodspecError:
        if _is_meant_as_manifest(text):
            raise
        documents = []
    found = [each for at, document in enumerate(documents) for each in _flattened(document, (at,))]
    patches, has_other = [], not found
    for value, steps in found:
        given = Given(value, file, text, steps)
        if _is_kustomization(value, file):
            patches += _patches(value, file, warn)
            has_other = True
        elif _is_manifest(value):
            try:
                folder.given.append(given._replace(manifest=_checked(value)))
            except PodspecError as error:
                folder.faults.append(f"{given.place()}: {error}")
        else:
            has_other = True
    if has_other:
        folder.skipped.append(Skipped(NO_MANIFEST, file=file))
    return patches


def _is_meant_as_manifest(text: str) -> bool:
    return all(re.search(rf"""\b{key}["']?\s*:""", text) for key in ("apiVersion", "kind")) or bool(
        re.search(rf"""\bkind["']?\s*:\s*["']?({"|".join(KINDS)})\b""", text) and "metadata" in text
    )


def _flattened(value: Any, steps: Steps) -> Iterator[tuple[Any, Steps]]:
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        # The items of a list that the API server gave do not name their kind.
        kind = str(value["kind"]).removesuffix("List")
        implied = {"apiVersion": value.get("apiVersion"), "kind": kind} if kind else {}
        for item, inner in _flattened(value["items"] or [], (*steps, "items")):
            yield {**implied, **item} if isinstance(item, dict) else item, inner
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from _flattened(item, (*steps, at))
    elif value is not None:
        yield value, steps


def _is_manifest(value: Any) -> bool:
    """A chart's values may have a `kind`, and its Chart.yaml has an `apiVersion`."""
    keys = value.keys() if isinstance(value, dict) else set()
    return len(keys & {"apiVersion", "kind"}) + bool(keys & {"metadata", "spec"}) > 1 or keys >= {"metadata", "spec"}


def _checked(value: Manifest) -> Manifest:
    for key in ("apiVersion", "kind"):
        if not value.get(key) or not isinstance(value[key], str):
            raise PodspecError(f"the manifest has no {key}; add it")
    return typed_manifest(read_manifests(value, "the manifest")[0])


def _is_kustomization(value: Any, file: str) -> bool:
    return isinstance(value, dict) and (
        os.path.basename(file) in _KUSTOMIZATIONS or str(value.get("apiVersion")).startswith(_KUSTOMIZE)
    )


def _patches(kustomization: dict[str, Any], file: str, warn: Warn) -> list[str]:
    changing: Sequence[str] = [key for key in kustomization if key.startswith(("patches", "namespace", "replicas"))]
    if changing:
        warn(f"{file}: its {abridged(changing)} is not applied; to have it count, check what `kustomize build` prints")
    names = []
    with suppress(TypeError):
        for entry in (*(kustomization.get("patches") or ()), *(kustomization.get("patchesStrategicMerge") or ())):
            names.append(entry.get("path") if isinstance(entry, dict) else entry)
    return [os.path.normpath(os.path.join(os.path.dirname(file), name)) for name in names if isinstance(name, str)]
