"""`without_nodes` by itself, on snapshots."""

import pytest

from tests.support.asking import asked, by_name, codes, saved
from tests.support.placement import (
    HOST,
    POOL_TAINT,
    ZONE,
    apart,
    bound_claim,
    claiming,
    having,
    node,
    node_terms,
    pod,
    running,
    sized,
    spread,
    thing,
    workload,
)

NODES = [node("old-1", {"pool": "old", ZONE: "a"}), *(node(f"new-{at}", {"pool": "new", ZONE: "b"}) for at in (1, 2))]


@pytest.fixture
def drain(tmp_path):
    def run(*objects, **options):
        snapshot = saved(tmp_path / "cluster.json", *NODES, *objects)
        return asked(**{"snapshot": snapshot, "without_nodes": "pool=old", "fail_on": "strict", **options})

    return run


def ready(pods):
    return [
        {**each, "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}} for each in pods
    ]


def budget(name="web", **spec):
    spec = {"selector": {"matchLabels": {"app": "web"}}, **spec}
    return {**thing("PodDisruptionBudget", name, "shop", spec=spec), "apiVersion": "policy/v1"}


def test_what_is_pinned_what_merely_runs_there_and_what_is_lost(drain):
    result = drain(
        *running("pinned", "old-1", nodeSelector={"pool": "old"}),
        *running("free", "old-1", "new-1", volumes=[{"name": "cache", "emptyDir": {}}]),
        *running("apart", "old-1", "new-1", "new-2", affinity=apart("apart")),
        *running("db", "old-1", kind="StatefulSet", volumes=claiming("data")),
        *bound_claim("data", "a"),
        *running("agent", "old-1", kind="DaemonSet"),
        *running("elsewhere", "new-1"),
        pod("debug", "old-1"),
        workload("CronJob", name="nightly", nodeSelector={"pool": "old"}),
        workload("CronJob", name="typo", nodeSelector={"pool": "nope"}),
    )
    assert codes(result) == {
        "apart-1": ["unschedulable"],
        "db": ["unschedulable"],
        "debug": ["bare_pod"],
        "free-1": ["local_data"],
        "nightly": ["unschedulable"],
        "pinned-1": ["unschedulable"],
    }
    assert [name for name, row in by_name(result).items() if row["pinned"]] == ["db", "nightly", "pinned-1"]
    assert by_name(result)["free-1"]["nodes"] == ["new-1", "new-2"]
    assert [each["name"] for each in result["skipped_items"]] == ["agent"]


def test_the_rest_must_hold_it_all_at_once(drain):
    pods = [each for name in "xyz" for each in running(name, "old-1", cpu="3")]
    assert sorted(codes(drain(*pods)).values()) == [[], [], ["not_together"]]
    assert not drain(*pods[:2]).get("failed")
    spare = [{"name": "spare", "labels": {"pool": "spare"}}]
    assert sorted(codes(drain(*pods, node_pools=spare)).values()) == [[], [], ["unknown"]]


def test_the_page_shows_the_pods_that_stay_too(drain, tmp_path):
    drain(*running("web", "old-1", "new-1", "new-2"), report=str(tmp_path / "page.html"))
    assert '<td class="can">● 2 ✓</td><td class="going">● 1</td>' in (tmp_path / "page.html").read_text()


def test_the_data_of_every_pod_counts_and_not_only_that_of_the_first(drain):
    first, second = running("web", "old-1", "old-1")
    second = {**second, "spec": {**second["spec"], "volumes": [{"name": "cache", "emptyDir": {}}]}}
    assert codes(drain(first, second)) == {"web-1": ["local_data"]}


@pytest.mark.parametrize(("taints", "expected"), [([], ["wrong_os"]), ([POOL_TAINT], [])])
def test_linux_pods_are_not_sent_to_a_windows_node(tmp_path, taints, expected):
    nodes = [node(name, {"pool": name, "kubernetes.io/os": "linux"}) for name in ("old", "new")]
    nodes.append(node("win", {"kubernetes.io/os": "windows"}, taints))
    snapshot = saved(tmp_path / "cluster.json", *nodes, *ready(running("web", "old", "new")))
    assert codes(asked(snapshot=snapshot, without_nodes="old")) == {"web-1": expected}


def test_the_pool_that_goes_does_not_grow(drain):
    pinned, pools = running("web", "old-1", nodeSelector={"pool": "old"}), [{"name": "old", "labels": {"pool": "old"}}]
    assert codes(drain(*pinned, node_pools=pools)) == {"web-1": ["unschedulable"]}
    assert codes(drain(*pinned, node_pools=pools, without_nodes="old-1")) == {"web-1": ["unknown"]}


@pytest.mark.parametrize(
    ("budgets", "blocks"),
    [
        ([budget(maxUnavailable=0)], True),
        ([budget()], True),
        ([budget(minAvailable=2)], True),
        ([budget(minAvailable="51%")], True),
        ([budget(maxUnavailable=1), budget("second", minAvailable=0)], True),
        ([budget(maxUnavailable=0, selector={})], True),
        ([budget(maxUnavailable=0, selector=None)], False),
        ([budget(minAvailable="50%")], False),
        ([budget(maxUnavailable="1%")], False),
    ],
)
def test_budgets_that_never_allow_an_eviction(drain, budgets, blocks):
    assert codes(drain(*ready(running("web", "old-1", "new-1")), *budgets)) == {"web-1": ["eviction_blocked"] * blocks}


def deployed(name, *nodes, spec=None, **pod_spec):
    """Return a Deployment with its ReplicaSet, and a ready pod on each of the nodes."""
    deployment = workload("Deployment", len(nodes), spec, name, **pod_spec)
    replica_set = workload("ReplicaSet", len(nodes), None, f"{name}-1", **pod_spec)
    replica_set["metadata"]["ownerReferences"] = [{"kind": "Deployment", "name": name, "controller": True}]
    labels = replica_set["spec"]["template"]["metadata"]["labels"] = {"app": name, "pod-template-hash": "1"}
    replica_set["spec"]["selector"] = {"matchLabels": labels}
    pods = ready(running(name, *nodes, **pod_spec))
    return [deployment, replica_set, *({**each, "metadata": {**each["metadata"], "labels": labels}} for each in pods)]


def message(result, name="web"):
    return " ".join(finding["message"] for finding in by_name(result)[name]["findings"])


def test_a_cordoned_node_is_still_a_domain_of_a_spread(drain):
    everywhere = ("web", "old-1", "new-1", "new-2")
    result = drain(*deployed(*everywhere, topologySpreadConstraints=spread("web", HOST)))
    assert (codes(result), by_name(result)["web"]["verdict"]) == ({"web": ["unschedulable"]}, "unschedulable")
    assert (
        "it still counts old-1 despite a cordon or a taint, so give the constraint `nodeTaintsPolicy: Honor`"
        in message(result)
    )
    assert not drain(
        *deployed(*everywhere, topologySpreadConstraints=spread("web", HOST, nodeTaintsPolicy="Honor"))
    ).get("failed")


def test_why_offers_to_honour_taints_too(tmp_path):
    cordoned = node(
        "old-1", taints=[{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}], cordoned=True
    )
    pods = running("web", "new-1", "new-2", None, topologySpreadConstraints=spread("web", HOST))
    result = asked(snapshot=saved(tmp_path / "cluster.json", cordoned, *NODES[1:], *pods), pending=True)
    assert "`nodeTaintsPolicy: Honor`" in message(result, "web-1")


@pytest.mark.parametrize(
    ("limit", "ours", "besides"),
    [
        ({"minAvailable": 1}, [], ["eviction_blocked"]),
        ({"minAvailable": "100%"}, [], ["eviction_blocked"]),
        ({"maxUnavailable": 0}, [], ["eviction_blocked"]),
        ({"minAvailable": 2}, ["eviction_blocked"], []),
        (None, [], ["downtime"]),
    ],
)
def test_a_surge_gets_one_replica_past_what_stops_kubectl(drain, limit, ours, besides):
    result = drain(*deployed("web", "old-1"), *([budget(**limit)] if limit else []))
    assert (codes(result), bool(result.get("failed"))) == ({"web": ours}, bool(ours))
    assert [finding["code"] for finding in by_name(result)["web"]["kubectl_findings"]] == besides
    assert any("plain kubectl drain" in line for line in result["table"]) == bool(besides)


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        (deployed("web", "old-1", spec={"strategy": {"type": "Recreate"}}), "its strategy is Recreate"),
        (deployed("web", "old-1", spec={"strategy": {"rollingUpdate": {"maxSurge": 0}}}), "its maxSurge is 0"),
        (
            [*deployed("web", "old-1", volumes=claiming("data")), *bound_claim("data", "b")],
            "claim data is for one node",
        ),
        (deployed("web", "old-1", affinity=apart("web", "kubernetes.io/os")), "leave no node while the old pod runs"),
        (
            [*deployed("web", "old-1"), thing("ResourceQuota", "team", "shop", spec={"hard": {"pods": "1"}})],
            "quota team",
        ),
        (
            [
                *deployed("web", "old-1"),
                thing("Service", "canary", "shop", spec={"selector": {"pod-template-hash": "1"}}),
            ],
            "Service canary selects by pod-template-hash",
        ),
        ([*deployed("web", "old-1"), workload("DaemonSet", name="web")], "DaemonSet web selects its pods too"),
    ],
)
def test_where_no_surge_is_possible_the_downtime_says_why(drain, objects, cause):
    result = drain(*objects)
    assert (codes(result), result.get("failed")) == ({"web": ["downtime"]}, None)
    assert cause in message(result)


