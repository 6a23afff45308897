"""Faults between the role and the real API server. Nothing may be lost."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ansible_collections.podspec.core.plugins.module_utils._apply.edits import Run
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._k8s import api as api_module
from ansible_collections.podspec.core.plugins.module_utils._k8s.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._workloads.plan import plan_workloads
from tools.control_plane import free_port
from tools.kube import KubeError, eventually
from tools.objects import workload

OURS = {"key": "ours", "operator": "Exists", "effect": "NoSchedule"}
THEIRS = {"key": "theirs", "operator": "Exists"}


@pytest.fixture
def variables(namespace):
    components = [{"label_selector": "app", "kind": "CronJob", "settings": {"tolerations": "ours:NoSchedule"}}]
    return {"workloads_namespace": namespace, "workloads_components": components, "workloads_preflight": "skip"}


@pytest.fixture
def create(kube, namespace):
    """Suspended CronJobs: no controller updates their status, so only the test moves their locks."""
    return lambda *names, **pod: {name: kube.create(workload("CronJob", name, namespace, **pod)) for name in names}


def tolerations(kube, namespace):
    return {
        each["metadata"]["name"]: each["spec"]["jobTemplate"]["spec"]["template"]["spec"].get("tolerations")
        for each in kube.items("batch/v1", "CronJob", namespace)
    }


@pytest.mark.matrix
def test_another_writer_races_50_of_our_writes(ansible, relay, kube, namespace, variables, create):
    jobs = create("calm", *(f"raced-{number}" for number in range(50)))
    edit = [{"op": "add", "path": "/spec/jobTemplate/spec/template/spec/tolerations", "value": [THEIRS]}]
    unraced = set(jobs) - {"calm"}

    def before(request):
        if request.is_write and request.name in unraced:
            unraced.remove(request.name)
            kube.patch(jobs[request.name], edit)

    relay.before = before
    run = ansible.role("workloads", variables, keep="workloads_result.workloads")
    assert tolerations(kube, namespace) == {**{name: [THEIRS, OURS] for name in jobs}, "calm": [OURS]}
    assert len(relay.writes) == 101
    assert [row["action"] for row in run.kept] == ["changed"] * 51


@pytest.mark.matrix
def test_a_partial_failure_names_what_was_written_and_a_rerun_finishes(
    ansible, relay, kube, namespace, variables, create
):
    jobs = create("busy", "contested", "deleted", "fine", "forbidden", "recreated")
    tried = []

    def before(request):
        if not request.is_write:
            return None
        name, is_first = request.name, request.name not in tried
        tried.append(name)
        if name in ("deleted", "recreated") and is_first:
            kube.delete(jobs[name])
        if name == "recreated" and is_first:
            create(name, tolerations=[THEIRS])
        if name == "contested":
            kube.patch(jobs[name], {"metadata": {"labels": {"edit": str(len(tried))}}})
        return {"forbidden": 403, "busy": 429 if is_first else None}.get(name)

    relay.before = before
    text = ansible.role("workloads", {**variables, "workloads_retries": 1}, fails=True).text
    written = ", ".join(f"CronJob {namespace}/{name}" for name in ("busy", "fine", "recreated"))
    assert f"These were written: {written}. Run again" in text
    assert "/forbidden: injected 403" in text
    assert "/deleted: it was deleted between the read and the write" in text
    assert (
        "the object has been modified; please apply your changes to the latest version and try again (tried 2" in text
    )
    done = {"busy": [OURS], "fine": [OURS], "recreated": [THEIRS, OURS]}
    assert tolerations(kube, namespace) == {**done, "contested": None, "forbidden": None}

    relay.before = lambda request: None
    ansible.role("workloads", variables)
    assert tolerations(kube, namespace) == {**done, "contested": [OURS], "forbidden": [OURS]}


def test_a_run_killed_half_way_is_finished_by_the_next(ansible, relay, kube, namespace, variables, create, apply):
    create("a", "b", "c", "d")
    command = [Path(sys.executable).parent / "ansible-playbook", "podspec.core.workloads", "-e", json.dumps(variables)]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)

    def before(request):
        if request.is_write and request.name == "c":
            kill_with_descendants(process.pid)
            return 503
        return None

    relay.before = before
    process = subprocess.Popen(command, env=ansible.environment, **quiet)
    assert process.wait(timeout=300) == -signal.SIGKILL
    assert tolerations(kube, namespace) == {"a": [OURS], "b": [OURS], "c": None, "d": None}

    components = variables["workloads_components"]
    assert apply(components=components).actions == {"a": "unchanged", "b": "unchanged", "c": "changed", "d": "changed"}
    apply(components=components, state="absent")
    assert tolerations(kube, namespace) == dict.fromkeys("abcd")


def kill_with_descendants(pid):
    """Ansible's workers leave its process group."""
    children = [int(each) for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()]
    os.kill(pid, signal.SIGKILL)
    for child in children:
        kill_with_descendants(child)


