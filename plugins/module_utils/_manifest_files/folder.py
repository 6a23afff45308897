"""Reads the manifests under a path, which is a file or a folder of any depth."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from .._errors import PodspecError, Warn
from .._wording import nearest
from .file import LocatedManifest, read_manifest_file

_SUFFIXES = (".yaml", ".yml", ".json")
_NO_MANIFEST = "no manifest"


class SkippedFile(NamedTuple):
    """A file or a folder that is left out, in whole or in part."""

    path: str
    reason: str


class PathContent(NamedTuple):
    """What a file or a folder holds."""

    manifests: list[LocatedManifest]
    skipped_files: list[SkippedFile]
    # Each fault starts with its file, and with its line if it has one.
    faults: list[str]


def read_path(path: str, label: str, warn: Warn) -> PathContent:
    """Return what a file or a folder holds. `label` names the option that gave the path.

    A file that is named by itself is read whatever its name ends in.
    """
    path = os.path.expanduser(path)
    if not os.path.exists(path):
        raise PodspecError(f"{label}: there is no file or folder {path}; {_fix_for_missing(path)}")
    content = PathContent([], [], [])
    is_folder = os.path.isdir(path)
    patch_files: set[str] = set()
    for file in _files_under(path, content) if is_folder else [path]:
        if is_folder and not file.lower().endswith(_SUFFIXES):
            content.skipped_files.append(SkippedFile(file, _NO_MANIFEST))
            continue
        file_content = read_manifest_file(file, must_parse=not is_folder, warn=warn)
        content.manifests.extend(file_content.manifests)
        content.faults.extend(file_content.faults)
        patch_files.update(file_content.patch_files)
        if not file_content.has_only_manifests:
            content.skipped_files.append(SkippedFile(file, _NO_MANIFEST))
    return _without_patches(content, patch_files)


def _fix_for_missing(path: str) -> str:
    parent, name = os.path.split(os.path.normpath(path))
    parent = parent or "."
    guess = nearest(name, os.listdir(parent)) if os.path.isdir(parent) else None
    return f"did you mean {guess}?" if guess else "check the path"


def _files_under(folder: str, content: PathContent) -> Iterator[str]:
    """Yield the files under a folder in order of name, and note in `content` what is hidden or cannot be listed.

    Links are followed, but to no place twice.
    """
    visited = {os.path.realpath(folder)}
    unvisited = _entries_in_reverse(folder, content)
    while unvisited:
        path = unvisited.pop()
        real_path = os.path.realpath(path)
        if os.path.basename(path).startswith("."):
            content.skipped_files.append(SkippedFile(path, "hidden"))
        elif real_path not in visited:
            visited.add(real_path)
            if os.path.isdir(path):
                unvisited += _entries_in_reverse(path, content)
            else:
                yield path


def _entries_in_reverse(folder: str, content: PathContent) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder), reverse=True)]
    except OSError as error:
        content.faults.append(f"{folder}: it cannot be read ({error.strerror})")
        return []


def _without_patches(content: PathContent, patch_files: set[str]) -> PathContent:
    """Skip the files that a kustomization uses as patches, since their manifests are not whole."""
    manifests = []
    skipped_patches = {}
    for located in content.manifests:
        file = located.location.file
        if os.path.normpath(file) in patch_files:
            skipped_patches[file] = SkippedFile(file, "a patch of a kustomization")
        else:
            manifests.append(located)
    return PathContent(manifests, [*content.skipped_files, *skipped_patches.values()], content.faults)
