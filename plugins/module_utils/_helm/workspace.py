"""A private directory for one run: the settings, the programs that Helm runs, and what those report."""

from __future__ import annotations

import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from .._errors import PodspecError
from .._transport import pack, unpack
from .records import Comparison, HelmProgram, Outcome, Rendered, Request

Record = TypeVar("Record")

PLUGIN = "podspec-core-renderer"

_PREFIX = "podspec-helm-"
_RENDER = "#!/bin/sh\nexec {python} render\n"
# kubernetes.core runs Helm a dozen times, mostly to read. Runs that render nothing do not wait for Python.
_HELM = """#!/bin/sh
for word; do
  case $word in
    -*) ;;
    dependency | get | list | repo | show | uninstall | version) exec {helm} "$@" ;;
    *) break ;;
  esac
done
exec {python} helm "$@"
"""
_PLUGIN_MANIFEST = {
    "apiVersion": "v1",
    "type": "postrenderer/v1",
    "name": PLUGIN,
    "version": "1.0.0",
    "runtime": "subprocess",
    "runtimeConfig": {"platformCommand": [{"command": "${HELM_PLUGIN_DIR}/../../render"}]},
}


class Workspace:
    """The directory through which the controller and the programs that Helm runs pass records to each other."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    @classmethod
    def create(cls, parent: str, helm_path: str, request: Request, programs: ModuleType) -> Workspace:
        """Make a workspace under `parent`. `programs` is the module whose `main` its programs run."""
        # kubernetes.core splits the path of our `helm` into words for some commands and not for others.
        if re.search(r"""[\s'"\\]""", parent):
            raise PodspecError(
                f"kubernetes.core cannot run a program under {parent}; "
                "set ansible_remote_tmp to a directory with no space, quote or backslash in its path"
            )
        helm = HelmProgram(helm_path, _version(helm_path))
        workspace = cls(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        try:
            workspace.save(request)
            workspace.save(helm)
            workspace._install_programs(helm_path, programs)
            if helm.version[0] >= 4:
                workspace._install_plugins(_output(helm_path, "env", "HELM_PLUGINS"))
        except BaseException:
            shutil.rmtree(workspace.path)
            raise
        return workspace

    @cached_property
    def request(self) -> Request:
        """What this run of Helm is to do."""
        return unpack(self._file_of(Request).read_text())

    @cached_property
    def helm(self) -> HelmProgram:
        """The real Helm."""
        return unpack(self._file_of(HelmProgram).read_text())

    def save(self, record: tuple[Any, ...]) -> None:
        """Store a record, in place of an earlier one of its type."""
        self.write(self._file_of(type(record)).name, pack(record))

    def load(self, record_type: type[Record]) -> Record | None:
        """Return the stored record of this type, or None."""
        file = self._file_of(record_type)
        return unpack(file.read_text()) if file.exists() else None

    def write(self, name: str, text: str, mode: int = 0o600) -> None:
        """Write a file that only this user can read."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode)
        file.write_bytes(text.encode())

    def outcome(self) -> Outcome:
        """Return what the programs have reported so far."""
        return Outcome(self.load(Rendered) or Rendered(), self.load(Comparison))

    def close(self) -> Outcome:
        """Remove the directory, and return what the programs have reported."""
        if not self.path.name.startswith(_PREFIX):
            raise PodspecError(f"{self.path} is not a workspace, so it stays")
        try:
            return self.outcome()
        finally:
            shutil.rmtree(self.path)

    def _file_of(self, record_type: type) -> Path:
        return self.path / f"{record_type.__name__}.json"

    def _install_programs(self, helm: str, programs: ModuleType) -> None:
        """Copy the code that the programs need. The host may lack the collection, and a module's copy ends with it."""
        root = __name__.rsplit(".", 2)[0]
        # Only loaded modules are copied, and this one is otherwise loaded when a custom resource is met.
        import_module(f"{root}._sources.custom_source")
        for name, module in list(sys.modules.items()):
            if name.startswith(f"{root}.") and not hasattr(module, "__path__"):
                self.write(f"podspec{name.removeprefix(root).replace('.', '/')}.py", inspect.getsource(module))
        self.write("podspec/__init__.py", "")
        self.write(
            "__main__.py", f"from podspec{programs.__name__.removeprefix(root)} import main\nraise SystemExit(main())"
        )
        words = {"python": shlex.join([sys.executable, str(self.path)]), "helm": shlex.quote(helm)}
        self.write("render", _RENDER.format(**words), 0o700)
        self.write("helm", _HELM.format(**words), 0o700)

    def _install_plugins(self, users_directories: str) -> None:
        """Install our plugin, and link the user's in beside it. In the user's directory ours would break Helm 3."""
        self.write(f"plugins/{PLUGIN}/plugin.yaml", json.dumps(_PLUGIN_MANIFEST))
        for directory in filter(None, users_directories.split(os.pathsep)):
            for manifest in Path(directory).absolute().glob("*/plugin.yaml"):
                link = self.path / "plugins" / manifest.parent.name
                if not link.exists():
                    link.symlink_to(manifest.parent)


def _version(helm: str) -> tuple[int, int]:
    text = _output(helm, "version", "--short")
    match = re.match(r"v([0-9]+)\.([0-9]+)", text)
    if not match:
        raise PodspecError(f"{helm} is not Helm 3 or later; install it, or set helm_release.binary_path")
    return int(match[1]), int(match[2])


def _output(helm: str, *arguments: str) -> str:
    try:
        return subprocess.run([helm, *arguments], capture_output=True, text=True, check=False).stdout.strip()
    except OSError as error:
        raise PodspecError(
            f"cannot run {helm}: {error.strerror}; install Helm, or set helm_release.binary_path"
        ) from None
