import pytest

from tests.support.placement import (
    ARCH,
    POOL_TAINT,
    PREFERRED,
    ZONE,
    findings,
    having,
    node,
    running,
    spread,
    workload,
)
from tests.support.shop import DEDICATED, TYPO

NODES = [
    node("a", {ZONE: "a", "pool": "old", "capacity": "spot", ARCH: "amd64"}),
    node("b", {ZONE: "b", "pool": "new", ARCH: "amd64"}, [{"key": "slow", "effect": "PreferNoSchedule"}]),
    node("c", {ZONE: "b", "pool": "new", ARCH: "arm64"}),
    node("d", {ZONE: "b", "pool": "dedicated"}, [POOL_TAINT]),
]


def preferring(term):
    return {"affinity": {"nodeAffinity": {PREFERRED: [{"weight": 1, "preference": term}]}}}


def avoiding(app, key=ZONE):
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {"podAntiAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term}]}}}


def spreading(app, key=ZONE, **options):
    return {"topologySpreadConstraints": spread(app, key, **{"whenUnsatisfiable": "ScheduleAnyway", **options})}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (preferring(having("capacity", "In", "sopt")), "no node has capacity=sopt; did you mean spot (1 node)?"),
        (preferring(having("pool", "In", "dedicated")), "no node that the pod may use has pool=dedicated"),
        ({"tolerations": [{**POOL_TAINT, "value": "dedicatd"}]}, 'did you mean "pool=dedicated:NoSchedule"?'),
        ({"tolerations": [{**POOL_TAINT, "effect": "NoExecute"}]}, 'did you mean "pool=dedicated:NoSchedule"?'),
        ({"tolerations": [{"key": "xyz", "operator": "Exists"}]}, 'The toleration "xyz" matches no taint.'),
        (spreading("web", "topology.kubernetes.io/zoen"), f"did you mean the label {ZONE} (4 nodes)?"),
        (spreading("web", "zoen"), f"did you mean the label {ZONE} (4 nodes)?"),
        (spreading("web", labelSelector=None), "it has no labelSelector"),
        (spreading("wbe", whenUnsatisfiable="DoNotSchedule"), "they lack app=wbe; did you mean app=web?"),
        (avoiding("wbe"), "no pod has app=wbe; did you mean app=web?"),
        (avoiding("web", "rack"), "over rack has no effect"),
    ],
)
def test_a_rule_that_matches_nothing_is_pointed_out(predict, settings, words):
    assert words in findings(predict(NODES, workload(**settings)))["no_effect"]


@pytest.mark.parametrize(
    "settings",
    [
        preferring(having("capacity", "In", "spot")),
        {"tolerations": [POOL_TAINT, {"operator": "Exists"}, {"key": "slow", "operator": "Exists"}]},
        {"tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists"}]},
        spreading("web"),
        avoiding("web"),
        avoiding("db"),
    ],
)
def test_a_rule_that_matches_something_is_not(predict, settings):
    assert findings(predict([*NODES, *running("db", "a")], workload(**settings))) == {}


@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [
        ({"pool": "old"}, {"pool": "new"}, True),
        ({"pool": "old"}, {"pool": "new", ARCH: "amd64"}, False),
        ({}, {"pool": "new"}, False),
    ],
)
def test_an_architecture_is_new_if_the_pods_were_not_allowed_on_it(predict, before, after, is_new):
    messages = findings(predict([*NODES, *running("web", "a", nodeSelector=before)], workload(nodeSelector=after)))
    assert ("may now land on arm64 (c)" in messages.get("new_architecture", "")) == is_new


def test_a_daemon_set_says_how_many_nodes_it_leaves(predict):
    nodes = [node(f"n{number}", {"pool": "infra" if number < 2 else "apps"}) for number in range(10)]
    pods = running("web", *(f"n{number}" for number in range(10)), kind="DaemonSet")
    messages = findings(predict(nodes + pods, workload("DaemonSet", nodeSelector={"pool": "infra"})))
    assert messages == {"loses_nodes": "It leaves 8 nodes of the 10 that it runs on: 8 in apps."}


