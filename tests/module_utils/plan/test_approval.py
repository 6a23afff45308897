"""`plan_id` and `approved`."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.host import Host
from tools.objects import workload

SHARED = {"node_selector": "pool=shared"}


@pytest.fixture
def plan_id(apply, cluster):
    return lambda *settings, **options: apply(*settings, host=Host(cluster.kubeconfig, True), **options).result[
        "plan_id"
    ]


def pod_patch(**spec):
    return {"spec": {"template": {"spec": spec}}}


def selector(kube, stored):
    return kube.get(stored)["spec"]["template"]["spec"].get("nodeSelector")


def recreated(kube, stored, manifest):
    kube.request("DELETE", f"{kube.path('apps/v1', 'Deployment', stored['metadata']['namespace'])}/web")
    return kube.create(manifest)


def test_the_id_covers_the_changes_and_nothing_that_moves_by_itself(kube, namespace, apply, plan_id):
    manifest = workload("Deployment", "web", namespace, replicas=0)
    web = kube.create(manifest)
    first = plan_id(SHARED)
    assert plan_id({"node_selector": "pool=dedicated"}) != first
    # Another cluster's object has another UID.
    web = recreated(kube, web, manifest)
    kube.patch(web, {"metadata": {"annotations": {"a": "b"}}, "spec": {"replicas": 2}})
    kube.patch(web, pod_patch(containers=[{"name": "app", "image": "app:2"}]))
    assert plan_id(SHARED, serial=1) == first
    assert apply(SHARED, approved=first).actions == {"web": "changed"}
    again = apply(SHARED, approved=first)
    assert (again.actions, "Nothing is left to change" in again.warnings[0]) == ({"web": "unchanged"}, True)

    undo = plan_id(state="absent")
    assert undo not in (first, plan_id(state="kept"))
    assert apply(state="absent", approved=[first, undo]).actions == {"web": "restored"}


@pytest.mark.parametrize("drift", ["a value", "a workload"])
def test_other_changes_are_not_written(kube, namespace, apply, plan_id, drift):
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    options = {"components": [{"all": True, "settings": SHARED}]}
    approved = plan_id(**options)
    if drift == "a value":
        kube.patch(web, pod_patch(nodeSelector={"pool": "dedicated"}))
    else:
        kube.create(workload("Deployment", "api", namespace, replicas=0))
    refused = apply(**options, approved=approved, fails=True)
    assert (refused.writes, set(refused.actions.values())) == ([], {"not_started"})
    assert f"is {approved}, and the plan_id is now {refused.result['plan_id']}" in refused.result["msg"]


def test_a_hidden_value_counts_but_cannot_be_tried_elsewhere(kube, namespace, plan_id):
    manifest = workload("Deployment", "web", namespace, replicas=0)
    web = kube.create(manifest)
    first = plan_id({"env": {"PIN": "1234"}})
    assert first == plan_id({"env": {"PIN": "1234"}}) != plan_id({"env": {"PIN": "1235"}})
    recreated(kube, web, manifest)
    assert plan_id({"env": {"PIN": "1234"}}) != first


def test_definitions_keep_their_id_whatever_the_cluster_makes_up_or_scales(kube, namespace, apply, plan_id):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "pin"}, "stringData": {"pin": "1234"}}

    def defining(*others, replicas=1):
        return {"components": [{"definition": [workload("Deployment", "web", namespace, replicas=replicas), *others]}]}

    others = service, workload("Job", "once", namespace)
    first = plan_id(**defining(*others, secret))
    assert first != plan_id(**defining(*others, {**secret, "stringData": {"pin": "1235"}}))
    assert set(apply(**defining(*others, secret), approved=first).actions.values()) == {"created"}

    before_scaling = plan_id(**defining(), defaults=SHARED), plan_id(**defining())
    kube.patch(workload("Deployment", "web", namespace), {"spec": {"replicas": 3}})
    assert (plan_id(**defining(), defaults=SHARED), plan_id(**defining())) == before_scaling
    assert plan_id(**defining(replicas=2), defaults=SHARED) != before_scaling[0]


@pytest.mark.parametrize("serial", [None, 1])
def test_a_retry_or_a_later_batch_with_other_changes_stops(kube, namespace, cluster, apply, plan_id, serial):
    api, web = (kube.create(workload("Deployment", name, namespace, replicas=0)) for name in ("api", "web"))

    class Meddled(Host):
        def write(self, *arguments):
            kube.patch(web, pod_patch(nodeSelector={"pool": "dedicated"}))
            return super().write(*arguments)

    options = {"components": [{"all": True, "settings": SHARED}], "serial": serial}
    done = apply(**options, approved=plan_id(**options), host=Meddled(cluster.kubeconfig), fails=True)
    assert done.actions == {"api": "changed", "web": "failed"}
    assert "no longer those that were approved" in done.result["msg"]
    assert (selector(kube, api), selector(kube, web)) == ({"pool": "shared"}, {"pool": "dedicated"})


@pytest.mark.parametrize("value", ["", " ", [], True, "latest"])
def test_a_lost_id_approves_nothing(apply, value):
    with pytest.raises(PodspecError, match=r"workloads_approved is .*give the plan_id"):
        apply(SHARED, approved=value)
