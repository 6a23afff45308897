"""The two programs of a workspace: Helm's post-renderer, and the `helm` that kubernetes.core runs.

kubernetes.core.helm builds the command line, so that all of its options work. But it cannot see that a renderer's
result has changed, and Helm installs a chart's CRDs before it renders. So our `helm` has it always go on to the
upgrade, rehearses that as a dry run, and lets it through only if the settings are sound and something differs.
"""

from __future__ import annotations

import re
import subprocess
import sys
from typing import Any

from .._wording import abridged
from .command import Helm, release_in
from .post_renderer import post_render
from .rehearsal import Release, dropped_values, hook_workloads, is_same, upgraded_rows
from .workspace import PLUGIN, Workspace

# With helm-diff listed, kubernetes.core asks `helm diff` instead of guessing from the values.
_PLUGIN_LIST = "NAME\tVERSION\tDESCRIPTION\ndiff\t3.14.0\tanswered by podspec.core\n"


def main() -> int:
    path, program, *arguments = sys.argv
    workspace = Workspace(path)
    return post_render(workspace) if program == "render" else _Wrapper(workspace).answer(arguments)


class _Wrapper:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._request, self._helm = workspace, workspace.request, Helm(workspace)
        renderer = PLUGIN if self._helm.is_helm_4 else workspace.path / "render"
        self._renderer_flag = f"--post-renderer={renderer}"

    def answer(self, arguments: list[str]) -> int:
        verb = next(word for word in arguments if not word.startswith("-"))
        if verb == "plugin":
            sys.stdout.write(_PLUGIN_LIST)
        elif verb == "diff":
            self._ask_helm_diff(arguments)
            sys.stdout.write("The rehearsal decides.\n")
        else:
            return self._deploy(verb, arguments)
        return 0

    def _ask_helm_diff(self, arguments: list[str]) -> None:
        """The user's own helm-diff also sees edits to a chart whose version is the same."""
        if re.search(r"(?m)^diff\s", self._helm.run("plugin", "list").stdout):
            self._workspace.save("command", {"arguments": [*arguments[1:], "--install"], "writes": False})
            done = self._helm.run(*arguments, self._renderer_flag)
            self._workspace.save("helm-diff", {"failed": bool(done.returncode), "differs": bool(done.stdout.strip())})

    def _deploy(self, verb: str, arguments: list[str]) -> int:
        rehearsed = _as_upgrade(verb, arguments)
        self._workspace.save("command", {"arguments": rehearsed, "writes": False})
        dry_run = "--dry-run=server" if self._helm.version >= [3, 13] else "--dry-run"
        rehearsal = self._helm.run(*rehearsed, self._renderer_flag, dry_run, "--output=json")
        rendering = self._workspace.load("rendering")
        if "error" in rendering:
            return 1
        verdict = {"changed": True, "notices": []} if rehearsal.returncode else self._verdict(release_in(rehearsal))
        self._workspace.save("verdict", verdict)
        if self._request["check_mode"]:
            # A dry run does not install the chart's CRDs, so it cannot know their kinds.
            lacks_crds = "ensure CRDs are installed first" in rehearsal.stderr
            return _passed_on(rehearsal) if rehearsal.returncode and not lacks_crds else 0
        if not verdict["changed"] or self._request["is_for_preflight"]:
            return 0
        self._workspace.save("command", {"arguments": arguments, "writes": True})
        return _passed_on(self._helm.run(*arguments, self._renderer_flag))

    def _verdict(self, rehearsed: Release) -> dict[str, Any]:
        notices, crds = [], self._workspace.load("crds").get("items", [])
        hooks = [] if self._helm.is_helm_4 else hook_workloads(rehearsed, crds)
        if hooks and self._request["settings"].defaults:
            notices.append(f"Helm 3 keeps hooks from post-renderers, so helm_defaults does not reach {abridged(hooks)}")
        helm_diff = self._workspace.load("helm-diff")
        if helm_diff.get("failed"):
            notices.append("helm-diff failed, so only the chart's version, the values and the settings were compared")
        name = rehearsed["name"]
        listed = self._helm.read("list", "--deployed", f"--filter=^{re.escape(name)}$")
        deployed = listed and self._helm.read("status", name)
        if not deployed:
            return {"changed": True, "notices": notices}
        if dropped := dropped_values(deployed.get("config"), rehearsed.get("config") or {}):
            notices.append(
                f"The release has values that this run does not give, so they go back to the chart's defaults: "
                f"{abridged(dropped)}. To keep them, give them or set helm_release.reuse_values"
            )
        differs = self._request["force"] or (helm_diff.get("differs") and not helm_diff["failed"])
        changed = bool(differs) or not is_same(deployed, listed[0], rehearsed)
        return {"changed": changed, "rows": upgraded_rows(deployed, rehearsed, crds), "notices": notices}


def _as_upgrade(verb: str, arguments: list[str]) -> list[str]:
    """The option `replace` installs, and a dry run of that would refuse a name that is in use."""
    if verb != "install":
        return arguments
    at = arguments.index(verb)
    upgrade = [*arguments[:at], "upgrade", "--install", "--reset-values", *arguments[at + 1 :]]
    upgrade.remove("--replace")
    return upgrade


def _passed_on(done: subprocess.CompletedProcess[str]) -> int:
    sys.stdout.buffer.write(done.stdout.encode())
    sys.stderr.buffer.write(done.stderr.encode())
    return done.returncode
