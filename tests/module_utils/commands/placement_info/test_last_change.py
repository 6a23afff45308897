"""Who changed what, under the real controllers."""

import json
import re
import shlex

import pytest

from tests.support.asking import asked
from tests.support.kubectl import kubectl
from tools.kube import eventually
from tools.kubelet import Kubelet
from tools.objects import workload


def container(memory, **more):
    return {"name": "app", "image": "app:1", "resources": {"requests": {"memory": memory}}, **more}


@pytest.fixture
def start(kube, namespace):
    def run(kind, **options):
        web = kube.create(workload(kind, "web", namespace, containers=[container("1Gi")], **options))

        def is_ready():
            Kubelet(kube, namespace).sync()
            status = kube.get(web).get("status", {})
            return status.get("availableReplicas") or status.get("numberReady")

        eventually(is_ready, "the first pods")
        return web

    return run


@pytest.fixture
def why(cluster, kube, namespace):
    def ask(revision):
        def look():
            Kubelet(kube, namespace).sync()
            result = asked(cluster.kubeconfig, pending=True, namespace=namespace)
            changes = [row["last_change"] for row in result["workloads"] if "last_change" in row]
            return changes and changes[0]["revision"] == revision and (changes[0], result)

        return eventually(look, "the new revision")

    return ask


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_two_bad_patches_are_compared_with_the_healthy_revision(cluster, kube, namespace, start, why, kind):
    web = start(kind)

    def patch(manager, spec):
        body = json.dumps({"spec": {"template": {"spec": spec}}})
        kubectl(cluster, "patch", kind, "web", "-n", namespace, f"--field-manager={manager}", "-p", body)

    patch("night-shift", {"containers": [container("6400Gi", env=[{"name": "PIN", "value": "hunter2"}])]})
    why(revision=2)
    patch("day-shift", {"tolerations": [{"key": "spot", "operator": "Exists"}]})
    change, result = why(revision=3)
    assert (change["earlier_revision"], change["was_earlier_healthy"], change["other_fields"]) == (1, True, ["env"])
    assert [field["manager"] for field in change["fields"]] == ["night-shift", "day-shift"]
    line = r"spec.containers\[app\].resources.requests.memory: 1Gi -> 6400Gi, by night-shift at 2\d{3}-"
    assert re.search(line, "\n".join(result["table"]))
    assert "hunter2" not in str(result)

    kubectl(cluster, *shlex.split(re.search("`kubectl (.*?)`", change["way_back"])[1]))
    assert kube.get(web)["spec"]["template"]["spec"] == web["spec"]["template"]["spec"]


def test_our_own_change_is_undone_by_its_owner(start, why, apply):
    start("Deployment")
    apply({"node_selector": "pool=nowhere"}, owner="spot")
    change, _result = why(revision=2)
    assert [field["manager"] for field in change["fields"]] == ["podspec.core"]
    assert "`owner: spot` and `state: absent`" in change["way_back"]


def test_a_revision_that_has_rolled_out_is_not_blamed(cluster, kube, namespace, start):
    web = start("Deployment")
    kube.patch(web, {"spec": {"template": {"spec": {"containers": [container("2Gi")]}}}})

    def has_rolled_out():
        Kubelet(kube, namespace).sync()
        stored = kube.get(web)
        return stored["status"]["observedGeneration"] == 2 and "NewReplicaSetAvailable" in str(stored["status"])

    eventually(has_rolled_out, "the rollout")
    kube.patch(web, {"spec": {"replicas": 3}})
    [row] = eventually(lambda: asked(cluster.kubeconfig, pending=True, namespace=namespace)["workloads"], "new pods")
    assert "last_change" not in row
