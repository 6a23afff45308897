"""The preflight judges a part by the pods that it has now, or else by the settings alone."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.crds import resource
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, workload

ON_POOL = {"node_selector": {POOL_KEY: POOL_VALUE}, "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}


def test_a_part_without_pods_is_judged_by_its_settings(create):
    kafka = create("Kafka", kafka={})
    with pytest.raises(PodspecError, match=r"kafka.template.pod.*fit no node"):
        kafka.apply({"node_selector": ON_POOL["node_selector"]}, preflight="fail")
    [row] = kafka.apply(ON_POOL, preflight="fail").rows
    assert (row["verdict"], row["nodes"]) == ("fits", POOL_NODES)


def test_each_part_is_judged_by_its_own_workload(create, namespace):
    elastic = create("Elasticsearch", nodeSets=[{"name": "hot"}, {"name": "warm"}])
    elastic.own(workload("StatefulSet", "demo-es-hot", namespace, nodeSelector={"disktype": "ssd"}))
    elastic.own(workload("StatefulSet", "demo-es-warm", namespace, nodeSelector={"disktype": "tape"}))
    with pytest.raises(PodspecError, match=f"StatefulSet {namespace}/demo-es-warm") as refusal:
        elastic.apply(ON_POOL, preflight="fail")
    assert "demo-es-hot" not in str(refusal.value)
    assert elastic.apply(None, {"nodeSets[hot]": ON_POOL}, preflight="fail").rows[0]["nodes"] == ["dedicated-1"]


def test_what_the_settings_replace_does_not_count(create, namespace):
    prometheus = create("Prometheus", nodeSelector={"pool": "shared"})
    prometheus.own(
        workload("StatefulSet", "prometheus-demo", namespace, nodeSelector={"pool": "shared", "disktype": "hdd"})
    )
    done = prometheus.apply([{"node_selector": {"pool": None}}, ON_POOL], preflight="fail")
    assert done.rows[0]["nodes"] == ["dedicated-2"]


def test_resources_go_to_the_container_that_the_operator_made(create, namespace):
    kafka = create("Kafka", kafka={})
    kafka.own(workload("Deployment", "demo-kafka", namespace))
    with pytest.raises(PodspecError, match=r"demo-kafka.*[Ii]nsufficient cpu"):
        kafka.apply({"resources": {"requests": {"cpu": 100}}}, preflight="fail")


def test_pods_are_found_through_another_custom_resource(create, kube, namespace):
    kafka = create("Kafka", kafka={})
    between = kafka.own(resource("Shop", namespace))
    owner = {"apiVersion": between["apiVersion"], "kind": "Shop", "name": "demo", "uid": between["metadata"]["uid"]}
    spec = {
        "containers": [{"name": "kafka", "image": "a"}],
        "nodeName": "shared-1",
        "nodeSelector": {"disktype": "ssd"},
    }
    metadata = {"name": "demo-brokers-0", "namespace": namespace, "ownerReferences": [owner]}
    kube.create(
        {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {**spec, "terminationGracePeriodSeconds": 0}}
    )
    done = kafka.apply(ON_POOL, preflight="strict")
    assert (done.rows[0]["nodes"], done.warnings) == (["dedicated-1"], [])


def test_a_workload_of_no_known_part_is_named(create, namespace):
    kafka = create("Kafka", kafka={}, kafkaExporter={})
    kafka.own(workload("Deployment", "demo-bridge", namespace))
    refused = kafka.apply(ON_POOL, preflight="strict", fails=True)
    assert f"[not_judged] It owns Deployment {namespace}/demo-bridge, but no part" in refused.result["msg"]
    assert f"{{code: not_judged, kind: Kafka, namespace: {namespace}, name: demo}}" in refused.result["msg"]
    done = kafka.apply(ON_POOL, preflight="strict", accept="not_judged")
    assert [(finding["code"], finding["accepted"]) for finding in done.rows[0]["findings"]] == [("not_judged", True)]
    assert ["[not_judged] (accepted) It owns" in warning for warning in done.warnings] == [True]
    assert kafka.apply(ON_POOL, preflight="strict").warnings == []


def test_a_resource_whose_schema_cannot_tell_whether_it_has_pods_is_no_pass(custom_kind, apply, namespace):
    definition = {**custom_kind("Riddle"), "metadata": {"name": "demo", "namespace": namespace}, "spec": {"size": 1}}
    refused = apply(defaults=ON_POOL, components=[{"definition": definition}], preflight="strict", fails=True)
    assert "[not_judged] No schema tells whether it holds pods" in refused.result["msg"]


def test_a_whole_template_that_is_yet_to_be_created_is_judged(operator_kinds, apply, namespace):
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    definition = resource("Rollout", namespace, template=template, replicas=2)
    done = apply(defaults=ON_POOL, components=[{"definition": definition}], preflight="fail")
    assert (done.rows[0]["nodes"], done.warnings) == (POOL_NODES, [])


def test_a_replica_set_counts_as_one_that_will_be_replaced(create, namespace):
    revision = workload("ReplicaSet", "demo-6b7f9", namespace, nodeSelector={"disktype": "hdd"})
    rollout = create("Rollout", template={"spec": {"containers": [{"name": "app", "image": "app:1"}]}})
    rollout.own(revision)
    done = rollout.apply(ON_POOL, preflight="strict")
    assert (done.rows[0]["nodes"], done.warnings) == (["dedicated-2"], [])


def test_no_message_names_a_workload_that_does_not_exist(create, namespace):
    kafka = create("Kafka", kafka={})
    with pytest.raises(PodspecError) as refusal:
        kafka.apply({"node_selector": "pool=none"}, preflight="fail")
    [warning] = [
        text for text in kafka.apply({"node_selector": "pool=none"}, preflight="warn").warnings if "[uns" in text
    ]
    assert warning.startswith(f"Kafka {namespace}/demo (kafka.template.pod): ")
    assert "Deployment" not in f"{refusal.value} {warning}"
