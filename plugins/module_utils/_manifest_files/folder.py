"""Reads the manifests under a path: those in plain files, and those that its kustomizations render."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .._errors import PodspecError, Warn
from .file import LocatedManifest, read_manifest_file, read_rendered
from .kustomization import Kustomization
from .kustomize import BuildError, build
from .survey import NO_MANIFEST, SkippedFile, survey


class Unrendered(NamedTuple):
    """A folder whose manifests only another program can make."""

    # This is `Chart` or `Kustomization`.
    kind: str
    folder: str
    # The reason completes the words "It was not judged, since", and ends with the fix.
    reason: str

    @property
    def name(self) -> str:
        """The name of the folder, by which `accept` selects it."""
        return os.path.basename(os.path.abspath(self.folder))


class PathContent(NamedTuple):
    """What a file or a folder holds."""

    manifests: list[LocatedManifest]
    skipped_files: list[SkippedFile]
    unrendered: list[Unrendered]
    # Each fault starts with its file, and with its line if it has one.
    faults: list[str]


def read_path(path: str, label: str, warn: Warn) -> PathContent:
    """Return what a file or a folder holds. `label` names the option that gave the path."""
    path = os.path.expanduser(path)
    found = survey(path, label)
    why_not_a_chart = "it is a Helm chart; check what `helm template` prints, or deploy it with the helm role"
    charts = [Unrendered("Chart", folder, why_not_a_chart) for folder in found.chart_folders]
    content = PathContent([], found.skipped_files, charts, found.faults)
    for file in found.plain_files:
        file_content = read_manifest_file(file, must_parse=file == path, warn=warn)
        content.manifests.extend(file_content.manifests)
        content.faults.extend(file_content.faults)
        if not file_content.has_only_manifests:
            content.skipped_files.append(SkippedFile(file, NO_MANIFEST))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for kustomization, rendered in zip(found.kustomizations, pool.map(_rendered, found.kustomizations)):
            _add_rendered(kustomization, rendered, content, warn)
    return content


def _rendered(kustomization: Kustomization) -> str | BuildError:
    try:
        return build(kustomization.folder)
    except BuildError as error:
        return error
    except PodspecError as error:
        raise PodspecError(f"{kustomization.file}: {error}") from None


def _add_rendered(kustomization: Kustomization, rendered: str | BuildError, content: PathContent, warn: Warn) -> None:
    if isinstance(rendered, str):
        file_content = read_rendered(rendered, kustomization.file, warn)
        content.manifests.extend(file_content.manifests)
        content.faults.extend(file_content.faults)
    elif rendered.needs:
        reason = f"kustomize needs {rendered.needs} to build it; build it yourself, and check what that prints"
        content.unrendered.append(Unrendered("Kustomization", kustomization.folder, reason))
    else:
        content.faults.append(f"{kustomization.file}: kustomize cannot build it: {rendered}")
