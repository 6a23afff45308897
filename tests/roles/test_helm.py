"""The helm role and its guide through the real ansible-playbook."""

import json
import os
import re
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from ansible_collections.podspec.core.plugins.modules import _helm
from tests.support.charts import SHOP, helm_path, pod_spec, revisions, run_helm, variables, write_chart
from tests.support.docs import code_blocks

ROLE = {"include_role": {"name": "podspec.core.helm"}}
ONLY_IN_MATRIX = pytest.mark.skipif(
    Path(sys.prefix).name == ".venv", reason="`make matrix` runs it; here the guide and the scenario drive Helm 3"
)


def drives_helm_4():
    manifest = Path(import_module("ansible_collections.kubernetes.core").__path__[0], "MANIFEST.json")
    version = json.loads(manifest.read_text())["collection_info"]["version"]
    return [int(number) for number in version.split(".")] >= [6, 4]


def step(name, settings, **keywords):
    keep = {"set_fact": {name: "{{ helm_result }}"}}
    return {"block": [ROLE, keep], "vars": {"helm_components": [{"name": "web", "settings": settings}]}, **keywords}


@pytest.mark.matrix
@pytest.mark.parametrize("major", [pytest.param(3, marks=ONLY_IN_MATRIX), 4])
def test_check_install_repeat_change_and_remove(ansible, cluster, kube, namespace, major):
    (ansible.home / "values.yml").write_text("{colour: blue, size: large}")
    (ansible.home / "braces").write_text("{{ 7*7 }}")
    ansible.environment["KUBECONFIG"] = str(ansible.home / "no-cluster")
    release = {
        "name": "shop",
        "namespace": namespace,
        "chart_ref": str(write_chart(ansible.home / "shop", SHOP)),
        "values_files": [str(ansible.home / "values.yml")],
        "values": {"colour": "green"},
        "set_values": [{"value": "tag=v2"}],
        "chart_version": "{{ omit }}",
    }
    connection = {"binary_path": helm_path(major), "kubeconfig": str(cluster.kubeconfig)}
    given = {"helm_release": release, "helm_defaults": {"node_selector": "pool=shared"}}
    play = partial(ansible.play, variables=given, module_defaults={"group/kubernetes.core.helm": connection})
    if major == 4 and not drives_helm_4():
        assert "Helm 4 needs kubernetes.core 6.4.0 or later, and this is" in play([ROLE], fails=True).text
        assert list(ansible.home.rglob("podspec-helm-*")) == []
        return

    first = {"env": {"PASSWORD": "{{ lookup('file', 'password') }}", "TEXT": "{{ lookup('file', 'braces') }}"}}
    (ansible.home / "password").write_text("hunter2")
    steps = [
        step("checked", first, check_mode=True),
        step("installed", first),
        step("repeated", first),
        step("upgraded", {**first, "resources": {"limits": {"memory": "1.5Gi"}}}),
    ]
    run = play(steps, "--diff", "-vvv", keep="[checked, installed, repeated, upgraded]")
    assert [each["changed"] for each in run.kept] == [True, True, False, True]
    assert [each.get("status", {}).get("revision") for each in run.kept] == [None, "1", "1", "2"]
    row = {"kind": "Deployment", "namespace": namespace, "name": "web", "fields": ["env", "nodeSelector"]}
    assert run.kept[1]["workloads"] == [row]
    assert "+spec.containers[web].resources.limits.memory: 1536Mi" in run.output
    assert "hunter2" not in run.output
    assert "podspec" not in "".join(line for line in run.output.splitlines() if "DEPRECATION" in line)
    spec = pod_spec(kube, namespace)
    assert (spec["nodeSelector"], spec["containers"][0]["image"]) == ({"pool": "shared"}, "web:v2")
    expected = {"COLOUR": "green", "SIZE": "large", "PASSWORD": "hunter2", "TEXT": "{{ 7*7 }}"}
    assert variables(spec["containers"][0]) == expected

    release["state"] = "absent"
    steps = [step("checked", {}, check_mode=True), step("removed", {"a mistake": "blocks no removal"})]
    assert "changed=2" in play(steps).text
    assert revisions(kube, namespace) == 0
    assert list(ansible.home.rglob("podspec-helm-*")) == []


def test_an_accepted_finding_does_not_stop_the_release(ansible, namespace):
    chart = str(write_chart(ansible.home / "shop", SHOP))
    given = {
        "helm_release": {"name": "shop", "namespace": namespace, "chart_ref": chart, "binary_path": helm_path(3)},
        "helm_defaults": {"node_selector": "pool=sharde"},
        "helm_accept": [{"code": "unschedulable", "name": "web"}, {"code": "too_few", "name": "wbe"}],
    }
    run = ansible.play([ROLE], "--check", variables=given, keep="helm_result.workloads")
    assert [finding["accepted"] for finding in run.kept[0]["findings"]] == [True]
    assert "helm_accept[1] accepts nothing" in run.text


