"""The role through the real ansible-playbook."""

import datetime

import pytest
import yaml

from tools.kube import eventually
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, workload

ON_POOL = {"node_selector": {POOL_KEY: POOL_VALUE}, "tolerations": [f"{POOL_KEY}={POOL_VALUE}:NoSchedule"]}
ROLE = {"include_role": {"name": "podspec.core.workloads"}}


def spec_of(stored):
    return stored["spec"]["template"]["spec"]


def remember(name):
    return {"set_fact": {name: "{{ workloads_result }}"}}


@pytest.mark.matrix
def test_check_apply_repeat_and_undo(ansible, relay, kube, namespace):
    web = kube.create(workload("Deployment", "web", namespace, tolerations=[{"key": "own", "operator": "Exists"}]))
    new = workload("StatefulSet", "new", namespace, replicas=0)
    settings = {
        "env": {"PASSWORD": "hunter2", "GONE": "{{ omit }}", "DAY": datetime.date(2024, 1, 31)},
        "annotations": "note: '{{ braces }}'",
    }
    variables = {
        "braces": "{{ lookup('file', 'braces') }}",
        "workloads_namespace": namespace,
        "workloads_defaults": [ON_POOL, "{{ omit }}"],
        "workloads_components": [{"name": "web", "settings": settings}, {"definition": yaml.safe_dump(new)}],
    }
    (ansible.home / "braces").write_text("{{ 7*7 }}")
    eventually(lambda: kube.get(web)["status"].get("replicas"), "the controller")

    checked = ansible.role("workloads", variables, "--check", "--diff", "-v")
    assert (checked.changed, relay.writes) == (True, [])
    assert '+spec.nodeSelector["system/dedicated"]: my-node-group' in checked.output
    assert '"name": "PASSWORD", "value": "(hidden)"' in checked.output

    applied = ansible.play(
        [ROLE, remember("first"), ROLE], "-vv", variables=variables, keep="[first, workloads_result]"
    )
    first, second = applied.kept
    assert (first["changed"], second["changed"]) == (True, False)
    assert [(row["name"], row["action"], row["nodes"]) for row in first["workloads"]] == [
        ("new", "created", POOL_NODES),
        ("web", "changed", POOL_NODES),
    ]
    assert "dedicated-1, dedicated-2" in first["table"][2]
    assert [(each.method, each.content_type) for each in relay.writes] == [
        ("POST", "application/json"),
        ("PATCH", "application/merge-patch+json"),
    ]
    assert kube.get(web)["spec"]["template"]["metadata"]["annotations"] == {"note": "{{ 7*7 }}"}
    assert spec_of(kube.get(web))["containers"][0]["env"] == [
        {"name": "PASSWORD", "value": "hunter2"},
        {"name": "DAY", "value": "2024-01-31"},
    ]
    assert "hunter2" not in checked.output + applied.output
    eventually(
        lambda: {pod["spec"].get("nodeName") for pod in kube.items("v1", "Pod", namespace)} & {*POOL_NODES}, "a pod"
    )

    undo = {"workloads_namespace": namespace, "workloads_components": [{"name": "web"}], "workloads_state": "absent"}
    (ansible.home / "undo.yml").write_text(yaml.safe_dump(undo))
    ansible.command("ansible-playbook", "podspec.core.workloads", "-e", "@undo.yml")
    assert kube.get(web)["spec"] == web["spec"]


@pytest.mark.matrix
def test_module_defaults_and_environment_choose_the_cluster(ansible, cluster, kube, namespace):
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    ansible.environment["KUBECONFIG"] = str(ansible.home / "no-cluster")
    variables = {
        # Ansible blanks every word of a secret option in a module's results, and this one holds `v1` and `admin`.
        "config": yaml.safe_load(cluster.kubeconfig.read_text()),
        "workloads_namespace": namespace,
        "workloads_defaults": "{{ unset | default(omit) }}",
        "workloads_components": [{"name": "web", "settings": {"labels": {"role": "admin", "by": "{{ by }}"}}}],
    }
    environment = {"K8S_AUTH_KUBECONFIG": str(cluster.kubeconfig)}
    defaults = {"group/kubernetes.core.k8s": {"kubeconfig": "{{ config }}", "context": "{{ omit }}"}}
    tasks = [
        {"block": [ROLE, remember("first")], "vars": {"by": "environment"}, "environment": environment},
        {"block": [ROLE], "vars": {"by": "defaults", "workloads_wait": True}, "module_defaults": defaults},
    ]
    assert ansible.play(tasks, variables=variables, keep="first.changed").kept
    assert kube.get(web)["spec"]["template"]["metadata"]["labels"] == {"app": "web", "role": "admin", "by": "defaults"}


def test_a_mistake_anywhere_stops_the_run_before_the_first_write(ansible, relay, kube, namespace):
    kube.create(workload("Deployment", "web", namespace))
    kube.create(workload("DaemonSet", "agent", namespace))
    components = [
        {"name": "web", "settings": ON_POOL},
        {"name": "agent", "settings": {"node_selector": "pool=dedicatd"}},
    ]
    run = ansible.role("workloads", {"workloads_namespace": namespace, "workloads_components": components}, fails=True)
    assert "did you mean dedicated" in run.text
    assert "Nothing was written" in run.text
    assert relay.writes == []


@pytest.mark.matrix
def test_a_key_that_yaml_has_retyped_is_refused(offline_ansible):
    run = offline_ansible.role("workloads", {"workloads_defaults": {"env": {True: "x"}}}, fails=True)
    assert "workloads_defaults: env: YAML read the key True as a boolean; quote it" in run.text
