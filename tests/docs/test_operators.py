"""eda-server-operator's crash and the guide's fixes, from the guide's own text to stored workloads."""

import re

import pytest
import yaml
from packaging.specifiers import SpecifierSet

from tests.support.docs import named_block
from tools.binaries import ROOT
from tools.objects import POOL_KEY, POOL_VALUE

GUIDE = "docs/reference/operators.md"
COMPONENTS = ["api", "ui", "scheduler", "default-worker", "activation-worker", "event-stream", "database"]
TEMPLATE = """\
{% for component in components %}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ fix }}-{{ component }}}
spec:
  replicas: 0
  selector: {matchLabels: {app: {{ fix }}-{{ component }}}}
  template:
    metadata: {labels: {app: {{ fix }}-{{ component }}}}
    spec:
      initContainers: [{name: wait, image: app}]
      containers: [{name: app, image: app}]
PLACEMENT
{% endfor %}
"""


def fix(name, *more):
    return {"block": [*yaml.safe_load(named_block(GUIDE, f"{name}.yml")), *more], "vars": {"fix": name}}


def combine_fix(namespace, *, apply, workload="combine"):
    definition = "{{ lookup('template', 'typed.yaml.j2') }}"
    store = {"kubernetes.core.k8s": {"namespace": namespace, "definition": definition, "apply": apply}}
    return {**fix("combine", store), "vars": {"fix": workload}}


@pytest.fixture
def fixes(ansible, namespace):
    placement = named_block(GUIDE, "placement.j2", "jinja")
    templates = {"api": "", "typed": placement, "crash": re.sub(r"podspec.core.\w+ \| to_nice_yaml \| ", "", placement)}
    for name, lines in templates.items():
        (ansible.home / f"{name}.yaml.j2").write_text(TEMPLATE.replace("PLACEMENT", lines))

    return [combine_fix(namespace, apply=True), fix("merge"), fix("role")]


def stored_pods(kube, namespace):
    deployments = kube.items("apps/v1", "Deployment", namespace)
    return {each["metadata"]["name"]: each["spec"]["template"]["spec"] for each in deployments}


def test_the_mends_take_absent_keys_and_size_init_containers(ansible, kube, namespace, fixes):
    resources = {"requests": {"cpu": "25m"}}
    variables = {"components": ["api"], "ansible_operator_meta": {"namespace": namespace}}
    ansible.play(fixes, variables={**variables, "_api": {"resource_requirements": resources}})

    stored = stored_pods(kube, namespace)
    assert "nodeSelector" not in stored["combine-api"]
    for spec in (stored["merge-api"], stored["role-api"]):
        assert [each["resources"] for each in spec["initContainers"] + spec["containers"]] == [resources] * 2


def test_a_dropped_selector_goes_unless_the_task_only_patches(ansible, kube, namespace, fixes):
    patched = combine_fix(namespace, apply=False, workload="patched")
    variables = {"components": ["api"], "ansible_operator_meta": {"namespace": namespace}}
    variables.update(yaml.safe_load(named_block(GUIDE, "vars.yml")))
    ansible.play([*fixes, patched], variables=variables)
    assert all(spec["nodeSelector"] and spec["tolerations"] for spec in stored_pods(kube, namespace).values())

    ansible.play([*fixes, patched], variables={**variables, "api": {}})

    stored = stored_pods(kube, namespace)
    left = {name: [key for key in ("nodeSelector", "tolerations") if key in spec] for name, spec in stored.items()}
    assert left == {"combine-api": [], "merge-api": [], "role-api": [], "patched-api": ["nodeSelector"]}

    applied_late = combine_fix(namespace, apply=True, workload="patched")
    ansible.play([applied_late], variables={**variables, "api": {}})
    assert stored_pods(kube, namespace)["patched-api"]["nodeSelector"] == {POOL_KEY: POOL_VALUE}


@pytest.mark.matrix
def test_the_crash_and_its_fixes(ansible, kube, namespace, fixes):
    crash = {
        "debug": {"msg": "{{ lookup('template', 'crash.yaml.j2') }}"},
        "vars": {"fix": "none", "combined_api": "{{ _api | combine(api, recursive=True) }}"},
        "register": "crash",
        "ignore_errors": True,
    }
    variables = {"components": COMPONENTS, "ansible_operator_meta": {"namespace": namespace}}
    variables.update(yaml.safe_load(named_block(GUIDE, "vars.yml")))
    run = ansible.play([crash, *fixes], variables=variables, keep="crash.msg")

    assert "unsupported operand type(s) for +=" in run.kept
    stored = stored_pods(kube, namespace)
    assert set(stored) == {f"{name}-{each}" for name in ("combine", "merge", "role") for each in COMPONENTS}
    for spec in stored.values():
        assert (spec["nodeSelector"], spec["tolerations"]) == ({POOL_KEY: POOL_VALUE}, variables["api"]["tolerations"])


def test_the_requirements_raise_kubernetes_core_to_what_the_collection_needs():
    collections = yaml.safe_load(named_block(GUIDE, "requirements.yml"))["collections"]
    needed = yaml.safe_load((ROOT / "galaxy.yml").read_text())["dependencies"]["kubernetes.core"]
    [pinned] = [entry["version"] for entry in collections if entry["name"] == "kubernetes.core"]
    assert pinned in SpecifierSet(needed)
    assert "2.3.1" not in SpecifierSet(needed)
