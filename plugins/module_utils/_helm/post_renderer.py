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
from .documents import read_for_preflight, read_test_hooks, read_workloads, split_documents
from .immutable import Existing, immutable_ref
from .records import Crds, HelmCommand, Rendered
from .renderer import marks_in, render
from .round_trip import check_lists, protected, text_of
from .workspace import Workspace

# These templates give their answers as comments, so that Helm has no object to check.
_LOOK_UP_CRDS = """{{ range (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items }}
{{ if has (printf "%s.%s" .spec.names.kind .spec.group) $.Values.kinds }}
# found: {{ pick . "kind" "spec" | toJson | b64enc }}
{{ end }}{{ end }}
"""
_LOOK_UP_OBJECTS = """{{ range .Values.objects }}{{ if lookup .apiVersion .kind .namespace .name }}
# found: {{ toJson .index | b64enc }}
{{ end }}{{ end }}
"""
_JOIN_FILES = '{{ range $name, $part := .Files.Glob "text/*" }}{{ toString $part }}{{ end }}'
# Helm refuses a chart that has a file of more than 5 MiB.
_CHARACTERS_IN_A_FILE = 2**20


def post_render(workspace: Workspace) -> int:
    """Merge the settings into the documents on standard input, print all of them or none, and return the exit code.

    Helm 4 hides a renderer's error output, so problems go to the workspace.
    """
    warnings: list[str] = []
    request = workspace.request
    try:
        helm = _HelmHelper(workspace)
        text = helm.documents(sys.stdin.buffer.read().decode())
        rendering = render(
            text, request.settings, request.namespace, warnings.append, helm.find_crds, helm.find_existing
        )
        output = helm.handed_back(rendering.text).encode()
        manifests = read_for_preflight(rendering.text) if request.only_rehearses else []
        test_hooks = read_test_hooks(rendering.text, request.namespace)
    except Exception as error:
        problem = str(error) if isinstance(error, PodspecError) else f"the post-renderer failed: {error}"
        workspace.save(Rendered(warnings=warnings, error=problem))
        return 1
    workspace.save(Rendered(rendering.rows, manifests, test_hooks, warnings))
    workspace.save(Crds(rendering.crds))
    sys.stdout.buffer.write(output)
    return 0


class _HelmHelper:
    """Does through Helm what the renderer cannot do itself, since only Helm has the release's connection there."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._request = workspace.request
        self._helm = Helm(workspace)

    def documents(self, renderer_input: str) -> str:
        """Return what Helm would install without the role."""
        command = self._workspace.load(HelmCommand)
        if self._helm.is_helm_4 and command:
            dry_run = self._helm.run(*command.arguments, *self._users_renderer(), "--dry-run=server", "--output=json")
            if not dry_run.returncode:
                return text_of(release_in(dry_run))
            if command.writes:
                raise PodspecError(f"Helm's dry run of the chart failed: {dry_run.stderr.strip()}")
            # No dry run passes until the chart's CRDs are installed. For a rehearsal, slightly altered values will do.
            check_lists(renderer_input)
        if self._request.post_renderer and renderer_input.strip():
            return self._run_users_renderer(renderer_input)
        return renderer_input

    def handed_back(self, text: str) -> str:
        """Return the text to print for Helm. It is never empty, which Helm would take for a failure."""
        if not text.strip():
            return "# The chart has no documents.\n"
        return protected(text) if self._helm.is_helm_4 else text

    def find_crds(self, kinds: list[str]) -> list[Manifest]:
        """Return the CRDs that the cluster has for these kinds, each given as KIND.GROUP."""
        return self._look_up(_LOOK_UP_CRDS, {"kinds": kinds}, f"the CRDs of {abridged(kinds)}") or []

    def find_existing(self, refs: list[ObjectRef]) -> dict[ObjectRef, Existing]:
        """Return those of the objects that the release has created and that are still there."""
        released = {ref: existing for ref, existing in self._released_immutables().items() if ref in refs}
        if not released:
            return {}
        objects = [
            {**ref._asdict(), "apiVersion": existing.manifest["apiVersion"], "index": index}
            for index, (ref, existing) in enumerate(released.items())
        ]
        live_indexes = self._look_up(_LOOK_UP_OBJECTS, {"objects": objects}, abridged(map(str, released)))
        if live_indexes is None:
            return released
        return {ref: released[ref] for index, ref in enumerate(released) if index in live_indexes}

    def _released_immutables(self) -> dict[ObjectRef, Existing]:
        """Return the Jobs and Pods of the revision that Helm upgrades from."""
        history = self._helm.read("history", self._request.name)
        if not history:
            return {}
        deployed = [entry for entry in history if entry["status"] == "deployed"]
        revision = (deployed or history)[-1]["revision"]
        text = self._helm.run("get", "manifest", self._request.name, f"--revision={revision}").stdout
        immutables = {}
        for document in split_documents(text):
            for workload in read_workloads(document):
                ref = immutable_ref(workload, self._request.namespace)
                if ref:
                    immutables[ref] = Existing(workload, marks_in(document))
        return immutables

    def _users_renderer(self) -> list[str]:
        """Return the flags that make Helm run the user's post-renderer."""
        renderer = self._request.post_renderer
        return ["--post-renderer", *shlex.split(renderer)] if renderer else []

    def _run_users_renderer(self, text: str) -> str:
        """Have Helm render a chart that holds only the text, since Helm knows how to run every kind of plugin."""
        self._workspace.write("chart/Chart.yaml", "{apiVersion: v2, name: rendered, version: 1.0.0}")
        shutil.rmtree(self._workspace.path / "chart/text", ignore_errors=True)
        for start in range(0, len(text), _CHARACTERS_IN_A_FILE):
            self._workspace.write(f"chart/text/{start:012}", text[start : start + _CHARACTERS_IN_A_FILE])
        self._workspace.write("chart/templates/text.yaml", _JOIN_FILES)
        process = self._helm.run("template", str(self._workspace.path / "chart"), *self._users_renderer())
        if process.returncode or not process.stdout.strip():
            raise PodspecError(f"helm_release.post_renderer failed: {process.stderr.strip() or 'it gave no output'}")
        return process.stdout

    def _look_up(self, template: str, values: dict[str, Any], subject: str) -> list[Any] | None:
        """Return the answers of a template that reads the cluster, or None if Helm cannot or may not read it."""
        if not self._helm.has_server_dry_run:
            return None
        self._workspace.write("lookup/Chart.yaml", "{apiVersion: v2, name: lookup, version: 1.0.0}")
        self._workspace.write("lookup/values.yaml", json.dumps(values))
        self._workspace.write("lookup/templates/found.yaml", template)
        process = self._helm.run("template", str(self._workspace.path / "lookup"), "--dry-run=server")
        if process.returncode and "forbidden" in process.stderr:
            return None
        if process.returncode:
            raise PodspecError(f"{subject} could not be read: {process.stderr.strip()}")
        return [json.loads(b64decode(answer)) for answer in re.findall(r"(?m)^# found: (\S+)$", process.stdout)]
