"""The cluster that users get: it outlives the play, and works without a kubelet."""

import http.client
import os
import shutil
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._test_cluster.lifecycle import ensure_cluster
from plugins.module_utils._test_cluster.control_plane import connect
from tests.support.docs import named_block
from tools import objects
from tools.binaries import program
from tools.kube import eventually

CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


@pytest.fixture
def directory(tmp_path):
    yield tmp_path / "cluster"
    shutil.rmtree(tmp_path / "cluster", ignore_errors=True)  # That ends a cluster which a failed test has left.


@pytest.fixture
def ensure(directory):
    def run(check_mode=False, warn=pytest.fail, **options):
        defaults = {"dir": str(directory), "state": "present", "nodes": [], "bin_dir": None}
        return ensure_cluster({**defaults, **options}, check_mode, warn)["changed"]

    return run


def processes_in(directory):
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(process / "cwd").startswith(str(directory)):
                found[int(process.name)] = (process / "comm").read_text().strip()
    return found


@pytest.mark.matrix
def test_a_cluster_from_start_to_end(offline_ansible, programs, directory, ensure):
    variables = {"test_cluster_dir": str(directory), "test_cluster_bin_dir": str(program("etcd").parent)}
    (offline_ansible.home / "guide.yml").write_text(named_block("docs/how-to/molecule.md", "play.yml"))
    command = ["ansible-playbook", "guide.yml", *(f"-e{name}={value}" for name, value in variables.items())]
    assert offline_ansible.command(*command).changed
    kube, processes = connect(directory / "kubeconfig"), processes_in(directory)
    assert len(processes) == 5
    assert {path.name: path.stat().st_mode & 0o777 for path in directory.iterdir()} == {
        "kubeconfig": 0o600,
        ".podspec-cluster": 0o700,
    }
    stranger = http.client.HTTPSConnection("127.0.0.1", kube._port, context=ssl._create_unverified_context())
    stranger.request("GET", "/version")
    assert stranger.getresponse().status == 401

    check_workloads(kube)
    assert not offline_ansible.command(*command).changed
    assert processes_in(directory) == processes
    check_nodes_follow_the_list(kube, ensure)

    (directory / "notes.txt").touch()
    assert ensure(check_mode=True, state="absent")
    assert processes_in(directory) == processes
    assert offline_ansible.role("test_cluster", {**variables, "test_cluster_state": "absent"}).changed
    eventually(lambda: not processes_in(directory), "the supervisor to end", timeout=5)
    assert [path.name for path in directory.iterdir()] == ["notes.txt"]
    assert not ensure(state="absent")


def check_workloads(kube):
    late = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "late"}}
    kube.create({**late, "provisioner": "example.com/disk", "volumeBindingMode": "WaitForFirstConsumer"})
    database = objects.workload("StatefulSet", "db", "shop")
    database["spec"]["volumeClaimTemplates"] = [
        {"metadata": {"name": "data"}, "spec": CLAIM},
        {"metadata": {"name": "log"}, "spec": {**CLAIM, "storageClassName": "late"}},
    ]
    job, homeless = (
        objects.workload("Job", "once", "shop"),
        objects.workload("Job", "no", "shop", nodeSelector={"pool": "db"}),
    )
    for manifest in (database, job, homeless):
        kube.create(manifest)
    eventually(lambda: kube.get(database)["status"].get("availableReplicas"), "the database")
    eventually(lambda: kube.get(job)["status"].get("succeeded"), "the Job")
    pods = {pod["metadata"]["labels"]["app"]: pod["spec"].get("nodeName") for pod in kube.items("v1", "Pod", "shop")}
    assert pods == {"db": "general-1", "once": "general-1", "no": None}
    assert [claim["status"]["phase"] for claim in kube.items("v1", "PersistentVolumeClaim")] == ["Bound"] * 2


def check_nodes_follow_the_list(kube, ensure):
    kube.create(objects.node("own", {}))
    nodes = [{"name": "db-1", "labels": "disk=ssd", "taints": "old:NoExecute", "cpu": 0.5, "memory": "1024Mi"}]
    assert [ensure(nodes=nodes, check_mode=check_mode) for check_mode in (True, False, False)] == [True, True, False]
    changed, own = kube.items("v1", "Node")
    assert (own["metadata"]["name"], changed["status"]["allocatable"]["cpu"]) == ("own", "500m")
    assert {key for key in changed["metadata"]["labels"] if "/" not in key} == {"disk"}
    assert [taint["key"] for taint in changed["spec"]["taints"]] == ["old"]


def test_a_program_that_fails_is_named_and_leaves_no_process(offline_ansible, programs, directory, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("kube-apiserver", "kube-scheduler", "kube-controller-manager"):
        (tmp_path / "bin" / name).symlink_to(program(name))
    (tmp_path / "bin" / "etcd").symlink_to(shutil.which("false"))
    variables = {"test_cluster_dir": str(directory), "test_cluster_bin_dir": str(tmp_path / "bin")}
    assert "etcd has ended with status 1" in offline_ansible.role("test_cluster", variables, fails=True).text
    assert not processes_in(directory)


def test_absent_spares_a_process_that_has_got_the_old_id(directory, ensure):
    (directory / ".podspec-cluster").mkdir(parents=True)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        (directory / ".podspec-cluster" / "supervisor.pid").write_text(str(other.pid))
        assert ensure(state="absent")
    assert (other.returncode, directory.exists()) == (0, False)


def test_a_kubeconfig_that_is_not_ours_stays(directory, ensure):
    directory.mkdir()
    (directory / "kubeconfig").write_text("mine")
    with pytest.raises(PodspecError, match="another cluster's; choose another directory"):
        ensure()
    assert not ensure(state="absent")
    assert (directory / "kubeconfig").read_text() == "mine"


def test_check_mode_starts_nothing(directory, ensure):
    assert ensure(check_mode=True)
    assert not directory.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": {"name": "a"}}, "test_cluster_nodes: expected a list"),
        ({"nodes": [{"name": "a", "label": {}}]}, r"test_cluster_nodes\[0\]: .* did you mean labels"),
        ({"nodes": [{"cpu": 1}]}, "name: give a name"),
        ({"nodes": [{"name": "Big_1"}]}, "name: give a name of lower-case"),
        ({"nodes": [{"name": "a"}] * 2}, "two nodes are named a"),
        ({"nodes": [{"name": "a", "memory": "4GB"}]}, "memory: '4GB' is not a quantity"),
        ({"nodes": [{"name": "a", "taints": [{"key": "a"}]}]}, "taints: a taint needs a key and an effect"),
        ({"bin_dir": "nowhere"}, "test_cluster_bin_dir: .* has no etcd, kube-apiserver"),
        ({}, "micromamba .* not on the PATH; install it, or set test_cluster_bin_dir"),
    ],
)
def test_errors(ensure, monkeypatch, tmp_path, options, message):
    for name in ("PATH", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(PodspecError, match=message):
        ensure(**options)
