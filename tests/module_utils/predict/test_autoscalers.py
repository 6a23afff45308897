"""An autoscaler sets the number of replicas, and needs the requests that its metrics are measured against."""

import pytest

from tests.support.placement import autoscaler, findings, node, running, sized, thing, workload

NODES = [node("a", cpu="6")]
BARE = {"name": "app", "image": "app:1"}
PROXY = {"name": "proxy", "image": "proxy:1"}


def web(cpu="1", replicas=None, **spec):
    manifest = workload(replicas=replicas, **{"containers": sized(cpu), **spec})
    return {**manifest, "spec": {key: value for key, value in manifest["spec"].items() if value is not None}}


def scaled_object(annotations=None, **spec):
    manifest = thing("ScaledObject", "web", "shop", spec={"scaleTargetRef": {"name": "web"}, **spec})
    manifest["metadata"]["annotations"] = annotations
    return {**manifest, "apiVersion": "keda.sh/v1alpha1"}


def metric(name="cpu", container=None, **target):
    source = {"name": name, "target": target or {"type": "Utilization", "averageUtilization": 50}}
    if container:
        return {"type": "ContainerResource", "containerResource": {**source, "container": container}}
    return {"type": "Resource", "resource": source}


def measured(**percentages):
    sources = [{"name": name, "current": {"averageUtilization": value}} for name, value in percentages.items()]
    return {"currentMetrics": [{"type": "Resource", "resource": source} for source in sources]}


def live(*others, replicas=2, **spec):
    """Return a cluster in which the Deployment runs with a request of 100m."""
    spec = {"containers": sized("100m"), **spec}
    return [*NODES, web(replicas=replicas, **spec), *running("web", *["a"] * replicas, **spec), *others]


@pytest.mark.parametrize("is_given", [False, True], ids=["live", "manifest"])
@pytest.mark.parametrize(
    "scaler", [autoscaler(20, 30), scaled_object(minReplicaCount=20, maxReplicaCount=30)], ids=["hpa", "keda"]
)
def test_the_minimum_must_fit(predict, scaler, is_given):
    result = predict(NODES, scaler, web()) if is_given else predict([*NODES, scaler], web())
    assert (result["replicas_fit"], result["replicas"], result["max_replicas"]) == (6, 20, 30)
    assert f"6 of 20 replicas fit, and {scaler['kind']} web keeps it at 20" in findings(result)["too_few"]


@pytest.mark.parametrize(
    ("stated", "stored", "scaler", "count"),
    [
        (None, 4, None, 4),
        (2, 4, None, 2),
        (None, 4, autoscaler(2, 5), 4),
        (1, 4, autoscaler(2, 5), 4),
        (9, 4, autoscaler(2, 5), 5),
        (None, 0, autoscaler(2, 5), 0),
        (0, 4, autoscaler(2, 5), 0),
        (None, None, autoscaler(2, 5, status={"currentReplicas": 3}), 3),
        (None, None, autoscaler(2, 5, target="other"), 1),
        (None, 0, scaled_object(), 0),
        (None, 0, scaled_object(minReplicaCount=3), 3),
        (None, 0, scaled_object(minReplicaCount=3, idleReplicaCount=0), 0),
        (None, 4, scaled_object({"autoscaling.keda.sh/paused-replicas": "1"}, minReplicaCount=3), 1),
    ],
)
def test_the_count_is_the_live_one_within_the_bounds(predict, stated, stored, scaler, count):
    cluster = [*NODES, *([web(replicas=stored)] if stored is not None else []), *([scaler] if scaler else [])]
    assert predict(cluster, web(replicas=stated))["replicas"] == count


def test_an_autoscaler_of_another_kind_leaves_a_namesake_alone(predict):
    scaler = autoscaler(20, 30)
    scaler["spec"]["scaleTargetRef"] = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "web"}
    assert predict([*NODES, scaler], web(replicas=1))["replicas"] == 1


def test_the_row_says_whether_the_maximum_fits(predict):
    assert "maximum of 6 fits" in predict([*NODES, autoscaler(2, 6)], web())["message"]
    result = predict([*NODES, autoscaler(2, 7)], web())
    assert (result["max_replicas_fit"], findings(result)) == (6, {})
    assert "maximum of 7 does not fit, only 6" in result["message"]
    quota = thing("ResourceQuota", "team", "shop", spec={"hard": {"pods": "3"}})
    assert predict([*NODES, quota, autoscaler(2, 7)], web())["max_replicas_fit"] == 3


