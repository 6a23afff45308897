"""The two programs of a workspace: Helm's post-renderer, and the `helm` that kubernetes.core runs.

kubernetes.core.helm builds the command line, so that all of its options work. But it cannot see that a renderer's
result has changed, and Helm installs a chart's CRDs before it renders. So our `helm` has it always go on to the
upgrade, rehearses that as a dry run, and lets it through only if the settings are sound and something differs.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
from base64 import b64decode
from typing import Any

from .._errors import PodspecError, abridged
from .._objects.reference import Manifest
from .documents import read_for_preflight
from .rehearsal import Release, hook_workloads, is_same, upgraded_rows
from .renderer import render
from .workspace import PLUGIN, Workspace

# With helm-diff listed, kubernetes.core asks `helm diff` instead of guessing from the values.
_PLUGIN_LIST = "NAME\tVERSION\tDESCRIPTION\ndiff\t3.14.0\tanswered by podspec.core\n"
# As comments, so that Helm has no object to check.
_LOOKUP = """{{ range (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items }}
{{ if has (printf "%s.%s" .spec.names.kind .spec.group) $.Values.kinds }}
# crd: {{ pick . "kind" "spec" | toJson | b64enc }}
{{ end }}{{ end }}
"""


def main() -> int:
    path, program, *arguments = sys.argv
    workspace = Workspace(path)
    return post_render(workspace) if program == "render" else Helm(workspace).answer(arguments)


def post_render(workspace: Workspace) -> int:
    """It writes all or nothing. Helm 4 hides a renderer's stderr, so problems go to the workspace."""
    notices: list[str] = []
    request = workspace.request
    try:
        text = sys.stdin.buffer.read().decode()
        if request["post_renderer"]:
            text = Helm(workspace).run_users_renderer(text)
        rendering = render(text, request["settings"], request["namespace"], notices.append, Helm(workspace).find_crds)
        output = rendering.text.encode()
        manifests = read_for_preflight(rendering.text) if request["is_for_preflight"] else []
    except Exception as error:
        problem = str(error) if isinstance(error, PodspecError) else f"the post-renderer failed: {error}"
        workspace.save("rendering", {"error": problem, "notices": notices})
        return 1
    workspace.save("rendering", {"rows": rendering.rows, "manifests": manifests, "notices": notices})
    workspace.save("crds", {"items": rendering.crds})
    sys.stdout.buffer.write(output)
    return 0


class Helm:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._request = workspace, workspace.request
        self._is_helm_4 = self._request["version"][0] >= 4
        renderer = PLUGIN if self._is_helm_4 else workspace.path / "render"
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

    def run_users_renderer(self, text: str) -> str:
        """Through Helm, on a chart that holds only the text: it knows how to run every kind of plugin."""
        self._workspace.write("chart/Chart.yaml", "{apiVersion: v2, name: rendered, version: 1.0.0}")
        self._workspace.write("chart/text", text)
        self._workspace.write("chart/templates/text.yaml", '{{ .Files.Get "text" }}')
        renderer = shlex.split(self._request["post_renderer"])
        done = self._run("template", str(self._workspace.path / "chart"), "--post-renderer", *renderer)
        if done.returncode or not done.stdout.strip():
            raise PodspecError(f"helm_release.post_renderer failed: {done.stderr.strip() or 'it gave no output'}")
        return done.stdout

    def find_crds(self, kinds: list[str]) -> list[Manifest]:
        """Through Helm, on a chart that only looks them up: nothing else here has the release's connection."""
        if self._request["version"] < [3, 13]:
            return []
        self._workspace.write("lookup/Chart.yaml", "{apiVersion: v2, name: lookup, version: 1.0.0}")
        self._workspace.write("lookup/values.yaml", json.dumps({"kinds": kinds}))
        self._workspace.write("lookup/templates/crds.yaml", _LOOKUP)
        done = self._run("template", str(self._workspace.path / "lookup"), "--dry-run=server")
        if done.returncode and "forbidden" not in done.stderr:
            raise PodspecError(f"the CRDs of {abridged(kinds)} could not be read: {done.stderr.strip()}")
        return [json.loads(b64decode(each)) for each in re.findall(r"(?m)^# crd: (\S+)$", done.stdout)]

    def _ask_helm_diff(self, arguments: list[str]) -> None:
        """The user's own helm-diff also sees edits to a chart whose version is the same."""
        if re.search(r"(?m)^diff\s", self._run("plugin", "list").stdout):
            done = self._run(*arguments, self._renderer_flag)
            self._workspace.save("helm-diff", {"failed": bool(done.returncode), "differs": bool(done.stdout.strip())})

    def _deploy(self, verb: str, arguments: list[str]) -> int:
        rehearsal = self._run(*self._as_dry_run(verb, arguments))
        rendering = self._workspace.load("rendering")
        if "error" in rendering:
            return 1
        if rehearsal.returncode:
            verdict = {"changed": True, "notices": []}
        else:
            # Newer releases print a registry's progress lines first.
            verdict = self._verdict(json.loads(rehearsal.stdout[rehearsal.stdout.index("{") :]))
        self._workspace.save("verdict", verdict)
        if self._request["check_mode"]:
            # A dry run does not install the chart's CRDs, so it cannot know their kinds.
            lacks_crds = "ensure CRDs are installed first" in rehearsal.stderr
            return _passed_on(rehearsal) if rehearsal.returncode and not lacks_crds else 0
        is_due = verdict["changed"] and not self._request["is_for_preflight"]
        return _passed_on(self._run(*arguments, self._renderer_flag)) if is_due else 0

    def _as_dry_run(self, verb: str, arguments: list[str]) -> list[str]:
        if verb == "install":  # For the option `replace`. It would refuse a name that is in use.
            at = arguments.index(verb)
            arguments = [*arguments[:at], "upgrade", "--install", "--reset-values", *arguments[at + 1 :]]
            arguments.remove("--replace")
        dry_run = "--dry-run=server" if self._request["version"] >= [3, 13] else "--dry-run"
        return [*arguments, self._renderer_flag, dry_run, "--output=json"]

    def _verdict(self, rehearsed: Release) -> dict[str, Any]:
        notices, crds = [], self._workspace.load("crds").get("items", [])
        hooks = [] if self._is_helm_4 else hook_workloads(rehearsed, crds)
        if hooks and self._request["settings"].defaults:
            notices.append(f"Helm 3 keeps hooks from post-renderers, so helm_defaults does not reach {abridged(hooks)}")
        helm_diff = self._workspace.load("helm-diff")
        if helm_diff.get("failed"):
            notices.append("helm-diff failed, so only the chart's version, the values and the settings were compared")
        name = rehearsed["name"]
        listed = self._json("list", "--deployed", f"--filter=^{re.escape(name)}$")
        deployed = listed and self._json("status", name)
        if not deployed:
            return {"changed": True, "notices": notices}
        differs = self._request["force"] or (helm_diff.get("differs") and not helm_diff["failed"])
        changed = bool(differs) or not is_same(deployed, listed[0], rehearsed)
        return {"changed": changed, "rows": upgraded_rows(deployed, rehearsed, crds), "notices": notices}

    def _json(self, *arguments: str) -> Any:
        done = self._run(*arguments, "--output=json")
        return None if done.returncode else json.loads(done.stdout)

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        plugins = {"HELM_PLUGINS": str(self._workspace.path / "plugins")} if self._is_helm_4 else {}
        command, environment = [self._request["helm"], *arguments], {**os.environ, **plugins}
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)


def _passed_on(done: subprocess.CompletedProcess[str]) -> int:
    sys.stdout.buffer.write(done.stdout.encode())
    sys.stderr.buffer.write(done.stderr.encode())
    return done.returncode
