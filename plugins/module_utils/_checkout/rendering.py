"""Renders a kustomization as it would be with some files changed, and leaves its folder alone."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from .._errors import PodspecError, no_warning
from .._manifest_files.file import read_rendered
from .._manifest_files.kustomize import build
from .._objects.reference import Manifest


def rendered_with(folder: str, files: Mapping[str, bytes], levels_up: int) -> list[Manifest]:
    """Return the objects that a folder renders if it holds these files. Its paths go up by `levels_up` at most."""
    real_folder = Path(os.path.realpath(folder))
    with TemporaryDirectory(prefix="podspec-") as temporary:
        # The copy is made of links, and has the same neighbours as the folder, so that `../base` is found.
        root = os.path.realpath(temporary)
        copy = Path(root, *real_folder.parts[1:])
        copy.mkdir(parents=True, exist_ok=True)
        _link_entries(real_folder, copy, files)
        for real_parent, parent in list(zip(real_folder.parents, copy.parents))[:levels_up]:
            _link_entries(real_parent, parent, os.listdir(parent))
        return rendered_from(copy, files, root)


def rendered_from(folder: Path, files: Mapping[str, bytes], root: str = "") -> list[Manifest]:
    """Write the files into a temporary folder, and return the objects that it renders."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    rendered = read_rendered(build(str(folder), root), "kustomize", no_warning)
    if rendered.faults:
        raise PodspecError(rendered.faults[0])
    return [located.manifest for located in rendered.manifests]


def _link_entries(real_folder: Path, copy: Path, left_out: Collection[str]) -> None:
    # If kustomize needs something from a folder that cannot be listed, it says so.
    with suppress(PermissionError):
        for name in os.listdir(real_folder):
            if name not in left_out:
                (copy / name).symlink_to(real_folder / name)
