import copy

import pytest

from tests.support.placement import (
    GPU,
    POOL_TAINT,
    ZONE,
    apart,
    bound_claim,
    claiming,
    having,
    near,
    node,
    pod,
    sized,
    spread,
    thing,
    workload,
)

NODES = [node("a", {ZONE: "a"}), node("b", {ZONE: "b"})]
WEB = {"app": "web"}
TEMPLATES = {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}


def legacy(kind, api_version, **pod_spec):
    return {**workload(replicas=3, spec={"selector": WEB}, **pod_spec), "kind": kind, "apiVersion": api_version}


def summary(result):
    return result["verdict"], result["replicas"], result["replicas_fit"]


@pytest.mark.parametrize(
    ("manifest", "replicas", "fit"),
    [
        (pod("web", cpu="3"), 1, 1),
        (workload("Deployment", 3, containers=sized("3")), 3, 2),
        (workload("Deployment", "3", containers=sized(1.5)), 3, 3),
        (workload("Deployment", 0), 0, 0),
        (workload("Deployment", 10**9), 10**9, 1000),
        (workload("StatefulSet", 3, containers=sized("3")), 3, 2),
        (workload("ReplicaSet", 3, containers=sized("3")), 3, 2),
        (workload("DaemonSet"), 2, 2),
        (workload("Job", spec={"parallelism": 5, "completions": 3}, containers=sized("3")), 3, 2),
        (workload("CronJob"), 1, 1),
        (legacy("ReplicationController", "v1", containers=sized("3")), 3, 2),
        (legacy("DeploymentConfig", "apps.openshift.io/v1", containers=sized("3")), 3, 2),
    ],
)
def test_every_kind_is_judged_and_left_unchanged(predict, manifest, replicas, fit):
    before = copy.deepcopy(manifest)
    result = predict(NODES, manifest)
    assert (*summary(result), result["nodes"]) == ("fits", replicas, fit, ["a", "b"])
    assert manifest == before


def test_a_workload_scaled_to_zero_is_judged_for_one_pod(predict):
    assert summary(predict(NODES, workload(replicas=0, containers=sized("5")))) == ("unschedulable", 0, 0)


def test_each_workload_is_judged_by_itself(predict):
    greedy = [workload(name=name, replicas=2, containers=sized("4"), affinity=apart("web")) for name in ("api", "web")]
    assert summary(predict(NODES, *greedy)) == ("fits", 2, 2)


@pytest.mark.parametrize(
    ("kind", "name", "owner", "labels", "is_own"),
    [
        ("Deployment", "web-5d8f-x", ("ReplicaSet", "web-5d8f"), WEB, True),
        ("Deployment", "web-api-5d8f-x", ("ReplicaSet", "web-api-5d8f"), WEB, False),
        ("Deployment", "web-old-x", ("ReplicaSet", "web-old"), {"app": "other"}, False),
        ("Deployment", "stray", None, WEB, False),
        ("ReplicaSet", "stray", None, WEB, True),
        ("StatefulSet", "web-0", ("StatefulSet", "web"), WEB, True),
        ("StatefulSet", "web-0", None, WEB, True),
        ("StatefulSet", "stray", None, WEB, False),
        ("StatefulSet", "web-x", ("DaemonSet", "web"), WEB, False),
        ("CronJob", "web-2900-x", ("Job", "web-2900"), {}, True),
    ],
)
def test_only_its_own_pods_make_room(predict, kind, name, owner, labels, is_own):
    result = predict([NODES[0], pod(name, "a", "3", labels, owner)], workload(kind, containers=sized("3")))
    assert result["verdict"] == ("fits" if is_own else "unschedulable")


