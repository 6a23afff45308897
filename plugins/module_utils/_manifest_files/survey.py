"""Sorts what lies under a path into plain files, kustomizations and charts, without reading any manifest."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from .._errors import PodspecError
from .._wording import nearest
from .kustomization import Kustomization, kustomization_file, read_kustomization

NO_MANIFEST = "no manifest"
_SUFFIXES = (".yaml", ".yml", ".json")


class SkippedFile(NamedTuple):
    """A file or a folder that is left out, in whole or in part."""

    path: str
    reason: str


class Survey(NamedTuple):
    """What a file or a folder holds."""

    # No kustomization uses these files, and none lies in the folder of a kustomization or a chart.
    plain_files: list[str]
    # No other kustomization includes these.
    kustomizations: list[Kustomization]
    chart_folders: list[str]
    skipped_files: list[SkippedFile]
    # Each fault starts with its file.
    faults: list[str]


def survey(path: str, label: str) -> Survey:
    """Return what a path holds. `label` names the option that gave it.

    A file that is named by itself counts whatever its name ends in. A folder with a kustomization means only that one.
    """
    if not os.path.exists(path):
        raise PodspecError(f"{label}: there is no file or folder {path}; {_fix_for_missing(path)}")
    found = Survey([], [], [], [], [])
    own_file = kustomization_file(path)
    if not os.path.isdir(path):
        return (
            found._replace(kustomizations=[read_kustomization(path)])
            if own_file
            else found._replace(plain_files=[path])
        )
    files = list(_files_under(path, found))
    kustomizations = _read_kustomizations([file for file in files if kustomization_file(file)], found)
    used_paths = {used for kustomization in kustomizations for used in kustomization.used_paths}
    for kustomization in kustomizations:
        if kustomization.file == own_file:
            found.kustomizations.append(kustomization)
        elif os.path.realpath(kustomization.folder) in used_paths:
            continue
        elif kustomization.is_component:
            found.skipped_files.append(SkippedFile(kustomization.file, "a Component that nothing includes"))
        elif own_file:
            found.skipped_files.append(SkippedFile(kustomization.file, f"{own_file} does not include it"))
        else:
            found.kustomizations.append(kustomization)
    _sort_files(files, used_paths, found)
    if own_file and found.kustomizations:
        found.skipped_files.extend(
            SkippedFile(chart, f"{own_file} does not include it") for chart in found.chart_folders
        )
        found.chart_folders.clear()
    return found


def _read_kustomizations(files: list[str], found: Survey) -> list[Kustomization]:
    kustomizations = []
    for file in files:
        try:
            kustomizations.append(read_kustomization(file))
        except PodspecError as error:
            found.faults.append(str(error))
    return kustomizations


def _sort_files(files: list[str], used_paths: set[str], found: Survey) -> None:
    """Note each file that no kustomization uses as plain or as skipped."""
    kustomized_folders = {os.path.dirname(file) for file in files if kustomization_file(file)}
    for file in files:
        if kustomization_file(file) or os.path.realpath(file) in used_paths:
            continue
        if not file.lower().endswith(_SUFFIXES):
            found.skipped_files.append(SkippedFile(file, NO_MANIFEST))
        elif kustomized_folders.isdisjoint(_folders_above(file)):
            found.plain_files.append(file)
        else:
            found.skipped_files.append(SkippedFile(file, "no kustomization names it"))


def _folders_above(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        yield parent
        path = parent


def _fix_for_missing(path: str) -> str:
    parent, name = os.path.split(os.path.normpath(path))
    parent = parent or "."
    guess = nearest(name, os.listdir(parent)) if os.path.isdir(parent) else None
    return f"did you mean {guess}?" if guess else "check the path"


def _files_under(folder: str, found: Survey) -> Iterator[str]:
    """Yield the files under a folder in order of name, and note in `found` the charts and what is hidden or unreadable.

    Links are followed, but to no place twice.
    """
    visited = set()
    unvisited = [folder]
    while unvisited:
        path = unvisited.pop()
        real_path = os.path.realpath(path)
        if path != folder and os.path.basename(path).startswith("."):
            found.skipped_files.append(SkippedFile(path, "hidden"))
        elif real_path not in visited:
            visited.add(real_path)
            if not os.path.isdir(path):
                yield path
            elif _is_chart(path):
                found.chart_folders.append(path)
            else:
                unvisited += _entries_in_reverse(path, found)


def _is_chart(folder: str) -> bool:
    """Return whether Helm would render anything from the folder. A Chart.yaml beside plain manifests is not enough."""
    chart_file = os.path.join(folder, "Chart.yaml")
    if not os.path.isfile(chart_file):
        return False
    if any(os.path.exists(os.path.join(folder, name)) for name in ("templates", "charts", "requirements.yaml")):
        return True
    with open(chart_file, "rb") as file:
        return any(line.startswith(b"dependencies:") for line in file)


def _entries_in_reverse(folder: str, found: Survey) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder), reverse=True)]
    except OSError as error:
        found.faults.append(f"{folder}: it cannot be read ({error.strerror})")
        return []