def test_an_api_server_that_is_down(ansible, cluster, variables):
    ansible.environment["KUBECONFIG"] = str(cluster.write_kubeconfig("down", "-", f"https://127.0.0.1:{free_port()}"))
    text = ansible.role("workloads", variables, fails=True).text
    assert "cannot reach the cluster" in text
    assert "Nothing was written" in text
    assert "Traceback" not in text


def answers(relay, statuses, when):
    statuses = list(statuses)
    relay.before = lambda request: statuses.pop(0) if statuses and when in request.path else None
    return connect({"kubeconfig": str(relay.kubeconfig)})


def test_reads_wait_out_429_and_report_403(relay, namespace, create):
    create("a")
    api = answers(relay, [429, 429, None, 403], "/cronjobs")
    assert len(api.items("batch/v1", "CronJob", namespace)) == 1
    with pytest.raises(PodspecError, match="injected 403"):
        api.items("batch/v1", "CronJob", namespace)


def test_a_list_that_expires_between_pages_starts_again(relay, namespace, create, monkeypatch):
    create(*"abcde")
    monkeypatch.setattr(api_module, "PAGE_SIZE", 2)
    api = answers(relay, [None, 410], "continue=")
    assert [each["metadata"]["name"] for each in api.items("batch/v1", "CronJob", namespace)] == [*"abcde"]
    assert sum("/cronjobs" in request.path for request in relay.requests) == 6


def test_an_admission_rewrite_is_not_a_change_on_every_run(kube, namespace, apply):
    container = "object.spec.template.spec.containers[0]"
    rewrite = "JSONPatch{op: 'replace', path: '/spec/template/spec/containers/0/resources/requests/cpu', value: '250m'}"
    head = {"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": namespace}}
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["deployments"]}
    policy = {
        "matchConstraints": {
            "resourceRules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        },
        "matchConditions": [
            {"name": "low", "expression": f"{container}.resources.?requests.?cpu.orValue('') == '10m'"}
        ],
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": f"[{rewrite}]"}}],
        "reinvocationPolicy": "Never",
    }
    created = [
        kube.create({**head, "kind": "MutatingAdmissionPolicy", "spec": policy}),
        kube.create({**head, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": namespace}}),
    ]
    low = {"resources": {"requests": {"cpu": "10m"}}}
    probe = workload("Deployment", "probe", namespace, containers=[{"name": "app", "image": "app", **low}])

    def in_force():
        try:
            return "250m" in str(kube.create(probe, dry_run=True))
        except KubeError:  # A new policy refuses requests until it has the kind's schema.
            return False

    try:
        eventually(in_force, "the policy", 30)
        web = kube.create(workload("Deployment", "web", namespace, replicas=0))
        assert apply(low).plan["diffs"][0]["after"] == "spec.containers[app].resources.requests.cpu: 250m\n"
        assert apply(low).plan["writes"] == []
        apply(state="absent")
        assert kube.get(web)["spec"] == web["spec"]
    finally:
        for each in created:
            kube.delete(each)


def test_a_patch_that_a_fleet_shares_is_tried_ten_times_and_any_other_on_its_own(relay, namespace, create):
    create(*(f"same-{number:02}" for number in range(30)))
    create("unlike", tolerations=[THEIRS])
    request = {"namespace": namespace, "state": "present", "owner": "default", "preflight": "skip"}
    components = [{"label_selector": "app", "settings": {"tolerations": "ours:NoSchedule"}}]
    plan = plan_workloads(
        Run(connect({"kubeconfig": str(relay.kubeconfig)}), print), {**request, "components": components}
    )
    tried = [each.name for each in relay.requests if "dryRun" in each.path]
    assert (len(plan["writes"]), "unlike" in tried) == (31, True)
    assert 11 <= len(tried) <= 14  # Three more may be under way when the tenth passes.
