"""A claim with no volume is judged as the volume controller and the scheduler would bind it."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._predict.pools.declared import read_node_pools
from tests.support.placement import HOST, ZONE, bound_claim, claiming, findings, having, node, thing, workload

NODES = [node("a", {ZONE: "a"}), node("b", {ZONE: "b"})]
IN_B = [{"matchLabelExpressions": [{"key": ZONE, "values": ["b"]}]}]


def storage_class(name, is_default=False, **fields):
    fields = {"provisioner": "disk.example.com", "volumeBindingMode": "WaitForFirstConsumer", **fields}
    manifest = thing("StorageClass", name, **fields)
    manifest["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": str(is_default).lower()}
    return manifest


def volume(name, host, size="1Gi", **spec):
    affinity = {"required": {"nodeSelectorTerms": [having(HOST, "In", host)]}}
    spec = {"storageClassName": "local", "accessModes": ["ReadWriteOnce"], "nodeAffinity": affinity, **spec}
    return thing("PersistentVolume", name, spec={**spec, "capacity": {"storage": size}})


def claim_spec(class_name):
    return {
        "storageClassName": class_name,
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
    }


def database(class_name=None, replicas=3, name="db", **pod):
    templates = [{"metadata": {"name": "data"}, "spec": claim_spec(class_name)}]
    return workload("StatefulSet", replicas, {"volumeClaimTemplates": templates}, name, **pod)


CLASSES = [
    storage_class("standard", is_default=True),
    storage_class("fast-ssd", allowedTopologies=IN_B),
    storage_class("early", volumeBindingMode="Immediate"),
    storage_class("local", provisioner="kubernetes.io/no-provisioner"),
]


@pytest.mark.parametrize(("class_name", "nodes"), [(None, ["a", "b"]), ("early", ["a", "b"]), ("fast-ssd", ["b"])])
def test_an_ordinary_new_stateful_set_fits(predict, class_name, nodes):
    result = predict([*NODES, *CLASSES], database(class_name))
    assert (result["verdict"], result["nodes"], result["replicas_fit"], findings(result)) == ("fits", nodes, 3, {})


@pytest.mark.parametrize(
    ("manifest", "fix"),
    [
        (database("fast-sdd"), "no StorageClass fast-sdd, which claim data-db-0 names; did you mean fast-ssd?"),
        (database(""), "has no class"),
        (database("local"), "needs 1Gi of class local, and no such volume is free"),
        (database("fast-ssd", nodeSelector={ZONE: "a"}), f"makes volumes only for {ZONE}=b"),
        (
            workload(volumes=[{"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec("erly")}}}]),
            "early?",
        ),
    ],
)
def test_a_claim_that_gets_no_volume_is_unschedulable(predict, manifest, fix):
    assert fix in findings(predict([*NODES, *CLASSES], manifest))["unschedulable"]


def test_a_free_volume_serves_one_claim(predict):
    volumes = [
        volume("one", "a"),
        volume("two", "b"),
        volume("small", "b", "1Mi"),
        volume("block", "b", volumeMode="Block"),
    ]
    result = predict([*NODES, *CLASSES, *volumes], database("local"))
    assert (result["replicas_fit"], list(findings(result))) == (2, ["too_few"])
    both = database("local", 1, "first"), database("local", 2)
    assert "not_together" in findings(predict([*NODES, *CLASSES, *volumes], *both, together=True))


def test_a_new_node_brings_no_volume(predict):
    cluster = [*NODES, *CLASSES, volume("one", "a")]
    pools = read_node_pools([{"name": "spare", "labels": {"pool": "spare"}}], "node_pools", pytest.fail)
    assert list(findings(predict(cluster, database("local", 2), node_pools=pools))) == ["too_few"]


def test_manifests_count_as_live_objects(predict):
    claim = thing("PersistentVolumeClaim", "data", "shop", spec=claim_spec("local"))
    result = predict(
        [*NODES, CLASSES[0]], CLASSES[-1], volume("one", "b"), claim, workload(replicas=2, volumes=claiming("data"))
    )
    assert (result["verdict"], result["nodes"], result["replicas_fit"]) == ("fits", ["b"], 2)


def test_a_driver_that_reports_its_room_is_believed(predict):
    driver = thing("CSIDriver", "disk.example.com", spec={"storageCapacity": True})
    reports = [
        thing(
            "CSIStorageCapacity",
            zone,
            storageClassName="standard",
            capacity=size,
            nodeTopology={"matchLabels": {ZONE: zone}},
        )
        for zone, size in (("a", "500Mi"), ("b", "1Ti"))
    ]
    assert predict([*NODES, *CLASSES, driver, *reports], database())["nodes"] == ["b"]


def test_a_volume_that_is_made_before_the_pod_has_a_node_may_be_out_of_reach(predict):
    drivers = {"drivers": [{"name": "disk.example.com", "topologyKeys": [ZONE]}]}
    cluster = [*NODES, *CLASSES, *(thing("CSINode", name, spec=drivers) for name in "ab")]
    assert predict(cluster, database("early"))["verdict"] == "fits"
    assert "does not wait" in findings(predict(cluster, database("early", nodeSelector={ZONE: "a"})))["unknown"]


def test_new_claims_count_against_a_quota(predict):
    quota = thing("ResourceQuota", "team", "shop", spec={"hard": {"requests.storage": "2Gi"}})
    assert "2 of 3 replicas fit" in findings(predict([*NODES, *CLASSES, quota], database()))["too_few"]


def test_without_the_classes_nothing_is_passed(predict):
    cluster = [*NODES, *bound_claim("other", "a")]
    assert "storageclasses are not in the snapshot" in findings(predict(cluster, database()))["not_judged"]
