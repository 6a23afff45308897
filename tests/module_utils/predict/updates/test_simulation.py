"""Where updates come to rest. tools/differential_moves.py holds the same rules against the real controllers."""

import pytest

from tests.support.placement import (
    HOST,
    ZONE,
    apart,
    bound_claim,
    claiming,
    findings,
    node,
    pod,
    running,
    sized,
    thing,
    workload,
)

NODES = [
    node("a", {ZONE: "a", "pool": "old"}),
    node("b", {ZONE: "b", "pool": "old"}),
    node("c", {ZONE: "a", "pool": "new"}),
]
NEW = {"nodeSelector": {"pool": "new"}}
RECREATE = {"strategy": {"type": "Recreate"}}
TEMPLATES = {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}
DISKS = [*bound_claim("data-web-0", "a"), *bound_claim("data-web-1", "b")]


def rolling(surge, unavailable):
    return {"strategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}}


@pytest.mark.parametrize(
    ("spec", "codes"),
    [
        ({}, ["outage", "too_few"]),
        ({"podManagementPolicy": "Parallel"}, ["outage", "too_few"]),
        ({"updateStrategy": {"type": "OnDelete"}}, ["too_few", "pods_stay"]),
        ({"updateStrategy": {"rollingUpdate": {"partition": 2}}}, ["too_few", "pods_stay"]),
    ],
)
def test_a_database_cannot_leave_the_zone_of_its_disk(predict, spec, codes):
    cluster = [*NODES, *DISKS, *running("web", "a", "b", kind="StatefulSet")]
    messages = findings(predict(cluster, workload("StatefulSet", 2, {**TEMPLATES, **spec}, **NEW)))
    assert list(messages) == codes
    assert "outage" not in messages or all(words in messages["outage"] for words in ("Pod web-1", f"{ZONE}=b"))


@pytest.mark.parametrize(
    ("spec", "cpu", "codes"),
    [
        ({}, "1", []),
        (RECREATE, "1", ["downtime"]),
        ({}, "2", ["too_few"]),
        (RECREATE, "2", ["outage", "too_few"]),
        (rolling(1, 1), "2", ["outage", "too_few"]),
    ],
)
def test_whether_a_lack_of_room_takes_pods_down_depends_on_the_strategy(predict, spec, cpu, codes):
    cluster = [*NODES, *running("web", "a", "a", "b")]
    assert list(findings(predict(cluster, workload("Deployment", 3, spec, containers=sized(cpu), **NEW)))) == codes


def test_an_update_can_stick_though_all_its_replicas_would_fit(predict):
    cluster = [*NODES[:2], *running("web", "a", "b", containers=sized("1"))]
    grown = workload("Deployment", 2, rolling(0, 1), containers=sized("1"), affinity=apart("web", ZONE))
    assert findings(predict(cluster, grown)) == {}
    cluster = [NODES[0], *running("web", "a", "a", containers=sized("1"))]
    grown = workload(
        "Deployment", 2, rolling(0, 1), affinity=apart("web", HOST, mismatchLabelKeys=["pod-template-hash"])
    )
    result = predict(cluster, grown)
    assert (result["replicas_fit"], list(findings(result))) == (2, ["outage"])


@pytest.mark.parametrize(
    ("access", "driver", "spec", "selector", "codes"),
    [
        ("ReadWriteOnce", {}, {}, {"pool": "new"}, ["rollout_blocked"]),
        ("ReadWriteOnce", {}, {}, {}, ["rollout_blocked"]),
        ("ReadWriteOnce", {}, {}, {"pool": "old"}, []),
        ("ReadWriteOnce", {}, RECREATE, {"pool": "new"}, ["downtime"]),
        ("ReadWriteOnce", {"attachRequired": False}, {}, {"pool": "new"}, []),
        ("ReadWriteMany", {}, {}, {"pool": "new"}, []),
    ],
)
def test_a_disk_attaches_to_one_node(predict, access, driver, spec, selector, codes):
    cluster = [*NODES, *bound_claim("data", "a", access), thing("CSIDriver", "disk", spec=driver)]
    cluster += running("web", "a", volumes=claiming("data"))
    messages = findings(predict(cluster, workload(spec=spec, volumes=claiming("data"), nodeSelector=selector)))
    assert list(messages) == codes
    assert "rollout_blocked" not in messages or "strategy: {type: Recreate}" in messages["rollout_blocked"]


def test_a_disk_that_another_workload_holds_makes_recreate_an_outage(predict):
    cluster = [*NODES, *bound_claim("data", "a")]
    cluster += [own_pod for name in ("web", "task") for own_pod in running(name, "a", volumes=claiming("data"))]
    task, web = (workload(name=name, spec=RECREATE, volumes=claiming("data"), **NEW) for name in ("task", "web"))
    assert "Multi-Attach" in findings(predict(cluster, web))["outage"]
    assert list(findings(predict(cluster, task, web, together=True))) == ["downtime"]


@pytest.mark.parametrize(("cpu", "code"), [("1500m", "outage"), ("1", "downtime")])
def test_workloads_that_fit_singly_may_not_all_come_back(predict, cpu, code):
    names = ("web", "api", "db")
    cluster = [*NODES, *(own_pod for name in names for own_pod in running(name, "a"))]
    moved = [workload(name=name, spec=RECREATE, containers=sized(cpu), **NEW) for name in names]
    assert list(findings(predict(cluster, *moved))) == ["downtime"]
    assert next(iter(findings(predict(cluster, *moved, together=True)))) == code


def test_a_pending_pod_may_take_the_room_that_an_update_frees(predict):
    cluster = [NODES[0], *running("web", "a", containers=sized("3"))]
    changed = workload(spec=RECREATE, containers=sized("3"))
    assert "shop/eager" in findings(predict([*cluster, pod("eager", cpu="2")], changed))["outage"]
    assert "outage" not in findings(predict([*cluster, pod("huge", cpu="5")], changed))


def test_a_daemon_sets_pod_that_no_longer_fits_its_node_is_lost(predict):
    cluster = [*NODES[:2], *running("web", "a", "b", kind="DaemonSet"), pod("big", "b", "4")]
    assert findings(predict(cluster, workload("DaemonSet", containers=sized("1"))))["outage"].startswith(
        "Its pod on b "
    )


def test_a_workload_that_is_short_of_room_may_take_what_another_frees(predict):
    nodes = [node("a", cpu="3"), node("b", cpu="2")]
    cluster = [*nodes, *running("db", "a", "b", kind="StatefulSet", cpu="500m"), *running("web", "a", "b", cpu="1500m")]
    web, db = (
        workload(replicas=4, containers=sized("1500m")),
        workload("StatefulSet", 2, name="db", containers=sized("500m")),
    )
    assert findings(predict(cluster, db)) == {}
    assert "may, in some orders of events" in findings(predict(cluster, web, db, together=True))["outage"]


@pytest.mark.parametrize(("replicas", "fate"), [(2, "would be taken down"), (3, "may, in some orders of events")])
def test_an_outage_is_not_certain_while_a_replica_is_missing(predict, replicas, fate):
    cluster = [*NODES, *DISKS, *running("web", "a", "b", kind="StatefulSet")]
    assert fate in findings(predict(cluster, workload("StatefulSet", replicas, TEMPLATES, **NEW)))["outage"]


def test_two_versions_of_a_workload_do_not_compete(predict):
    cluster = [node("a", cpu="3"), *running("web", "a", cpu="2")]
    versions = [workload(spec=RECREATE, containers=sized(cpu)) for cpu in ("2", "3")]
    assert list(findings(predict(cluster, *versions, together=True))) == ["downtime"]


def stateful_set(replicas, policy, budget=None, **settings):
    rolling_update = {"partition": 0} if budget is None else {"partition": 0, "maxUnavailable": budget}
    spec = {"podManagementPolicy": policy, "updateStrategy": {"rollingUpdate": rolling_update}}
    return workload("StatefulSet", replicas, spec, **settings)


def stored_set(replicas, policy, budget=None, unready=()):
    """Return a StatefulSet on node a with its pods, of which those with the given ordinals crash."""
    pods = running("web", *replicas * ["a"], kind="StatefulSet")
    for ordinal, manifest in enumerate(pods):
        ready = {"type": "Ready", "status": "False" if ordinal in unready else "True"}
        manifest["status"] = {"phase": "Running", "conditions": [ready]}
    status = {"replicas": replicas, "readyReplicas": replicas - len(unready)}
    return [{**stateful_set(replicas, policy, budget), "status": status}, *pods]


@pytest.mark.parametrize(
    ("policy", "stored_budget", "budget", "unready", "lost"),
    [
        # Node c has room for one new pod.
        ("OrderedReady", 1, 3, (), "Pods web-3, web-4 would"),
        ("Parallel", 1, 3, (), "Pods web-1, web-3, web-4 would"),
        ("Parallel", 1, "50%", (), "Pods web-2, web-4 would"),
        ("Parallel", 1, 3, (0,), "Pods web-2, web-4 would"),
        ("Parallel", 1, "10%", (), "Pod web-3 would"),
        # The stored StatefulSet shows that the feature gate is off, so the API server drops the field.
        ("Parallel", None, 3, (), "Pod web-3 would"),
    ],
)
def test_max_unavailable_decides_how_many_replicas_are_lost(predict, policy, stored_budget, budget, unready, lost):
    cluster = [*NODES, *stored_set(5, policy, stored_budget, unready)]
    result = predict(cluster, stateful_set(5, policy, budget, containers=sized("3"), **NEW))
    assert findings(result)["outage"].startswith(lost)


@pytest.mark.parametrize(
    ("replicas", "policy", "budget", "unready", "codes"),
    [
        (2, "Parallel", None, (), []),
        (2, "Parallel", None, (0,), ["downtime"]),
        (2, "Parallel", None, (1,), []),  # The crashing pod goes first, and the other waits for its successor.
        (2, "Parallel", None, (0, 1), []),
        (3, "Parallel", None, (0,), []),
        (3, "Parallel", None, (0, 1), ["downtime"]),
        (2, "Parallel", 1, (0,), ["pods_stay"]),
        (3, "Parallel", 2, (0,), []),
        (3, "Parallel", 2, (0, 2), ["pods_stay"]),
        (2, "Parallel", 2, (), ["downtime"]),
        (2, "OrderedReady", "100%", (), ["downtime"]),
        (3, "OrderedReady", 2, (0,), ["pods_stay"]),
    ],
)
def test_what_unready_replicas_do_to_a_stateful_sets_update(predict, replicas, policy, budget, unready, codes):
    cluster = [*NODES, *stored_set(replicas, policy, budget, unready)]
    assert list(findings(predict(cluster, stateful_set(replicas, policy, budget, **NEW)))) == codes
