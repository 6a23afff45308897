import pytest

from tests.support.placement import (
    ARCH,
    POOL_TAINT,
    ZONE,
    apart,
    bound_claim,
    claiming,
    having,
    near,
    node,
    node_terms,
    pod,
    running,
    sized,
    spread,
    thing,
    workload,
)

PORT = [{"containerPort": 80, "hostPort": 80}]
SHARED = {"nodeSelector": {"pool": "shared"}}
CLUSTER = [
    node("shared-1", {"pool": "shared", ZONE: "a", "example.com/disk": "hdd"}),
    node("shared-2", {"pool": "shared", ZONE: "a"}),
    node("retired", {"pool": "old", ZONE: "a"}, cordoned=True),
    node("tiny", {"pool": "tiny"}, pods="1", cpu="1"),
    *(node(f"dedicated-{number}", {"pool": "dedicated", ZONE: "b"}, [POOL_TAINT]) for number in range(3)),
    pod("db", "shared-1", labels={"app": "db"}, containers=sized("3", ports=PORT), affinity=apart("batch", ZONE)),
    pod("proxy", "shared-2", containers=sized("1500m", ports=PORT), volumes=claiming("solo")),
    pod("filler", "tiny"),
    *bound_claim("data", "b"),
    *bound_claim("solo", "a", "ReadWriteOncePod"),
    thing("PriorityClass", "critical", value=10),
    thing("RuntimeClass", "gvisor", scheduling={"nodeSelector": {"pool": "dedicated"}}),
]


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"nodeSelector": {"pool": "dedicatd"}}, "no node has pool=dedicatd; did you mean dedicated (3 nodes)?"),
        ({"nodeSelector": {"pol": "shared"}}, "no node has pol=shared; did you mean the label pool (7 nodes)?"),
        ({"nodeSelector": {"disk": "hdd"}}, "did you mean the label example.com/disk (1 node)?"),
        ({"nodeSelector": {"xyz": "1"}}, "no node has xyz=1; none has a label xyz."),
        ({"nodeSelector": {"pool": "gpu"}}, "no node has pool=gpu; nodes have pool=dedicated, pool=shared,"),
        ({"nodeSelector": {"pool": "tiny", ZONE: "b"}}, f"no node has all of pool=tiny (1 node), {ZONE}=b (3 nodes)."),
        ({"affinity": node_terms(having("pool", "In", "x", "sharde"))}, "pool in (x, sharde); did you mean shared"),
        ({"affinity": node_terms({})}, "an empty node affinity term matches no node"),
        ({"nodeSelector": {"pool": "dedicated"}}, 'add the toleration "pool=dedicated:NoSchedule" (3 nodes).'),
        ({"nodeSelector": {"pool": "old"}}, "uncordon retired."),
        ({"nodeSelector": {"pool": "tiny"}}, "the best node, tiny, lacks room for another pod (its limit is 1)."),
        ({"nodeName": "shard-1"}, "no node is named shard-1; did you mean shared-1?"),
        ({"nodeName": "shared-1", "containers": sized("2")}, "the best node, shared-1, lacks 1 of cpu"),
        ({"containers": sized("3")}, "the best node, shared-2, lacks 500m of cpu (the pod requests 3). Or: add the"),
        ({"containers": sized("0", ports=PORT)}, "host port 80/TCP is taken, on shared-1 by shop/db"),
        ({"volumes": claiming("data"), **SHARED}, f"volume pv-data needs a node with {ZONE}=b"),
        ({"volumes": claiming("solo"), **SHARED}, "only one pod may use solo"),
        ({"volumes": claiming("dta")}, "there is no PersistentVolumeClaim dta; did you mean data?"),
        ({"affinity": near("cache")}, "the pod must run beside a pod with app=cache (by kubernetes.io/hostname)"),
        ({"affinity": apart("db", ZONE)}, "the pod must not run beside a pod with app=db"),
        ({"name": "batch"}, "the anti-affinity of pod shop/db keeps it off shared-1"),
        ({"name": "db", "topologySpreadConstraints": spread("db")}, "would have a skew of 2, and maxSkew is 1"),
        ({"topologySpreadConstraints": spread("web", "zone")}, f"did you mean the label {ZONE} (6 nodes)?"),
        ({"priorityClassName": "critcal"}, "there is no PriorityClass critcal; did you mean critical?"),
        ({"runtimeClassName": "kata"}, "there is no RuntimeClass kata; create it first."),
        ({"runtimeClassName": "gvisor", **SHARED}, "remove pool from the node selector"),
    ],
)
def test_the_message_gives_the_fix(predict, settings, fix):
    result = predict(CLUSTER, workload(**settings))
    assert (result["verdict"], result["nodes"], result["replicas_fit"]) == ("unschedulable", [], 0)
    assert fix in result["message"]


