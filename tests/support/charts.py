"""Charts for the Helm tests, and the real Helm to look at their releases."""

import json
import os
import subprocess

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._helm import programs as helm_programs
from ansible_collections.podspec.core.plugins.module_utils._helm.records import Request
from ansible_collections.podspec.core.plugins.module_utils._helm.result import task_result
from ansible_collections.podspec.core.plugins.module_utils._helm.settings import ReleaseSettings
from ansible_collections.podspec.core.plugins.module_utils._helm.workspace import Workspace
from tools.binaries import program

_WEB = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: front}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {dice: {{ randAlphaNum 12 | quote }}, revision: "{{ .Release.Revision }}"}
    spec:
      containers:
        - name: web
          image: web:{{ .Values.tag }}
          env: [{name: COLOUR, value: {{ .Values.colour }}}, {name: SIZE, value: {{ .Values.size }}}]
"""
_VALUES = {"tag": "v1", "colour": "red", "size": "small"}
SHOP = {
    "values.yaml": yaml.safe_dump(_VALUES),
    "values.schema.json": json.dumps({"additionalProperties": False, "properties": {key: {} for key in _VALUES}}),
    "templates/web.yaml": _WEB,
    "templates/notes.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {a: 'kind: Job'}\n",
}
# Easy to take off again, wherever a kind keeps its pods.
_TOLERATION = {"key": "differential", "operator": "Exists", "effect": "NoSchedule"}
SETTINGS = {"tolerations": [_TOLERATION]}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
        if text.startswith("#!"):
            (directory / name).chmod(0o700)
    return directory


def write_chart(directory, files, version="1.0.0"):
    metadata = {"apiVersion": "v2", "name": directory.name, "version": version}
    return write_files(directory, {"Chart.yaml": yaml.safe_dump(metadata), **files})


def helm_path(major):
    return str(program("helm", f"helm-{major}"))


def run_helm(major, environment, *arguments):
    done = subprocess.run([helm_path(major), *map(str, arguments)], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def revisions(kube, namespace):
    return sum(secret["type"] == "helm.sh/release.v1" for secret in kube.items("v1", "Secret", namespace))


def pod_spec(kube, namespace, name="web"):
    found = kube.request("GET", kube.path("apps/v1", "Deployment", namespace, name))
    return found["spec"]["template"]["spec"]


def variables(container):
    return {each["name"]: each.get("value") for each in container["env"]}


class Shop:
    """Runs a workspace's `helm` as kubernetes.core.helm does."""

    def __init__(self, major, home, namespace):
        self.major, self.home, self.namespace = major, home, namespace
        self.chart = write_chart(home / "shop", SHOP)

    def workspace(self, settings, **options):
        request = Request(settings, "shop", self.namespace, **options)
        return Workspace.create(str(self.home), helm_path(self.major), request, helm_programs)

    def deploy(self, defaults=None, *flags, verb=("upgrade", "-i", "--reset-values"), ask_diff=False, **options):
        workspace = self.workspace(ReleaseSettings.read(defaults, None, pytest.fail), **options)
        if ask_diff:
            assert subprocess.check_output([workspace.path / "helm", "diff", "upgrade", "shop", self.chart])
        command = [workspace.path / "helm", *verb, *flags, "shop", self.chart]
        process = subprocess.run(command, capture_output=True, text=True)
        request, outcome = workspace.request, workspace.close()
        result = task_result(request, {"failed": process.returncode, "msg": process.stderr}, outcome, {})
        return {**result, "notices": outcome.comparison and outcome.comparison.warnings, "warnings": outcome.warnings}

    def add_renderer(self, script):
        """Gives what --post-renderer takes for it."""
        if self.major == 3:
            return str(write_files(self.home, {"theirs": script}) / "theirs")
        command = {"platformCommand": [{"command": "${HELM_PLUGIN_DIR}/run"}]}
        manifest = {"apiVersion": "v1", "type": "postrenderer/v1", "runtime": "subprocess", "runtimeConfig": command}
        self.add_plugin("theirs", manifest, script)
        return "theirs"

    def add_plugin(self, name, manifest, script):
        files = {"plugin.yaml": json.dumps({"name": name, "version": "3.14.0", **manifest}), "run": script}
        write_files(self.home / ".local/share/helm/plugins" / name, files)


def differences_from_plain_helm(shop, kube, *flags):
    """Installs the chart plainly and then with SETTINGS. Gives the count of objects, and those that differ."""
    run_helm(shop.major, os.environ, "install", "shop", shop.chart, *flags)
    plain = _stored_objects(shop, kube)
    run_helm(shop.major, os.environ, "uninstall", "shop", "--no-hooks", "--wait")
    result = shop.deploy(SETTINGS, *flags)
    assert result.get("changed"), result
    ours = _stored_objects(shop, kube)
    for name in (name for name in ours if name.startswith(("Deployment ", "StatefulSet ", "DaemonSet "))):
        assert _TOLERATION in ours[name]["spec"]["template"]["spec"]["tolerations"]
    pairs = {name: (_comparable(plain.get(name)), _comparable(ours.get(name))) for name in {*plain, *ours}}
    return len(pairs), {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _stored_objects(shop, kube):
    release = json.loads(run_helm(shop.major, os.environ, "status", "shop", "--output=json"))
    hooks = [hook["manifest"] for hook in release.get("hooks") or () if hook["last_run"]["phase"]]
    documents = (
        each for text in (release["manifest"], *hooks) for each in yaml.load_all(text, yaml.CBaseLoader) if each
    )
    stored = {}
    for manifest in (each for document in documents for each in document.get("items", [document])):
        metadata = {**manifest["metadata"], "namespace": manifest["metadata"].get("namespace") or shop.namespace}
        found = kube.get({**manifest, "metadata": metadata})
        kept = {key: found["metadata"].get(key) for key in ("labels", "annotations")}
        stored[f"{manifest['kind']} {metadata['name']}"] = {**found, "metadata": kept, "status": None}
    return stored


def _comparable(value):
    """Without the settings, and without what a controller adds in its own time."""
    if isinstance(value, list):
        return [_comparable(item) for item in value if item != _TOLERATION]
    if isinstance(value, dict):
        items = ((key, _comparable(item)) for key, item in value.items() if key != "deployment.kubernetes.io/revision")
        return {key: item for key, item in items if not (key == "tolerations" and not item)}
    return value
