"""What only Ansible shows of podspec.core.apply."""

import json
import sys

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._commands.apply.request import OPTIONS
from ansible_collections.podspec.core.plugins.modules import apply as module
from tools.binaries import ROOT
from tools.objects import POOL_KEY, workload
from tools.plugin_docs import module_options


def selector(kube, stored):
    return kube.get(stored)["spec"]["template"]["spec"].get("nodeSelector")


def task(namespace, pool, **keywords):
    components = [{"name": "web", "settings": {"node_selector": {"pool": pool}, "env": {"PASSWORD": "hunter2"}}}]
    return {"podspec.core.apply": {"namespace": namespace, "components": components}, **keywords}


@pytest.mark.matrix
def test_reads_and_writes_share_one_connection_and_no_default_changes_the_write(ansible, cluster, kube, namespace):
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    ansible.environment["KUBECONFIG"] = str(ansible.home / "no-cluster")
    defaults = {
        "group/k8s": {"kubeconfig": str(cluster.kubeconfig)},
        "kubernetes.core.k8s": {"apply": True, "force": True, "state": "absent", "label_selectors": ["no=match"]},
        "podspec.core.apply": {"owner": "by-default"},
    }
    # The second host has a Python of its own, as a remote one would, so its steps run in a module.
    python = ansible.home / "python"
    python.write_text(f'#!/bin/sh\necho >> {ansible.home}/started\nexec {sys.executable} "$@"\n')
    python.chmod(0o700)
    (ansible.home / "hosts").write_text(f"other ansible_connection=local ansible_python_interpreter={python}")
    tasks = [
        task(namespace, "shared", check_mode=True, register="checked"),
        {"stat": {"path": str(ansible.home / "started")}, "register": "started"},
        task(namespace, "shared", delegate_to="other", register="delegated"),
        task(namespace, "shared", register="repeated"),
    ]
    keep = "[checked.changed, started.stat.exists, delegated.changed, repeated.changed]"
    run = ansible.play(tasks, "-ihosts", "--diff", "-vvv", module_defaults=defaults, keep=keep)
    assert run.kept == [True, False, True, False]
    assert (ansible.home / "started").read_text() == "\n" * 3  # The plan, the write, and the write's time limit.
    assert selector(kube, web) == {"pool": "shared"}
    assert "by-default" in str(kube.get(web)["metadata"]["annotations"])
    assert "hunter2" not in run.output


@pytest.mark.matrix
def test_rescue_sees_this_runs_rows_and_the_table_is_not_folded(ansible, kube, namespace):
    names = ["a-workload-whose-name-is-long-enough-to-pass-column-eighty", "web"]
    for name in names:
        kube.create(workload("Deployment", name, namespace))
    ansible.environment["ANSIBLE_CALLBACK_RESULT_FORMAT"] = "yaml"
    components = [
        {"name": names[0], "settings": {"node_selector": "pool=shared"}},
        {"name": "web", "settings": "{{ web }}"},
    ]

    def attempt(name, web):
        role = {"include_role": {"name": "podspec.core.workloads"}, "vars": {"web": web}}
        return {"block": [role], "rescue": [{"set_fact": {name: "{{ workloads_result }}"}}]}

    tasks = [attempt("typo", {"node_selector": "pool=sharde"}), attempt("bad", {"node_selecter": "a=b"})]
    run = ansible.play(
        tasks, variables={"workloads_namespace": namespace, "workloads_components": components}, keep="[typo, bad]"
    )
    typo, bad = run.kept
    assert [row["action"] for row in typo["workloads"]] == ["not_started", "failed"]
    assert (typo["changed"], bad["changed"], bad["workloads"]) == (False, False, [])
    assert "\n".join(typo["table"]) in run.output
    assert "traceback" not in run.output.lower()


def test_a_token_that_ends_in_a_newline_works(offline_ansible, cluster, kube, namespace):
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    host = f"https://127.0.0.1:{cluster.port}"
    defaults = {"group/k8s": {"host": host, "ca_cert": str(cluster.ca_file), "api_key": f"{cluster.token}\n"}}
    run = offline_ansible.play([task(namespace, "shared")], module_defaults=defaults)
    assert selector(kube, web) == {"pool": "shared"}
    assert cluster.token not in run.output


def test_the_examples_under_a_json_callback(ansible, kube, namespace):
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    move, undo = yaml.safe_load(module.EXAMPLES.replace("namespace: shop", f"namespace: {namespace}"))[:2]
    mistake = {"podspec.core.apply": {"stat": "absent"}, "ignore_errors": True}
    ansible.environment["ANSIBLE_STDOUT_CALLBACK"] = "ansible.posix.json"
    output = ansible.play([move, mistake]).output
    assert POOL_KEY in selector(kube, web)
    results = [each["hosts"]["localhost"] for each in json.loads(output[output.index("{\n") :])["plays"][0]["tasks"]]
    assert results[1]["msg"] == "stat is not an option; did you mean state?\nNothing was written."
    ansible.play([undo])
    assert selector(kube, web) is None


def test_the_docs_list_the_options_that_there_are():
    role = yaml.safe_load((ROOT / "roles/workloads/meta/argument_specs.yml").read_text())["argument_specs"]["main"]
    assert {
        name: {key: option[key] for key in option.keys() - {"description", "suboptions", "version_added"}}
        for name, option in module_options("apply").items()
    } == OPTIONS
    assert role["options"].keys() == {f"workloads_{name}" for name in OPTIONS}