@pytest.mark.parametrize(
    ("kind", "spec", "words"),
    [
        ("Deployment", {"paused": True}, "paused"),
        ("StatefulSet", {"updateStrategy": {"rollingUpdate": {"partition": 1}}}, "web-0 will not be replaced"),
        ("DaemonSet", {"updateStrategy": {"type": "OnDelete"}}, "OnDelete"),
        ("ReplicaSet", {}, "replaces no pod"),
    ],
)
def test_pods_that_stay_are_named(predict, kind, spec, words):
    assert (
        words in findings(predict([*NODES, *running("web", "a", "b", kind=kind)], workload(kind, 2, spec)))["pods_stay"]
    )
    assert findings(predict(NODES, workload(kind, 2, spec))) == {}


@pytest.mark.parametrize(("updated", "codes"), [(0, ["pods_stay"]), (2, [])])
def test_an_earlier_change_that_waits_behind_a_pause_is_named(predict, updated, codes):
    paused = workload("Deployment", 2, {"paused": True})
    # As the API server lists it: without its kind.
    stored = {**paused, "status": {"replicas": 2, "updatedReplicas": updated}}
    del stored["kind"]
    cluster = [*NODES, *running("web", "a", "b"), {"kind": "DeploymentList", "items": [stored]}]
    assert list(findings(predict(cluster, paused))) == codes


def test_a_stateful_set_with_a_pending_pod_is_stuck(shop):
    shop.run(shop.workload("StatefulSet", **TYPO), 1)
    assert "while web-0 is not ready" in shop.findings(shop.workload("StatefulSet"))["pods_stay"]


def test_a_write_that_leaves_the_template_alone_moves_no_pod(shop):
    manifest = shop.workload(spec={"strategy": {"type": "Recreate"}})
    shop.run(manifest, 1)
    stored = shop.kube.get(manifest)
    assert shop.findings({**stored, "spec": {**stored["spec"], "replicas": 2}}) == {}
    assert list(
        shop.findings({**manifest, "spec": shop.workload(spec={"strategy": {"type": "Recreate"}}, **DEDICATED)["spec"]})
    ) == ["downtime", "new_architecture"]


def test_an_undo_that_takes_no_ready_pod_down_only_warns(shop):
    [undone] = shop.check(shop.workload(name="undone", **TYPO), mode="strict", is_undo=True)
    [refused] = shop.check(shop.workload(name="set", **TYPO), mode="strict")
    assert (bool(undone.refusal), bool(refused.refusal)) == (False, True)
    (warning,) = shop.warned
    assert warning.startswith(f"Deployment {shop.name}/undone: [unschedulable] Pods would fit no node.")


ZONES = [node(name, {ZONE: name}) for name in "abc"]
HARD_SPREAD = {"topologySpreadConstraints": spread("web")}


@pytest.mark.parametrize(
    ("zones", "hosts", "spec", "constraint", "is_found"),
    [
        (2, "aa", {}, {}, True),
        (2, "ab", {}, {}, True),
        (2, "aa", {}, {"matchLabelKeys": ["pod-template-hash"]}, False),
        (2, "aa", {}, {"whenUnsatisfiable": "ScheduleAnyway"}, False),
        (2, "aa", {}, {"maxSkew": 2}, False),
        (2, "aa", {"strategy": {"type": "Recreate"}}, {}, False),
        (2, "", {}, {}, False),
        (3, "aa", {}, {}, False),  # Each new pod has an empty zone of its own.
    ],
)
def test_old_pods_may_leave_a_hard_spread_skewed(predict, zones, hosts, spec, constraint, is_found):
    manifest = workload("Deployment", 2, spec, topologySpreadConstraints=spread("web", **constraint))
    message = findings(predict([*ZONES[:zones], *running("web", *hosts)], manifest)).get("skewed_spread", "")
    assert ("`match_label_keys: [pod-template-hash]`" in message) is is_found


def test_a_spread_that_holds_today_is_not_warned_of_at_every_change(predict):
    cluster = [*ZONES[:2], workload("Deployment", 2, **HARD_SPREAD), *running("web", "a", "b")]
    assert findings(predict(cluster, workload("Deployment", 2, hostname="other", **HARD_SPREAD))) == {}


def test_a_snapshot_that_lacks_a_needed_kind_is_no_pass(predict, warned):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    assert "persistentvolumeclaims" in findings(predict(NODES, workload(volumes=volumes)))["not_judged"]
    assert findings(predict(NODES, workload())) == {}
    assert sum("a snapshot cannot be asked" in warning for warning in warned) == 2
    assert not any("claims" in warning for warning in warned)
