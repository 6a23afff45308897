"""Resources that share their pods with another: Strimzi's Kafka and its pools, and OLM's Subscription."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.fixtures.custom import Custom
from tests.support.crds import resource
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, workload

TOLERATION = {"key": POOL_KEY, "value": POOL_VALUE, "effect": "NoSchedule"}
SELECTOR = {"node_selector": {POOL_KEY: POOL_VALUE}}
ON_POOL = {**SELECTOR, "tolerations": [TOLERATION]}
CONTAINER = {"env": [{"name": "A", "value": "b"}]}
BROKERS = {
    "resources": {"requests": {"memory": "1Gi"}},
    "template": {"pod": {"tolerations": [TOLERATION], "tmpDirSizeLimit": "1Gi"}, "kafkaContainer": CONTAINER},
}
BOTH = [{"kind": "Kafka", "name": "demo"}, {"kind": "KafkaNodePool", "name": "demo"}]


@pytest.fixture
def create_pool(operator_kinds, apply, kube, namespace):
    def create_pool(**spec):
        manifest = resource("KafkaNodePool", namespace, replicas=1, **spec)
        manifest["metadata"]["labels"] = {"strimzi.io/cluster": "demo"}
        return Custom(apply, kube, manifest)

    return create_pool


def test_a_pools_new_blocks_start_as_the_kafkas(create, create_pool):
    kafka, pool = create("Kafka", kafka=BROKERS), create_pool()
    done, spec = pool.round_trip({**SELECTOR, "resources": {"requests": {"cpu": "1"}}}, preflight="strict")
    assert done.rows[0]["nodes"] == POOL_NODES
    assert spec["template"]["pod"].pop("affinity")
    assert (spec["template"], spec["resources"]) == (BROKERS["template"], {"requests": {"cpu": "1", "memory": "1Gi"}})
    assert kafka.stored == kafka.original


@pytest.mark.parametrize(
    ("version", "own", "pod_keys", "template_keys"),
    [
        ("0.49.0", {}, {"affinity", "tolerations", "tmpDirSizeLimit"}, {"pod"}),
        (
            "0.49.0",
            {"template": {"initContainer": {}}},
            {"affinity", "tolerations", "tmpDirSizeLimit"},
            {"pod", "initContainer"},
        ),
        ("0.45.1", {}, {"affinity", "tolerations", "tmpDirSizeLimit"}, {"pod", "kafkaContainer"}),
        ("0.45.1", {"template": {"initContainer": {}}}, {"affinity"}, {"pod", "initContainer"}),
        ("0.49.0", {"template": {"pod": {}}}, {"affinity"}, {"pod"}),
    ],
)
def test_only_what_the_brokers_get_today_is_carried(create, create_pool, kube, version, own, pod_keys, template_keys):
    kube.patch(create("Kafka", kafka=BROKERS).original, {"status": {"operatorLastSuccessfulVersion": version}})
    _done, spec = create_pool(**own).round_trip(SELECTOR)
    assert (set(spec["template"]["pod"]), set(spec["template"])) == (pod_keys, template_keys)


def test_a_pool_follows_its_kafka_on_the_next_run_and_inherits_again_after_undo(create, create_pool):
    kafka, pool = create("Kafka", kafka=BROKERS), create_pool()
    settings = {**SELECTOR, "resources": {"requests": {"cpu": "1"}}}
    pool.apply(settings)
    kafka.edit(kafka={"template": {"pod": {"tolerations": [{"operator": "Exists"}]}}})
    pool.apply(settings)
    assert pool.spec["template"]["pod"]["tolerations"] == [{"operator": "Exists"}]
    kafka.edit(kafka={"resources": {"requests": {"memory": "2Gi"}}, "template": {"pod": {"tolerations": None}}})
    pool.undo()
    assert pool.spec == pool.original["spec"]


def test_a_kafka_whose_pool_hides_it_is_overridden(create, create_pool, namespace):
    kafka = create("Kafka", kafka={})
    create_pool(template={"pod": {"tmpDirSizeLimit": "1Gi"}})
    with pytest.raises(PodspecError, match=rf"\[overridden\] KafkaNodePool {namespace}/demo has its own values"):
        kafka.apply(ON_POOL, preflight="strict")
    assert kafka.apply({"resources": {"requests": {"cpu": "1"}}}, preflight="strict").warnings == []


@pytest.mark.parametrize("own", [{}, {"template": {"pod": {"tmpDirSizeLimit": "1Gi"}}}])
def test_a_kafka_and_its_pool_move_and_come_back_together(create, create_pool, apply, own):
    kafka, pool = create("Kafka", kafka=BROKERS), create_pool(**own)
    settings = {**ON_POOL, "resources": {"requests": {"cpu": "1"}}}
    for action in ("changed", "unchanged"):
        done = apply(defaults=settings, components=BOTH, preflight="strict")
        assert [(row["action"], row["findings"]) for row in done.rows] == 2 * [(action, [])]
    apply(components=BOTH, state="absent")
    assert (kafka.spec, pool.spec) == (kafka.original["spec"], pool.original["spec"])


def test_a_pool_gets_no_block_while_its_kafka_cannot_be_read(create, create_pool, relay, relayed):
    create("Kafka", kafka=BROKERS)
    relay.before = lambda request: 403 if "/kafkas" in request.path else None
    with pytest.raises(PodspecError, match="would hide that of Kafka demo, which these credentials may not read"):
        create_pool().apply(SELECTOR, host=relayed)


@pytest.fixture
def operator(create, kube, namespace):
    """An operator that OLM has installed: its Subscription and its ClusterServiceVersion, which owns a Deployment."""
    pod_spec = {"containers": [{"name": "app", "image": "app:1"}], "nodeSelector": {"disktype": "ssd"}}
    deployments = [{"name": "web", "spec": {"template": {"spec": pod_spec}}}]
    version = create("ClusterServiceVersion", install={"spec": {"deployments": deployments}})
    version.own(workload("Deployment", "web", namespace, replicas=0, **pod_spec))
    subscription = create("Subscription", name="demo")
    kube.patch(subscription.original, {"status": {"installedCSV": "demo"}})
    return subscription, version


def test_follow_sets_the_subscription_of_an_operator_under_olm(operator, apply):
    subscription, version = operator
    options = {"components": [{"name": "web", "owned": "follow", "settings": ON_POOL}], "preflight": "strict"}
    (row,) = apply(**options).rows
    assert (row["kind"], row["nodes"]) == ("Subscription", ["dedicated-1"])
    # OLM puts this selector in the place of the operator's own, so that one is carried along.
    selector = {"disktype": "ssd", POOL_KEY: POOL_VALUE}
    assert subscription.spec["config"] == {"nodeSelector": selector, "tolerations": [TOLERATION]}
    assert apply(**options).actions == {"demo": "unchanged"}
    apply(**options, state="absent")
    assert (subscription.spec, version.stored) == (subscription.original["spec"], version.original)


def test_follow_sets_a_cluster_service_version_that_no_subscription_installed(operator, apply, kube):
    kube.delete(operator[0].original)
    (row,) = apply(components=[{"name": "web", "owned": "follow", "settings": ON_POOL}]).rows
    assert (row["kind"], row["action"]) == ("ClusterServiceVersion", "changed")


def test_a_cluster_service_version_is_overridden_by_its_subscription(operator):
    subscription, version = operator
    subscription.edit(config={"nodeSelector": {"disktype": "hdd"}})
    with pytest.raises(PodspecError, match=r"\[overridden\] Subscription \S+ has its own values"):
        version.apply(ON_POOL, preflight="strict")
