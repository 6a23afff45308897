"""Our own sums for quotas, beside what the real quota admission then does."""

import pytest

from tests.support.placement import findings, node, running, sized, thing, workload
from tools.kube import eventually


def limited(memory, **fields):
    return [{"name": "app", "image": "app:1", "resources": {"limits": {"memory": memory}}, **fields}]


def quota(hard, **spec):
    return thing("ResourceQuota", "team", "shop", spec={"hard": hard, **spec})


def test_a_pod_that_is_larger_than_the_quota_would_never_come_back(shop):
    shop.run(shop.workload("StatefulSet", containers=limited("1Gi")), 1)
    team = shop.limit({"limits.memory": "1Gi"})
    grown = shop.workload("StatefulSet", containers=limited("2Gi"))
    assert "quota team has 1Gi of its 1Gi limits.memory left, and a pod needs 2Gi" in shop.refusal(grown)
    assert list(shop.findings(grown)) == ["unschedulable"]
    assert not shop.refusal({**team, "spec": {"hard": {"limits.memory": "2Gi"}}}, grown, mode="strict")
    shop.kube.patch(grown, grown)
    eventually(lambda: shop.hosts() == [], "the pod to go")


def test_a_full_quota_blocks_a_surge_but_not_a_stateful_set(shop):
    for count, kind in enumerate(("Deployment", "StatefulSet"), 1):
        shop.run(shop.workload(kind, name=kind.lower(), containers=limited("512Mi")), count)
    shop.limit({"limits.memory": "1Gi"})
    changed = limited("512Mi", env=[{"name": "HEAP", "value": "512Mi"}])
    web, db = (shop.workload(kind, name=kind.lower(), containers=changed) for kind in ("Deployment", "StatefulSet"))
    assert list(shop.findings(web)) == ["rollout_blocked"]
    assert "quota team" in shop.refusal(web, mode="strict")
    assert not shop.refusal(web)
    assert list(shop.findings(db)) == ["downtime"]
    shop.kube.patch(db, db)
    eventually(lambda: shop.hosts() and "env" in str(shop.decided()[-1]["spec"]), "the new pod")


@pytest.mark.parametrize(
    ("limits", "fit"),
    [
        (quota({"pods": 3}), 3),
        (quota({"count/pods": 2, "cpu": 9}), 2),
        (quota({"requests.cpu": "1"}), 2),
        (quota({"requests.cpu": "499m"}), 0),
        (quota({"limits.memory": "1Gi"}), 0),
        (quota({"pods": 1}, scopes=["BestEffort"]), 5),
        (quota({"pods": 1}, scopes=["NotTerminating"]), 1),
        (
            quota(
                {"pods": 1}, scopeSelector={"matchExpressions": [{"scopeName": "PriorityClass", "operator": "Exists"}]}
            ),
            5,
        ),
        (quota({"services": 0}), 5),
    ],
)
def test_as_many_pods_are_created_as_the_quota_was_said_to_allow(shop, limits, fit):
    spec = dict(limits["spec"])
    shop.limit(spec.pop("hard"), **spec)
    manifest = shop.workload("ReplicaSet", 5, containers=sized("500m"))
    result = shop.predict(manifest)
    assert (result["replicas_fit"], list(findings(result))) == (
        fit,
        {0: ["unschedulable"], 5: []}.get(fit, ["too_few"]),
    )
    shop.run(manifest, fit)
    eventually(lambda: fit == 5 or "quota" in str(shop.kube.get(manifest)["status"].get("conditions")), "a refusal")
    assert len(shop.hosts()) == fit


def test_a_quota_that_runs_out_half_way_takes_a_pod_down(predict):
    cluster = [node("a"), *running("web", "a", "a", kind="StatefulSet", containers=sized("1")), quota({"cpu": "2500m"})]
    result = findings(predict(cluster, workload("StatefulSet", 2, containers=sized("1500m"))))
    assert list(result) == ["outage", "too_few"]
    assert result["outage"].startswith("Pod web-0 would be taken down")


def test_workloads_share_a_quota(predict):
    manifests = [workload(name=name, containers=sized("1")) for name in ("web", "api")]
    cluster = [node("a"), quota({"cpu": "1"})]
    assert findings(predict(cluster, *manifests)) == {}
    assert list(findings(predict(cluster, *manifests, together=True))) == ["not_together"]


def test_recreate_stops_its_pods_before_a_quota_refuses_the_replica_set(shop):
    recreate = {"strategy": {"type": "Recreate"}}
    shop.run(shop.workload(spec=recreate), 1)
    shop.limit({"count/replicasets.apps": 1})
    changed = shop.workload(spec=recreate, containers=sized("1"))
    assert "allows no more ReplicaSets" in shop.findings(changed)["outage"]
    shop.kube.patch(changed, changed)
    eventually(lambda: "exceeded quota" in str(shop.kube.get(changed)["status"]), "the refusal")
    assert shop.hosts() == []
