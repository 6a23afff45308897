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
from typing import Any

from .._errors import PodspecError
from .._transport import pack, unpack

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
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    @classmethod
    def create(cls, parent: str, helm: str, request: dict[str, Any], programs: ModuleType) -> Workspace:
        # kubernetes.core splits the path of our `helm` into words for some commands and not for others.
        if re.search(r"""[\s'"\\]""", parent):
            raise PodspecError(
                f"kubernetes.core cannot run a program under {parent}; "
                "set ansible_remote_tmp to a directory with no space, quote or backslash in its path"
            )
        version = _version(helm)
        workspace = cls(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        try:
            workspace.save("request", {**request, "helm": helm, "version": version})
            workspace._install_programs(helm, programs)
            if version[0] >= 4:
                workspace._install_plugins(_output(helm, "env", "HELM_PLUGINS"))
        except BaseException:
            shutil.rmtree(workspace.path)
            raise
        return workspace

    @cached_property
    def request(self) -> dict[str, Any]:
        return self.load("request")

    def save(self, name: str, data: dict[str, Any]) -> None:
        self.write(f"{name}.json", pack(data))

    def load(self, name: str) -> dict[str, Any]:
        file = self.path / f"{name}.json"
        return unpack(file.read_text()) if file.exists() else {}

    def write(self, name: str, text: str, mode: int = 0o600) -> None:
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode)
        file.write_bytes(text.encode())

    def close(self) -> dict[str, Any]:
        """Removes the directory, and gives what was reported."""
        if not self.path.name.startswith(_PREFIX):
            raise PodspecError(f"{self.path} is not a workspace, so it stays")
        try:
            return {
                "check_mode": self.request["check_mode"],
                **{name: self.load(name) for name in ("rendering", "verdict")},
            }
        finally:
            shutil.rmtree(self.path)

    def _install_programs(self, helm: str, programs: ModuleType) -> None:
        """The host that runs Helm need not have the collection, and a module's own copy ends with the module."""
        root = __name__.rsplit(".", 2)[0]
        import_module(f"{root}._sources.custom_source")  # Else it is loaded only for a custom resource.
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
        """Ours stays out of the user's directory, where it would break Helm 3. Theirs are linked in beside it."""
        self.write(f"plugins/{PLUGIN}/plugin.yaml", json.dumps(_PLUGIN_MANIFEST))
        for directory in filter(None, users_directories.split(os.pathsep)):
            for manifest in Path(directory).absolute().glob("*/plugin.yaml"):
                link = self.path / "plugins" / manifest.parent.name
                if not link.exists():
                    link.symlink_to(manifest.parent)


def _version(helm: str) -> list[int]:
    text = _output(helm, "version", "--short")
    match = re.match(r"v([0-9]+)\.([0-9]+)", text)
    if not match:
        raise PodspecError(f"{helm} is not Helm 3 or later; install it, or set helm_release.binary_path")
    return [int(match[1]), int(match[2])]


def _output(helm: str, *arguments: str) -> str:
    try:
        return subprocess.run([helm, *arguments], capture_output=True, text=True, check=False).stdout.strip()
    except OSError as error:
        raise PodspecError(
            f"cannot run {helm}: {error.strerror}; install Helm, or set helm_release.binary_path"
        ) from None
