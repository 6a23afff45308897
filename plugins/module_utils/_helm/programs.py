"""The two programs of a workspace: Helm's post-renderer, and the `helm` that kubernetes.core runs.

kubernetes.core.helm builds the command line, so that all of its options work. But it cannot see that a renderer's
result has changed, and Helm installs a chart's CRDs before it renders. So our `helm` makes the module always go on to
the upgrade, rehearses that as a dry run, and lets it through only if the settings are sound and something differs.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys

from .._wording import abridged
from .command import Helm, release_in
from .post_renderer import post_render
from .records import Comparison, Crds, HelmCommand, HelmDiff
from .rehearsal import Release, dropped_values, hook_workloads, is_same, upgraded_rows
from .renderer import marks_in
from .workspace import PLUGIN, Workspace

# With helm-diff listed, kubernetes.core asks `helm diff` instead of guessing from the values.
_PLUGIN_LIST = "NAME\tVERSION\tDESCRIPTION\ndiff\t3.14.0\tanswered by podspec.core\n"


def main() -> int:
    """Run the program that the first argument names, and return its exit code."""
    path, program, *arguments = sys.argv
    workspace = Workspace(path)
    return post_render(workspace) if program == "render" else _HelmWrapper(workspace).answer(arguments)


class _HelmWrapper:
    """The `helm` that kubernetes.core runs."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._request = workspace.request
        self._helm = Helm(workspace)
        renderer = PLUGIN if self._helm.is_helm_4 else workspace.path / "render"
        self._renderer_flag = f"--post-renderer={renderer}"

    def answer(self, arguments: list[str]) -> int:
        """Act on a command line of Helm's, and return the exit code."""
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
        """Ask the user's own helm-diff, if there is one. It also sees edits to a chart whose version is the same."""
        if re.search(r"(?m)^diff\s", self._helm.run("plugin", "list").stdout):
            self._workspace.save(HelmCommand([*arguments[1:], "--install"], writes=False))
            process = self._helm.run(*arguments, self._renderer_flag)
            has_failed = bool(process.returncode)
            self._workspace.save(HelmDiff(has_failed, sees_changes=not has_failed and bool(process.stdout.strip())))

    def _deploy(self, verb: str, arguments: list[str]) -> int:
        upgrade = _as_upgrade(verb, arguments)
        self._workspace.save(HelmCommand(upgrade, writes=False))
        dry_run = "--dry-run=server" if self._helm.has_server_dry_run else "--dry-run"
        rehearsal = self._helm.run(*upgrade, self._renderer_flag, dry_run, "--output=json")
        if self._workspace.outcome().rendered.error:
            return 1
        comparison = Comparison(differs=True) if rehearsal.returncode else self._compare(release_in(rehearsal))
        self._workspace.save(comparison)
        if self._request.check_mode:
            # A dry run does not install the chart's CRDs, so it cannot know their kinds.
            lacks_crds = "ensure CRDs are installed first" in rehearsal.stderr
            return _passed_on(rehearsal) if rehearsal.returncode and not lacks_crds else 0
        if not comparison.differs or comparison.refusal or self._request.only_rehearses:
            return 0
        if _is_gone(self._request.playbook_pid):
            return 1
        self._workspace.save(HelmCommand(arguments, writes=True))
        return _passed_on(self._helm.run(*arguments, self._renderer_flag))

    def _compare(self, rehearsed: Release) -> Comparison:
        crds = list((self._workspace.load(Crds) or Crds()).manifests)
        helm_diff = self._workspace.load(HelmDiff) or HelmDiff(has_failed=False, sees_changes=False)
        warnings = []
        hooks = [] if self._helm.is_helm_4 else hook_workloads(rehearsed, crds)
        if hooks and self._request.settings.defaults:
            warnings.append(
                f"Helm 3 does not pass hooks to post-renderers, so helm_defaults does not reach {abridged(hooks)}"
            )
        if helm_diff.has_failed:
            warnings.append("helm-diff failed, so only the chart's version, the values and the settings were compared")
        listed = self._helm.read("list", "--deployed", f"--filter=^{re.escape(rehearsed['name'])}$")
        deployed = self._helm.read("status", rehearsed["name"]) if listed else None
        if not deployed:
            return Comparison(differs=True, warnings=warnings)
        dropped = dropped_values(deployed.get("config"), rehearsed.get("config") or {})
        if dropped and not self._request.may_drop_values and not marks_in(deployed.get("manifest", "")):
            refusal = (
                f"The release was deployed without this role, with values that this run does not give: "
                f"{abridged(dropped)}. To keep them, give them or set `reuse_values: true` in helm_release. To return "
                "them to the chart's defaults, set `reset_values: true`. Nothing was written."
            )
            return Comparison(differs=True, refusal=refusal)
        if dropped:
            warnings.append(
                f"The release has values that this run does not give, so they go back to the chart's defaults: "
                f"{abridged(dropped)}. To keep them, give them or set helm_release.reuse_values"
            )
        differs = self._request.force or helm_diff.sees_changes or not is_same(deployed, listed[0], rehearsed)
        return Comparison(differs, upgraded_rows(deployed, rehearsed, crds), warnings)


def _as_upgrade(verb: str, arguments: list[str]) -> list[str]:
    """Return the command as an upgrade. The option `replace` installs, whose dry run refuses a name that is in use."""
    if verb != "install":
        return arguments
    position = arguments.index(verb)
    upgrade = [*arguments[:position], "upgrade", "--install", "--reset-values", *arguments[position + 1 :]]
    upgrade.remove("--replace")
    return upgrade


def _is_gone(pid: int | None) -> bool:
    try:
        # Unlike a signal, this works on another user's process too.
        os.getpgid(pid or os.getpid())
    except ProcessLookupError:
        return True
    return False


def _passed_on(process: subprocess.CompletedProcess[str]) -> int:
    """Print what the real Helm has printed, and return its exit code."""
    sys.stdout.buffer.write(process.stdout.encode())
    sys.stderr.buffer.write(process.stderr.encode())
    return process.returncode
