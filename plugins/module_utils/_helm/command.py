"""The real Helm, as the programs of a workspace run it."""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any

from .rehearsal import Release
from .workspace import Workspace


class Helm:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.version = workspace, workspace.request["version"]
        self.is_helm_4 = self.version[0] >= 4

    def read(self, *arguments: str) -> Any:
        done = self.run(*arguments, "--output=json")
        return None if done.returncode else json.loads(done.stdout)

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        plugins = {"HELM_PLUGINS": str(self._workspace.path / "plugins")} if self.is_helm_4 else {}
        command, environment = [self._workspace.request["helm"], *arguments], {**os.environ, **plugins}
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)


def release_in(dry_run: subprocess.CompletedProcess[str]) -> Release:
    """Newer releases print a registry's progress lines first."""
    return json.loads(dry_run.stdout[dry_run.stdout.index("{") :])
