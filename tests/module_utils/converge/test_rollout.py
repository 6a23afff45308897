import pytest

from ansible_collections.podspec.core.plugins.module_utils._converge.rollout import wait_for_rollouts
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tools.kube import eventually
from tools.objects import mark_bound_pods_ready, workload


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_the_wait_ends_when_the_new_pods_are_ready(api, kube, namespace, apply, kind):
    kube.create(workload(kind, "web", namespace))
    rows = apply({"labels": {"new": "yes"}}).plan["rows"]

    def finished():
        try:
            wait_for_rollouts(api, rows, timeout=0)
        except PodspecError:
            mark_bound_pods_ready(kube, namespace)
            return False
        return True

    assert not finished()
    eventually(finished, "the rollout")
    pods = kube.items("v1", "Pod", namespace)
    assert {(pod["metadata"]["labels"].get("new"), pod["status"]["phase"]) for pod in pods} >= {("yes", "Running")}


def test_a_time_out_gives_the_schedulers_reason(api, kube, namespace, apply):
    kube.create(workload("Deployment", "web", namespace))
    rows = apply({"node_selector": "pool=dedicated"}).plan["rows"]
    eventually(lambda: "Unschedulable" in str(kube.items("v1", "Pod", namespace)), "the scheduler")
    with pytest.raises(PodspecError, match=r"Deployment .*/web: .*1 pod\(s\) pending: 0/4 nodes .*untolerated taint"):
        wait_for_rollouts(api, rows, timeout=0)
