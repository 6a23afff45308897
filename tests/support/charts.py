"""Charts for the Helm tests, and the real Helm to look at their releases."""

import json
import subprocess

import yaml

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
