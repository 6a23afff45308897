"""Runs the real Helm for the programs of a workspace."""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any

from .rehearsal import Release
from .workspace import Workspace


class Helm:
    """The real Helm, with the environment in which kubernetes.core has started the workspace's program."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.is_helm_4 = workspace.helm.version[0] >= 4
        self.has_server_dry_run = workspace.helm.version >= (3, 13)

    def read(self, *arguments: str) -> Any:
        """Return the JSON that a command prints, or None if the command fails."""
        process = self.run(*arguments, "--output=json")
        return None if process.returncode else json.loads(process.stdout)

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Run a command, and capture its output."""
        environment = dict(os.environ)
        if self.is_helm_4:
            environment["HELM_PLUGINS"] = str(self._workspace.path / "plugins")
        command = [self._workspace.helm.path, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)


def release_in(dry_run: subprocess.CompletedProcess[str]) -> Release:
    """Return the release that a dry run has printed. Newer versions of Helm print a registry's progress first."""
    return json.loads(dry_run.stdout[dry_run.stdout.index("{") :])