@pytest.mark.parametrize(
    ("replicas", "strategy", "blocked"),
    [
        (2, {}, True),
        (2, {"type": "Recreate"}, False),
        (2, {"rollingUpdate": {"maxUnavailable": "50%"}}, False),
        (2, {"rollingUpdate": {"maxUnavailable": "10%", "maxSurge": 0}}, False),
        (1, {}, False),
    ],
)
def test_a_rolling_update_needs_room_or_leave_to_stop_a_pod(predict, replicas, strategy, blocked):
    old = [pod(f"web-1-{name}", name, "3", WEB, ("ReplicaSet", "web-1")) for name in "ab"]
    result = predict([*NODES, *old], workload(replicas=replicas, spec={"strategy": strategy}, containers=sized("3")))
    assert (*summary(result), result["rollout_blocked"]) == ("fits", replicas, replicas, blocked)
    assert ("rolling update could not start" in result["message"]) == blocked


def test_anti_affinity_by_revision_lets_an_update_start(predict):
    labels = {**WEB, "pod-template-hash": "1"}
    cluster = [*NODES, *(pod(f"web-1-{name}", name, "0", labels, ("ReplicaSet", "web-1")) for name in "ab")]
    assert predict(cluster, workload(replicas=2, affinity=apart("web")))["rollout_blocked"]
    by_revision = apart("web", matchLabelKeys=["pod-template-hash"])
    assert not predict(cluster, workload(replicas=2, affinity=by_revision))["rollout_blocked"]


def test_a_daemon_set_that_surges_needs_room_beside_each_old_pod(predict):
    cluster = [*NODES, pod("web-x", "a", "3", WEB, ("DaemonSet", "web"))]
    surge = {"updateStrategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}
    assert predict(cluster, workload("DaemonSet", spec=surge, containers=sized("3")))["rollout_blocked"]
    assert not predict(cluster, workload("DaemonSet", containers=sized("3")))["rollout_blocked"]


def test_a_daemon_set_says_which_nodes_it_cannot_serve(predict):
    result = predict([*NODES, pod("big", "b", "4")], workload("DaemonSet", containers=sized("1")))
    assert (*summary(result), result["gains"], result["loses"]) == ("fits", 2, 1, ["a"], [])
    assert "0/1 nodes are available: 1 Insufficient cpu. To fix: the best node, b, lacks 1 of cpu" in result["message"]


def test_a_runtime_class_gives_a_daemon_set_no_more_nodes(predict):
    cluster = [node("a", taints=[POOL_TAINT]), thing("RuntimeClass", "kata", scheduling={"tolerations": [POOL_TAINT]})]
    assert predict(cluster, workload(runtimeClassName="kata"))["verdict"] == "fits"
    assert predict(cluster, workload("DaemonSet", runtimeClassName="kata"))["verdict"] == "unschedulable"


def test_each_replica_of_a_stateful_set_follows_its_own_volume(predict):
    cluster = [*NODES, *bound_claim("data-web-0", "a"), *bound_claim("data-web-1", "b")]
    assert summary(predict(cluster, workload("StatefulSet", 2, TEMPLATES))) == ("fits", 2, 2)
    moved = predict(cluster, workload("StatefulSet", 2, TEMPLATES, nodeSelector={ZONE: "b"}))
    assert (*summary(moved), moved["nodes"]) == ("fits", 2, 1, ["b"])
    assert f"volume pv-data-web-0 needs a node with {ZONE}=a" in moved["message"]
    grown = predict(cluster, workload("StatefulSet", 4, TEMPLATES))
    assert summary(grown) == ("unknown", 4, 4)
    assert "claim data-web-2, which is not yet bound" in grown["message"]


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        (node("a", cordoned=True), "fits"),
        (node("a", taints=[POOL_TAINT]), "fits"),
        (node("a", taints=[{**POOL_TAINT, "effect": "NoExecute"}]), "unschedulable"),
        (node("a", cpu="500m"), "unschedulable"),
    ],
)
def test_a_pod_that_names_its_node_meets_only_the_kubelets_checks(predict, target, verdict):
    manifest = pod("web", "a", "1", affinity=near("absent"), topologySpreadConstraints=spread("web"))
    result = predict([target, node("b")], manifest)
    assert (result["verdict"], result["reasons"]["node(s) didn't match the requested node name"]) == (verdict, 1)


