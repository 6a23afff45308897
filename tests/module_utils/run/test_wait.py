import pytest

from tools.kube import eventually
from tools.kubelet import Kubelet
from tools.objects import workload


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_the_wait_ends_when_the_new_pods_are_ready(kube, namespace, apply, kind):
    kube.create(workload(kind, "web", namespace))
    with Kubelet(kube, namespace).running():
        eventually(lambda: "Running" in str(kube.items("v1", "Pod", namespace)), "the first pod")
        apply({"labels": {"new": "yes"}}, wait=True)
    pods = kube.items("v1", "Pod", namespace)
    assert {(pod["metadata"]["labels"].get("new"), pod["status"]["phase"]) for pod in pods} == {("yes", "Running")}


def test_a_time_out_gives_the_schedulers_reason_and_the_table(kube, namespace, apply):
    kube.create(workload("Deployment", "web", namespace))
    done = apply({"node_selector": "pool=dedicated"}, wait=True, wait_timeout=2, fails=True)
    assert "is Pending: 0/4 nodes" in done.rows[0]["msg"]
    assert done.result["msg"].endswith(f"These were written: Deployment {namespace}/web.")
    assert (done.result["changed"], done.result["table"][1].split()[2]) == (True, "changed")