def test_the_message_opens_as_the_schedulers_does(predict):
    result = predict(CLUSTER, workload(nodeSelector={"pool": "dedicatd"}))
    assert result["message"].startswith(
        "0/7 nodes are available: 1 node(s) were unschedulable, 3 node(s) didn't match Pod's node affinity/selector, "
        "3 node(s) had untolerated taint(s). "
    )


def test_a_request_over_a_limit_ranges_default_limit_is_explained(predict):
    bounds = thing("LimitRange", "bounds", "shop", spec={"limits": [{"type": "Container", "default": {"cpu": "500m"}}]})
    result = predict([*CLUSTER, bounds], workload(containers=sized("1")))
    assert result["verdict"] == "unschedulable"
    assert "set a cpu limit of at least 1" in result["message"]


NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}
UNTIDY = [
    node("general-1", {"pool": "general", ARCH: "amd64"}),
    node("graviton-1", {"pool": "batch-arm", ARCH: "arm64"}, [POOL_TAINT], cpu="8"),
    node("batch-1", {"pool": "batch-large", ARCH: "amd64"}, cpu="2"),
    node("sick-1", {"pool": "sick"}, [NOT_READY], cpu="16"),
    node("drained-1", {"pool": "drained"}, [{**NOT_READY, "key": "node.kubernetes.io/unschedulable"}], cordoned=True),
    *running("web", "general-1"),
]


@pytest.mark.parametrize(
    ("settings", "offered", "not_offered"),
    [
        ({"containers": sized("99")}, "lacks 95 of cpu", "toleration"),
        ({"containers": sized("99"), "nodeSelector": {"pool": "batch-arm"}}, "lacks 91 of cpu", "toleration"),
        ({"containers": sized("6")}, "lacks 2 of cpu", "toleration"),
        ({"nodeSelector": {"pool": "sick"}}, "sick-1 is marked node.kubernetes.io/not-ready", "toleration"),
        ({"nodeSelector": {"pool": "drained"}}, "uncordon drained-1.", "toleration"),
        ({"nodeSelector": {"pool": "drained"}, "containers": sized("5")}, "lacks 1 of cpu", "uncordon"),
        ({"nodeSelector": {"pool": "batch"}}, "did you mean batch-large (1 node)?", "batch-arm"),
        ({"nodeSelector": {"pool": "batch"}, "containers": sized("3")}, "nodes have pool=", "did you mean"),
        (
            {"nodeSelector": {"pool": "batch-amr"}},
            'not enough: add the toleration "pool=dedicated:NoSchedule" (1 node), if its images run on arm64',
            "batch-large",
        ),
        ({"nodeSelector": {"pool": "generl", ARCH: "amd46"}}, "did you mean amd64", "toleration"),
    ],
)
def test_only_a_fix_that_works_is_offered(predict, settings, offered, not_offered):
    advice = predict(UNTIDY, workload(**settings))["message"].partition("To fix: ")[2]
    assert offered in advice
    assert not_offered not in advice


def test_admission_is_named_where_it_changed_the_value_at_fault(predict):
    defaults = thing(
        "LimitRange", "large", "shop", spec={"limits": [{"type": "Container", "defaultRequest": {"cpu": "50"}}]}
    )
    assert "admission raises its request for cpu from 0 to 50" in predict([*UNTIDY, defaults], workload())["message"]
    runtime = thing("RuntimeClass", "kata", scheduling={"nodeSelector": {"pool": "generl"}})
    message = predict([*UNTIDY, runtime], workload(runtimeClassName="kata"))["message"]
    assert "admission puts pool=generl into its node selector" in message
    assert "did you mean" not in message


@pytest.mark.parametrize(("tolerations", "is_offered"), [([POOL_TAINT], True), ([], False)])
def test_a_move_that_an_old_pin_blocks_is_offered_unpin_if_that_is_enough(predict, tolerations, is_offered):
    moved = workload(nodeSelector={ZONE: "a", "pool": "dedicated"}, tolerations=tolerations)
    message = predict([*CLUSTER, *running("web", "shared-2")], moved)["message"]
    assert (f"add `unpin: [{ZONE}]`" in message) == is_offered