@pytest.mark.parametrize(("conditions", "verdict"), [([], "unschedulable"), ([{"reason": "Infeasible"}], "fits")])
def test_a_pod_that_is_being_resized_holds_its_larger_size(predict, conditions, verdict):
    def resizing(name, wish, held):
        state = {"name": "app", "resources": {"requests": {"cpu": held}}}
        return {**pod(name, "a", wish), "status": {"containerStatuses": [state], "conditions": conditions}}

    cluster = [NODES[0], resizing("shrinks", "100m", "2"), resizing("grows", "2", "100m")]
    assert predict(cluster, pod("web", cpu="1900m"))["verdict"] == verdict
    assert predict(cluster, pod("web", cpu="1901m"))["verdict"] == "unschedulable"


CROWDED = [
    NODES[0],
    pod("batch", "a", "3", priority=0, volumes=claiming("other")),
    thing("PriorityClass", "high", value=100),
    thing("PersistentVolumeClaim", "waiting", "shop", spec={}),
    thing("CSINode", "a", spec={"drivers": [{"name": "disk", "allocatable": {"count": 1}}]}),
    *bound_claim("data", "a"),
]


@pytest.mark.parametrize(
    ("settings", "named", "without_a_node"),
    [
        ({"priorityClassName": "high", "containers": sized("2")}, "preemption", "unschedulable"),
        ({"schedulerName": "volcano"}, "another scheduler, volcano", "unknown"),
        ({"resourceClaims": [{"name": "gpu"}]}, "resource claim gpu", "unschedulable"),
        ({"schedulingGates": [{"name": "quota"}]}, "scheduling gate quota", "unschedulable"),
        ({"volumes": claiming("waiting")}, "claim waiting, which is not yet bound", "unschedulable"),
        ({"volumes": [{"name": "tmp", "ephemeral": {}}]}, "ephemeral volume tmp", "unschedulable"),
        ({"volumes": [{"name": "lun", "iscsi": {}}]}, "the disk of volume lun", "unschedulable"),
        ({"volumes": claiming("data")}, "volumes that a node can attach", "unschedulable"),
        ({"runtimeClassName": "kata"}, "runtimeclasses, which are not in the snapshot", "unknown"),
        (
            {"affinity": near("db", namespaceSelector={"matchLabels": WEB})},
            "namespaces, which are not",
            "unschedulable",
        ),
    ],
)
def test_what_is_not_modelled_is_named_unless_it_cannot_matter(predict, settings, named, without_a_node):
    result = predict(CROWDED, workload(**settings))
    assert result["verdict"] == "unknown"
    assert named in result["message"]
    assert predict(CROWDED, workload(**settings, nodeSelector={"pool": "none"}))["verdict"] == without_a_node


def test_the_default_priority_class_may_preempt(predict):
    default = thing("PriorityClass", "normal", value=10, globalDefault=True)
    assert predict(CROWDED, workload(containers=sized("2")))["verdict"] == "unschedulable"
    assert predict([*CROWDED, default], workload(containers=sized("2")))["verdict"] == "unknown"


def test_manifests_beside_a_workload_stand_in_for_missing_objects(predict):
    web = workload(volumes=claiming("new"), priorityClassName="new")
    planned = [thing("PersistentVolumeClaim", "new", "shop"), thing("PriorityClass", "new", value=-1)]
    assert predict(CROWDED, web)["verdict"] == "unschedulable"
    assert "claim new, which is not yet bound" in predict(CROWDED, *planned, thing("Service", "web"), web)["message"]


@pytest.mark.parametrize(("priority", "verdict"), [(0, "unschedulable"), (-1, "unknown")])
def test_the_scheduler_may_preempt_for_a_claim_of_the_same_name_elsewhere(predict, priority, verdict):
    users = [
        pod("holder", "a", volumes=claiming("solo")),
        pod("namesake", "b", namespace="other", priority=priority, volumes=claiming("solo")),
    ]
    cluster = [*NODES, *users, *bound_claim("solo", "b", "ReadWriteOncePod")]
    assert predict(cluster, workload(volumes=claiming("solo")))["verdict"] == verdict