IGNORE = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}
FAIL_IF_KILLED = {"action": "FailJob", "onExitCodes": {"operator": "NotIn", "values": [1]}}


@pytest.mark.parametrize(
    ("spec", "failed", "fails"),
    [
        ({"backoffLimit": 0}, 0, True),
        ({"backoffLimit": 1}, 0, True),
        ({"backoffLimit": 2}, 0, False),
        ({}, 4, False),
        ({}, 5, True),
        ({"backoffLimitPerIndex": 0}, 0, True),
        ({"backoffLimitPerIndex": 1}, 9, False),
        ({"backoffLimit": 0, "podFailurePolicy": {"rules": [IGNORE, FAIL_IF_KILLED]}}, 0, False),
        ({"podFailurePolicy": {"rules": [FAIL_IF_KILLED, IGNORE]}}, 0, True),
    ],
)
def test_a_job_with_two_pods_to_evict(drain, spec, failed, fails):
    job = {**workload("Job", spec={"parallelism": 2, **spec}), "status": {"failed": failed}}
    result = drain(job, *ready(running("web", "old-1", "old-1", kind="Job", restartPolicy="Never")))
    assert (codes(result), bool(result.get("failed"))) == ({"web": ["job_fails"] * fails}, fails)


def test_a_budget_that_cannot_count_its_pods_blocks(drain):
    failure = {"type": "DisruptionAllowed", "status": "False", "reason": "SyncFailed", "message": "no scale"}
    failed = {**budget(maxUnavailable=1), "status": {"observedGeneration": 1, "conditions": [failure]}}
    assert codes(drain(*deployed("web", "old-1", "new-1"), failed)) == {"web": ["eviction_blocked"]}
    pods = ready(running("web", "old-1", "new-1", kind="Job", restartPolicy="Never"))
    assert codes(drain(workload("Job"), *pods, budget(maxUnavailable=1))) == {"web": ["eviction_blocked"]}
    assert codes(drain(workload("Job"), *pods, budget(minAvailable=1))) == {"web": []}