def test_the_preflight_warns_of_a_typo_or_stops_it(ansible, kube, namespace):
    priority = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": namespace}}
    files = {**SHOP, "templates/class.yaml": yaml.safe_dump({**priority, "value": 1})}
    chart = str(write_chart(ansible.home / "shop", files))
    release = {"name": "shop", "namespace": namespace, "chart_ref": chart, "binary_path": helm_path(3)}
    given = {"helm_release": release, "helm_defaults": {"node_selector": "pool=sharde", "priority_class": namespace}}
    refused = ansible.play([ROLE], variables=given, fails=True)
    assert re.search(r"did you mean shared.*`helm_preflight: warn`.*Nothing was written", refused.text)
    assert revisions(kube, namespace) == 0

    # With an environment, the preflight runs in a module.
    given["helm_preflight"] = "warn"
    warned = ansible.play([ROLE], variables=given, keep="helm_result.workloads", environment={"RUNS_AS": "a module"})
    assert [finding["code"] for finding in warned.kept[0]["findings"]] == ["unschedulable"]
    assert "did you mean shared" in warned.text
    assert pod_spec(kube, namespace)["nodeSelector"] == {"pool": "sharde"}


OPERATOR = """\
{{- $given := dig "operator-controller-containers" "awx-manager" "resources" dict (.Values | toJson | fromJson) }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: awx-operator-controller-manager}
spec:
  replicas: 0
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}}
    spec:
      containers:
        - name: kube-rbac-proxy
          image: proxy:1
          resources: {requests: {cpu: 5m, memory: 64Mi}, limits: {cpu: 500m, memory: 128Mi}}
        - name: awx-manager
          image: operator:1
          env: [{name: ANSIBLE_DEBUG_LOGS, value: "false"}, {name: WATCH_NAMESPACE, value: awx}]
          resources: {{ $given | default (fromYaml "requests: {cpu: 50m, memory: 32Mi}") | toJson }}
"""


@pytest.fixture
def repository(ansible):
    """Serves a chart in the shape of awx-operator's."""
    chart = write_chart(ansible.home / "awx-operator", {"templates/operator.yaml": OPERATOR})
    served = ansible.home / "repository"
    run_helm(3, ansible.environment, "package", chart, "--destination", served)
    run_helm(3, ansible.environment, "repo", "index", served)
    chart.rename(ansible.home / "source")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_the_guide(ansible, repository, kube, namespace):
    settings, lighter = (
        re.sub(r"(?<=chart_repo_url: ).*", repository, block).replace("namespace: awx", f"namespace: {namespace}")
        for block in code_blocks("docs/reference/helm.md")
    )
    (ansible.home / "settings.yml").write_text(settings)
    ansible.environment["PATH"] = os.path.dirname(helm_path(3)) + os.pathsep + ansible.environment["PATH"]

    for count, command in enumerate(code_blocks("docs/reference/helm.md", "console")[0].splitlines()):
        assert ansible.command(*command.split()).changed
        assert revisions(kube, namespace) == count
    name = yaml.safe_load(settings)["helm_components"][0]["name"]
    manager = pod_spec(kube, namespace, name)["containers"][1]
    assert manager["resources"] == {side: {"cpu": "450m", "memory": "1Gi"} for side in ("requests", "limits")}
    assert variables(manager) == {"ANSIBLE_DEBUG_LOGS": "true", "WATCH_NAMESPACE": "awx"}

    examples = yaml.safe_load(_helm.EXAMPLES)
    [play] = yaml.safe_load(lighter)
    ansible.play([*play["tasks"], *examples], variables=play["vars"])
    manager = pod_spec(kube, namespace, name)["containers"][1]
    assert manager["resources"] == {side: {"cpu": "500m", "memory": "1536Mi"} for side in ("requests", "limits")}


@pytest.mark.matrix
@pytest.mark.parametrize("preflight", ["fail", "skip"])
def test_the_role_takes_over_what_apply_wrote(ansible, cluster, kube, namespace, apply, preflight):
    if not drives_helm_4():
        pytest.skip("Helm 4 needs kubernetes.core 6.4")
    chart = write_chart(ansible.home / "shop", SHOP)
    run_helm(
        4, {"KUBECONFIG": str(cluster.kubeconfig), "HOME": str(ansible.home)}, "install", "shop", chart, "-n", namespace
    )
    apply({"node_selector": "pool=shared", "env": {"ONLY_PATCHED": "yes"}})
    release = {"name": "shop", "namespace": namespace, "chart_ref": str(chart), "binary_path": helm_path(4)}
    selectors = [{"pool": "shared"}, {"pool": "shared", "kubernetes.io/os": "linux"}, None]
    found = []
    for selector in selectors[preflight == "skip" :]:
        settings = {"node_selector": selector} if selector else {"labels": {"tier": "web"}}
        given = {"helm_release": release, "helm_components": [{"name": "web", "settings": settings}]}
        ansible.play([ROLE], variables={**given, "helm_preflight": preflight})
        found.append(pod_spec(kube, namespace).get("nodeSelector"))
    assert found == selectors[preflight == "skip" :]
    assert variables(pod_spec(kube, namespace)["containers"][0])["ONLY_PATCHED"] == "yes"