def test_the_scheduler_takes_one_eviction_to_free_a_claim_that_two_pods_hold(predict):
    users = [pod(name, name, priority=priority, volumes=claiming("solo")) for name, priority in (("a", 0), ("b", -1))]
    cluster = [*NODES, *users, *bound_claim("solo", "b", "ReadWriteOncePod")]
    assert predict(cluster, workload(volumes=claiming("solo")))["verdict"] == "unknown"


def test_a_daemon_sets_nodes_are_chosen_without_its_runtime_class(predict):
    cluster = [*NODES, thing("RuntimeClass", "kata", scheduling={"nodeSelector": {ZONE: "a"}})]
    assert summary(predict(cluster, workload("DaemonSet", runtimeClassName="kata"))) == ("fits", 2, 1)


def test_each_pod_of_a_stateful_set_has_labels_of_its_own(shop):
    rule = apart("web", matchLabelKeys=["apps.kubernetes.io/pod-index"])
    manifest = shop.workload("StatefulSet", 4, affinity=rule, nodeSelector={ZONE: "a"})
    assert summary(shop.predict(manifest)) == ("fits", 4, 4)
    assert len(shop.run(manifest, 4)) == 4


def node_of_version(version, name="a"):
    manifest = node(name)
    manifest["status"]["nodeInfo"] = {"kubeletVersion": version}
    return manifest


@pytest.mark.parametrize(
    ("version", "resource", "verdict"),
    [
        ("v1.36.0", GPU, "unknown"),
        ("v1.36.0", "deviceclass.resource.kubernetes.io/gpus", "unknown"),
        ("v1.34.0", "deviceclass.resource.kubernetes.io/gpus", "unschedulable"),
        ("v1.36.0", "example.com/other", "unschedulable"),
    ],
)
def test_a_device_class_may_serve_an_extended_resource(predict, version, resource, verdict):
    devices = {**thing("DeviceClass", "gpus", spec={"extendedResourceName": GPU}), "apiVersion": "resource.k8s.io/v1"}
    containers = [{"name": "app", "resources": {"limits": {resource: 1}}}]
    assert predict([node_of_version(version), devices], workload(containers=containers))["verdict"] == verdict


@pytest.mark.parametrize(
    ("version", "verdict"), [("v1.33.4", "fits"), ("v1.34.3", "unschedulable"), ("v1.35.0", "fits")]
)
def test_only_one_version_lets_not_in_reach_every_namespace(predict, version, verdict):
    elsewhere = having("kubernetes.io/metadata.name", "NotIn", "shop")
    cluster = [node_of_version(version), pod("db", "a", labels={"app": "db"})]
    assert predict(cluster, workload(affinity=apart("db", namespaceSelector=elsewhere)))["verdict"] == verdict


@pytest.mark.parametrize(("operator", "nodes"), [("Gt", ["high"]), ("Lt", ["low"])])
def test_a_toleration_may_compare_numbers(predict, operator, nodes):
    levels = {"low": "800", "even": "900", "high": "950", "odd": "gold"}
    cluster = [
        node(name, taints=[{"key": "sla", "value": value, "effect": "NoSchedule"}]) for name, value in levels.items()
    ]
    assert (
        predict(cluster, workload(tolerations=[{"key": "sla", "operator": operator, "value": "900"}]))["nodes"] == nodes
    )


def test_a_pod_that_is_being_resized_as_a_whole_holds_its_larger_size(predict):
    shrinking = {
        **pod("big", "a", resources={"requests": {"cpu": "1"}}),
        "status": {"resources": {"requests": {"cpu": "3"}}},
    }
    assert [predict([NODES[0], shrinking], pod("web", cpu=cpu))["verdict"] for cpu in "12"] == ["fits", "unschedulable"]
