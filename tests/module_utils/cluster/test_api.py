import pytest

from ansible_collections.podspec.core.plugins.module_utils._cluster import api as api_module
from ansible_collections.podspec.core.plugins.module_utils._cluster.api import ApiError, NotServedError
from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tools import objects

pytestmark = pytest.mark.matrix


def test_lists_are_read_in_pages(api, monkeypatch):
    monkeypatch.setattr(api_module, "PAGE_SIZE", 3)
    names = api.items("v1", "Node", keep=lambda node: node["metadata"]["name"])
    assert names == objects.POOL_NODES + objects.SHARED_NODES


def test_a_dry_run_stores_nothing(api, namespace):
    stored = api.dry_run(objects.workload("Deployment", "web", namespace), create=True)
    assert stored["spec"]["template"]["spec"]["dnsPolicy"] == "ClusterFirst"
    assert api.get("apps/v1", "Deployment", namespace, "web") is None


def test_a_refusal_carries_the_servers_reason(api, namespace):
    with pytest.raises(ApiError, match="containers: Required value") as refusal:
        api.dry_run(objects.workload("Deployment", "web", namespace, containers=[]), create=True)
    assert refusal.value.status == 422


def test_an_unknown_kind_is_named(api):
    with pytest.raises(NotServedError, match="DeploymentConfig"):
        api.items("apps.openshift.io/v1", "DeploymentConfig")


def answers(relay, statuses, when):
    statuses = list(statuses)
    relay.before = lambda request: statuses.pop(0) if statuses and when in request.path else None
    return connect({"kubeconfig": str(relay.kubeconfig)})


def test_reads_wait_out_429_and_report_403(relay, namespace, kube):
    kube.create(objects.workload("CronJob", "a", namespace))
    api = answers(relay, [429, 429, None, 403], "/cronjobs")
    assert len(api.items("batch/v1", "CronJob", namespace)) == 1
    with pytest.raises(PodspecError, match="injected 403"):
        api.items("batch/v1", "CronJob", namespace)


def test_a_list_that_expires_between_pages_starts_again(relay, namespace, kube, monkeypatch):
    for name in "abcde":
        kube.create(objects.workload("CronJob", name, namespace))
    monkeypatch.setattr(api_module, "PAGE_SIZE", 2)
    api = answers(relay, [None, 410], "continue=")
    assert [each["metadata"]["name"] for each in api.items("batch/v1", "CronJob", namespace)] == [*"abcde"]
    assert sum("/cronjobs" in request.path for request in relay.requests) == 6
