"""The post-renderer that Helm runs, and what it has to ask Helm in turn."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import sys
from base64 import b64decode
from typing import Any

from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._wording import abridged
from .command import Helm, release_in
from .documents import read_for_preflight, read_workloads, split_documents
from .immutable import Existing, immutable_ref
from .renderer import marks_in, render
from .round_trip import check_lists, protected, text_of
from .workspace import Workspace

# As comments, so that Helm has no object to check.
_CRDS = """{{ range (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items }}
{{ if has (printf "%s.%s" .spec.names.kind .spec.group) $.Values.kinds }}
# found: {{ pick . "kind" "spec" | toJson | b64enc }}
{{ end }}{{ end }}
"""
_EXISTING = """{{ range .Values.objects }}{{ if lookup .apiVersion .kind .namespace .name }}
# found: {{ toJson .index | b64enc }}
{{ end }}{{ end }}
"""
_JOINED = '{{ range $name, $part := .Files.Glob "text/*" }}{{ toString $part }}{{ end }}'
_PART = 2**20  # Characters. Helm refuses a chart that has a file of more than 5 MiB.


def post_render(workspace: Workspace) -> int:
    """It writes all or nothing. Helm 4 hides a renderer's stderr, so problems go to the workspace."""
    notices: list[str] = []
    request = workspace.request
    try:
        helm = _Questions(workspace)
        text = helm.documents(sys.stdin.buffer.read().decode())
        rendering = render(
            text, request["settings"], request["namespace"], notices.append, helm.find_crds, helm.find_existing
        )
        output = helm.handed_back(rendering.text).encode()
        manifests = read_for_preflight(rendering.text) if request["is_for_preflight"] else []
    except Exception as error:
        problem = str(error) if isinstance(error, PodspecError) else f"the post-renderer failed: {error}"
        workspace.save("rendering", {"error": problem, "notices": notices})
        return 1
    workspace.save("rendering", {"rows": rendering.rows, "manifests": manifests, "notices": notices})
    workspace.save("crds", {"items": rendering.crds})
    sys.stdout.buffer.write(output)
    return 0


class _Questions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._request, self._helm = workspace, workspace.request, Helm(workspace)

    def documents(self, given: str) -> str:
        """What Helm would install without the role. `given` is what it gives a renderer."""
        if self._helm.is_helm_4:
            command = self._workspace.load("command")
            done = self._helm.run(*command["arguments"], *self._users_renderer(), "--dry-run=server", "--output=json")
            if not done.returncode:
                return text_of(release_in(done))
            if command["writes"]:
                raise PodspecError(f"Helm's dry run of the chart failed: {done.stderr.strip()}")
            # Until the chart's CRDs are installed no dry run passes, and a rehearsal can do with near values.
            check_lists(given)
        return self._run_users_renderer(given) if self._request["post_renderer"] and given.strip() else given

    def handed_back(self, text: str) -> str:
        """Never empty, which Helm would take for a failure."""
        if not text.strip():
            return "# The chart has no documents.\n"
        return protected(text) if self._helm.is_helm_4 else text

    def _users_renderer(self) -> list[str]:
        given = self._request["post_renderer"]
        return ["--post-renderer", *shlex.split(given)] if given else []

    def _run_users_renderer(self, text: str) -> str:
        """Through Helm, on a chart that holds only the text: it knows how to run every kind of plugin."""
        self._workspace.write("chart/Chart.yaml", "{apiVersion: v2, name: rendered, version: 1.0.0}")
        shutil.rmtree(self._workspace.path / "chart/text", ignore_errors=True)
        for start in range(0, len(text), _PART):
            self._workspace.write(f"chart/text/{start:012}", text[start : start + _PART])
        self._workspace.write("chart/templates/text.yaml", _JOINED)
        done = self._helm.run("template", str(self._workspace.path / "chart"), *self._users_renderer())
        if done.returncode or not done.stdout.strip():
            raise PodspecError(f"helm_release.post_renderer failed: {done.stderr.strip() or 'it gave no output'}")
        return done.stdout

    def find_crds(self, kinds: list[str]) -> list[Manifest]:
        return self._look_up(_CRDS, {"kinds": kinds}, f"the CRDs of {abridged(kinds)}") or []

    def find_existing(self, refs: list[ObjectRef]) -> dict[ObjectRef, Existing]:
        name, namespace = self._request["name"], self._request["namespace"]
        history = self._helm.read("history", name) or []
        if not history:
            return {}
        # The revision that Helm upgrades from.
        revision = ([each for each in history if each["status"] == "deployed"] or history)[-1]["revision"]
        made = {
            ref: Existing(workload, marks_in(piece))
            for piece in split_documents(self._helm.run("get", "manifest", name, f"--revision={revision}").stdout)
            for workload in read_workloads(piece)
            if (ref := immutable_ref(workload, namespace)) and ref in refs
        }
        objects = [
            {**ref._asdict(), "apiVersion": made[ref].manifest["apiVersion"], "index": index}
            for index, ref in enumerate(made)
        ]
        found = self._look_up(_EXISTING, {"objects": objects}, abridged(map(str, made))) if made else None
        return {ref: made[ref] for index, ref in enumerate(made) if found is None or index in found}

    def _look_up(self, template: str, values: dict[str, Any], subject: str) -> list[Any] | None:
        """Through Helm, since nothing else here has the release's connection. None where it cannot tell."""
        if self._helm.version < [3, 13]:
            return None
        self._workspace.write("lookup/Chart.yaml", "{apiVersion: v2, name: lookup, version: 1.0.0}")
        self._workspace.write("lookup/values.yaml", json.dumps(values))
        self._workspace.write("lookup/templates/found.yaml", template)
        done = self._helm.run("template", str(self._workspace.path / "lookup"), "--dry-run=server")
        if done.returncode and "forbidden" not in done.stderr:
            raise PodspecError(f"{subject} could not be read: {done.stderr.strip()}")
        found = re.findall(r"(?m)^# found: (\S+)$", done.stdout)
        return None if done.returncode else [json.loads(b64decode(each)) for each in found]
