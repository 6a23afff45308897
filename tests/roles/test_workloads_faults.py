"""Faults between the role and the real API server. Nothing may be lost."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.support.relay import Fault
from tools.control_plane import free_port
from tools.kube import eventually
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


@pytest.mark.matrix
def test_no_write_starts_once_the_playbook_is_gone(ansible, relay, kube, namespace, variables, create):
    create("a", "b", "c")
    command = [Path(sys.executable).parent / "ansible-playbook", "podspec.core.workloads", "-e", json.dumps(variables)]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    workers = []

    def before(request):
        if request.is_write and request.name == "b":
            workers.extend(children_of(process.pid))
            process.send_signal(signal.SIGHUP)
            return Fault(503, silence=600)
        return None

    relay.before = before
    process = subprocess.Popen(command, env=ansible.environment, **quiet)
    assert process.wait(timeout=300) == -signal.SIGHUP
    assert workers
    eventually(lambda: not any(map(is_running, workers)), "the worker's end", 25)
    assert [request.name for request in relay.writes] == ["a", "b"]


@pytest.mark.matrix
def test_writes_to_a_distant_cluster_overlap(ansible, relay, kube, namespace, variables, create):
    create(*"abcdef")
    both_runs = threading.Barrier(2, timeout=25)

    def before(request):
        if request.is_write and request.name in "ad":
            both_runs.wait()
        time.sleep(0.35)

    relay.before = before
    # Without pipelining, each run needs a directory of its own for the module's file.
    ansible.environment["ANSIBLE_PIPELINING"] = "false"
    ansible.role("workloads", {**variables, "workloads_preflight": "skip"})
    assert not both_runs.broken
    assert tolerations(kube, namespace) == {name: [OURS] for name in "abcdef"}
    assert list((ansible.home / "remote").iterdir()) == []


def children_of(pid):
    files = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for file in files for child in file.read_text().split()]


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def kill_with_descendants(pid):
    """Ansible's workers leave its process group."""
    children = children_of(pid)
    os.kill(pid, signal.SIGKILL)
    for child in children:
        kill_with_descendants(child)


def test_an_api_server_that_is_down(ansible, cluster, variables):
    ansible.environment["KUBECONFIG"] = str(cluster.write_kubeconfig("down", "-", f"https://127.0.0.1:{free_port()}"))
    text = ansible.role("workloads", {**variables, "workloads_request_timeout": 2}, fails=True).text
    assert "cannot reach the cluster" in text
    assert "Nothing was written" in text
    assert "Traceback" not in text


@pytest.mark.matrix
def test_a_write_that_meets_silence_is_ended_and_tried_again(ansible, relay, kube, namespace, variables, create):
    create("a", "b", "c")
    silences = [Fault(is_forwarded=True, silence=600)]
    relay.before = lambda request: silences.pop() if silences and request.is_write and request.name == "b" else None
    run = ansible.role("workloads", {**variables, "workloads_request_timeout": 12}, keep="workloads_result.workloads")
    assert [row["action"] for row in run.kept] == ["changed"] * 3
    assert [request.name for request in relay.writes] == ["a", "b", "c"]
    assert tolerations(kube, namespace) == {name: [OURS] for name in "abc"}