@pytest.mark.parametrize(
    ("annotations", "asks"),
    [
        ({"karpenter.sh/do-not-disrupt": "true"}, True),
        ({"karpenter.sh/do-not-disrupt": "false"}, False),
        ({"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}, True),
        ({"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}, False),
    ],
)
def test_any_one_pod_may_ask_to_stay(drain, annotations, asks):
    objects = deployed("web", "old-1", "old-1")
    objects[-1]["metadata"]["annotations"] = annotations
    assert codes(drain(*objects)) == {"web": ["asks_to_stay"] * asks}


def test_a_pod_that_tolerates_a_cordon_may_come_back(drain):
    assert codes(drain(*deployed("web", "old-1", tolerations=[{"operator": "Exists"}]))) == {"web": ["pods_stay"]}


def test_pods_that_wait_for_room_take_it_first(drain):
    objects = [*deployed("web", "old-1", containers=sized("3")), pod("busy", "new-1", cpu="4")]
    assert codes(drain(*objects)) == {"web": []}
    result = drain(*objects, pod("waiting", cpu="2"))
    assert codes(result) == {"web": ["unschedulable"]}
    assert "may take it first: shop/waiting" in message(result)
    assert codes(drain(*objects, pod("too-large", cpu="5"), pod("placeholder", cpu="2", priority=-1))) == {"web": []}


def test_the_pods_of_another_drain_take_their_room_first(drain):
    other = node("other", cordoned=True)
    objects = [*deployed("web", "old-1", containers=sized("3")), *running("theirs", "other", "other", cpu="3"), other]
    assert codes(drain(*objects)) == {"web": []}
    other["metadata"]["annotations"] = {"podspec.core/draining": "damaged"}
    assert codes(drain(*objects)) == {"web": ["unschedulable"]}


def test_a_controller_that_waits_for_quota_takes_it_first(drain):
    quota = thing("ResourceQuota", "team", "shop", spec={"hard": {"pods": "1"}})
    waiting = {**workload("StatefulSet", name="db"), "status": {"replicas": 0}}
    assert "the missing pods of StatefulSet db" in message(drain(*deployed("web", "old-1"), quota, waiting))


def test_room_that_only_one_order_of_the_nodes_would_find_is_not_counted_on(drain):
    small, large = (
        deployed("small", "old-1", "old-1", containers=sized("1")),
        deployed("large", "old-2", containers=sized("4")),
    )
    assert codes(drain(node("old-2", {"pool": "old"}), *small, *large))["large"] in (
        ["unschedulable"],
        ["not_together"],
    )
    assert codes(drain(*small, *deployed("large", "old-1", containers=sized("4")))) == {"large": [], "small": []}


def test_a_pin_comes_with_its_keys_and_its_deployer(drain):
    affinity = node_terms(having(ZONE, "In", "a"))
    objects = deployed("web", "old-1", nodeSelector={"pool": "old", "kubernetes.io/os": "linux"}, affinity=affinity)
    objects[0]["metadata"]["annotations"] = {
        "meta.helm.sh/release-name": "shop",
        "meta.helm.sh/release-namespace": "shop",
    }
    objects[0]["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm"
    text = message(drain(*objects))
    assert (f"`unpin: [pool, {ZONE}]`" in text, "Helm release shop/shop" in text) == (True, True)
