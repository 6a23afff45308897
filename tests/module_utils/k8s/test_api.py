import pytest

from ansible_collections.podspec.core.plugins.module_utils._k8s import api as api_module
from ansible_collections.podspec.core.plugins.module_utils._k8s.api import ApiError, NotServedError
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