@pytest.mark.parametrize(
    ("metrics", "spec", "problem"),
    [
        (None, {"containers": [BARE]}, "the container app would have no cpu request"),
        (None, {"containers": [*sized("100m"), PROXY]}, "the container proxy"),
        (None, {"initContainers": [{**PROXY, "restartPolicy": "Always"}]}, "the container proxy"),
        (None, {"initContainers": [PROXY]}, None),
        (None, {"containers": sized("0")}, "would request no cpu"),
        (None, {"containers": [{**BARE, "resources": {"limits": {"cpu": "100m"}}}]}, None),
        (None, {"containers": [BARE, PROXY], "resources": {"requests": {"cpu": "100m"}}}, None),
        ([metric(container="app")], {"containers": [*sized("100m"), PROXY]}, None),
        ([metric(container="app")], {"containers": [BARE], "resources": {"requests": {"cpu": "1"}}}, "container app"),
        ([metric(container="app")], {"containers": sized("100m", name="web")}, "would have no container app"),
        ([metric(type="AverageValue", averageValue="1")], {"containers": [BARE]}, None),
        ([metric("memory")], {"containers": [BARE]}, None),
    ],
)
def test_a_lost_request_breaks_the_metric(predict, metrics, spec, problem):
    result = predict(live(autoscaler(metrics=metrics)), web("100m", **spec))
    assert problem in findings(result)["breaks_autoscaler"] if problem else "breaks_autoscaler" not in findings(result)


def test_a_limit_range_supplies_the_request(predict):
    limits = [{"type": "Container", "defaultRequest": {"cpu": "100m"}}]
    cluster = live(autoscaler(), thing("LimitRange", "defaults", "shop", spec={"limits": limits}))
    assert findings(predict(cluster, web(containers=[BARE]))) == {}


@pytest.mark.parametrize(
    "scaler",
    [
        autoscaler(metrics=[metric("memory")]),
        scaled_object(triggers=[{"type": "memory", "metricType": "Utilization", "metadata": {"value": "60"}}]),
    ],
)
def test_a_new_metric_needs_its_request(predict, scaler):
    assert "no memory request" in findings(predict(live(autoscaler()), scaler, web("100m")))["breaks_autoscaler"]


@pytest.mark.parametrize(
    ("cpu", "scaler", "move"),
    [
        ("10m", autoscaler(1, 50, [metric()]), "from 2 to 20 replicas, because"),
        ("10m", autoscaler(1, 8, [metric()]), "from 2 to 8 replicas, its maximum"),
        ("10m", autoscaler(2, 50, [metric()], status=measured(cpu=20)), "from 2 to 8 replicas"),
        ("50m", autoscaler(2, 50, [metric()], status=measured(cpu=20)), None),
        ("95m", autoscaler(1, 50, [metric()]), None),
        ("200m", autoscaler(1, 50, [metric()]), "from 2 to 1 replica, its minimum"),
        ("200m", autoscaler(1, 50, [metric(), metric("memory")]), None),
        ("10m", autoscaler(1, 50, [metric(type="AverageValue", averageValue="50m")]), None),
    ],
)
def test_a_changed_request_moves_the_count(predict, cpu, scaler, move):
    found = findings(predict(live(scaler), web(cpu)))
    assert move in found["moves_autoscaler"] if move else found == {}


def test_an_injected_sidecar_counts_on_both_sides(predict):
    pods = running("web", "a", "a", containers=[*sized("100m"), *sized("100m", name="mesh")])
    result = predict([*NODES, web("100m", replicas=2), *pods, autoscaler(1, 50, [metric()])], web("50m"))
    assert "from 2 to 3 replicas" in findings(result)["moves_autoscaler"]
    assert "from 200m to 150m" in findings(result)["moves_autoscaler"]


@pytest.mark.parametrize(
    ("spec", "is_overridden"),
    [
        ({}, True),
        ({"updatePolicy": {"updateMode": "Initial"}}, True),
        ({"updatePolicy": {"updateMode": "Off"}}, False),
        ({"resourcePolicy": {"containerPolicies": [{"containerName": "*", "mode": "Off"}]}}, False),
        (
            {"resourcePolicy": {"containerPolicies": [{"containerName": "app", "controlledResources": ["memory"]}]}},
            False,
        ),
        ({"targetRef": {"kind": "StatefulSet", "name": "web"}}, False),
    ],
)
def test_a_vertical_autoscaler_overrides_the_requests_that_it_manages(shop, spec, is_overridden):
    spec = {"targetRef": {"kind": "Deployment", "name": "web"}, **spec}
    vertical = {**thing("VerticalPodAutoscaler", "web", shop.name, spec=spec), "apiVersion": "autoscaling.k8s.io/v1"}
    found = shop.findings(vertical, shop.workload(containers=sized("100m")))
    assert ("sets containers[app].resources.requests.cpu" in found.get("overridden", "")) == is_overridden


def test_autoscalers_that_cannot_be_listed_matter_only_to_a_count_or_a_size(shop):
    shop.run(shop.workload(containers=sized("100m")), 1)
    api = shop.account("nodes", "pods", "resourcequotas", "deployments")
    resized, moved = shop.workload(containers=sized("50m")), shop.workload(containers=sized("100m", image="app:2"))
    assert "horizontalpodautoscalers" in shop.findings(resized, api=api)["not_judged"]
    assert "horizontalpodautoscalers" not in shop.findings(moved, api=api)["not_judged"]
