"""A rule for an amount applies to the deployer's value, however often it is run."""

import pytest

from tests.support.live import Live
from tools.objects import workload

HALVE = {"resources": {"requests": {"cpu": {"scale": 0.5}}, "limits": {"memory": {"default": "512Mi"}}}}


def app(cpu, **resources):
    return {"name": "app", "image": "app:1", "resources": {"requests": {"cpu": cpu}, **resources}}


def resources_of(web):
    return web.spec["containers"][0]["resources"]


def deploy(kube, web, container):
    spec = {"template": {"spec": {"containers": [container]}}}
    kube.patch(web.manifest, {"spec": spec})


@pytest.fixture
def web(kube, namespace):
    return Live(kube, workload("Deployment", "web", namespace, replicas=0, containers=[app("800m")]))


@pytest.mark.parametrize("has_other_owner", [False, True])
def test_the_deployers_new_value_is_the_new_base(kube, web, apply, has_other_owner):
    if has_other_owner:
        apply({"labels": {"team": "a"}}, owner="other")
    assert [apply(HALVE).result["changed"], apply(HALVE).result["changed"]] == [True, False]
    assert resources_of(web) == app("400m", limits={"memory": "512Mi"})["resources"]
    deploy(kube, web, app("3", limits={"memory": "2Gi"}))
    assert [apply(HALVE).result["changed"], apply(HALVE).result["changed"]] == [True, False]
    assert resources_of(web) == app("1500m", limits={"memory": "2Gi"})["resources"]
    apply(state="absent")
    assert resources_of(web) == app("3", limits={"memory": "2Gi"})["resources"]


def test_each_owners_rule_applies_to_what_the_earlier_owners_leave(web, apply):
    for owner in "abab":
        apply(HALVE, owner=owner)
    assert resources_of(web)["requests"] == {"cpu": "200m"}
    apply(state="absent", owner="a")
    assert resources_of(web) == app("400m", limits={"memory": "512Mi"})["resources"]
    apply(state="absent", owner="b")
    assert (web.template, web.record) == (web.original, None)
