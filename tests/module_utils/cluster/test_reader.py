import pytest

from ansible_collections.podspec.core.plugins.module_utils._cluster import api as api_module
from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._cluster.errors import ApiError, NotServedError
from ansible_collections.podspec.core.plugins.module_utils._cluster.kinds import BUILT_IN_KINDS
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._cluster.views import METADATA, View
from ansible_collections.podspec.core.plugins.module_utils._objects.reference import ObjectRef
from tools import objects

pytestmark = pytest.mark.matrix

NAMES = View(lambda manifest: manifest["metadata"]["name"])


def reader_through(relay, statuses=(), when=""):
    """Requests whose path holds `when` get these statuses in turn. None lets one through."""
    statuses = list(statuses)
    relay.before = lambda request: statuses.pop(0) if statuses and when in request.path else None
    return ClusterReader(connect({"kubeconfig": str(relay.kubeconfig)}))


def test_lists_are_read_in_pages(api, monkeypatch):
    monkeypatch.setattr(api_module, "PAGE_SIZE", 3)
    assert ClusterReader(api).list_objects("Node", None, NAMES) == objects.POOL_NODES + objects.SHARED_NODES


def test_the_built_in_kinds_are_as_the_api_server_serves_them(api):
    served = {str(kind): kind for kind in api.all_kinds()}
    assert [served[str(kind)] for kind in BUILT_IN_KINDS.values()] == list(BUILT_IN_KINDS.values())


def test_a_dry_run_stores_nothing(api, namespace):
    stored = api.dry_run(objects.workload("Deployment", "web", namespace), create=True)
    assert stored["spec"]["template"]["spec"]["dnsPolicy"] == "ClusterFirst"
    assert ClusterReader(api).get("Deployment", namespace, "web") is None


def test_a_refusal_carries_the_servers_reason(api, namespace):
    with pytest.raises(ApiError, match="containers: Required value") as refusal:
        api.dry_run(objects.workload("Deployment", "web", namespace, containers=[]), create=True)
    assert refusal.value.status == 422


def test_a_kind_that_is_not_served_has_no_objects_and_is_named_when_one_is_asked_for(api):
    reader = ClusterReader(api)
    assert reader.list_objects("DeploymentConfig") == reader.list_objects("NodePool.karpenter.sh") == []
    with pytest.raises(NotServedError, match="DeploymentConfig"):
        reader.get("DeploymentConfig", "default", "web")


def test_reads_wait_out_429_and_a_forbidden_list_is_not_an_empty_one(relay, namespace, kube):
    kube.create(objects.workload("CronJob", "a", namespace))
    reader = reader_through(relay, [429, 429, None, 403], "/cronjobs")
    assert reader.list_objects("CronJob", namespace, NAMES) == ["a"]
    assert reader.fresh().list_objects("CronJob", namespace) is None


def test_a_list_that_expires_between_pages_starts_again(relay, namespace, kube, monkeypatch):
    for name in "abcde":
        kube.create(objects.workload("CronJob", name, namespace))
    monkeypatch.setattr(api_module, "PAGE_SIZE", 2)
    assert reader_through(relay, [None, 410], "continue=").list_objects("CronJob", namespace, NAMES) == [*"abcde"]
    assert sum("/cronjobs" in request.path for request in relay.requests) == 6


def test_one_list_across_the_cluster_answers_every_later_question(relay, namespace, kube):
    kube.create(objects.workload("CronJob", "a", namespace))
    reader = reader_through(relay)
    reader.list_objects("CronJob")
    assert reader.list_objects("CronJob", namespace, NAMES) == ["a"]
    assert len(reader.list_objects("CronJob", namespace, METADATA)) == 1
    assert reader.get("CronJob", namespace, "a")["kind"] == "CronJob"
    assert reader.get("CronJob", namespace, "b") is None
    assert len(relay.requests) == 1


def test_an_object_is_read_by_itself_where_its_list_is_forbidden(relay, namespace, kube):
    stored = kube.create(objects.workload("CronJob", "a", namespace))
    reader = reader_through(relay, [403], "/cronjobs?")
    assert reader.get_by_listing(ObjectRef.of(stored), "batch/v1")["metadata"]["uid"] == stored["metadata"]["uid"]
