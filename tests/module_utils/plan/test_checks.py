"""The preflight as podspec.core.apply runs it."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.host import Host
from tests.support.placement import thing
from tools.objects import namespace as namespace_object
from tools.objects import workload

BATCH = {"node_selector": "pool=batch"}


def codes(done):
    return [finding["code"] for row in done.rows for finding in row["findings"]]


def test_strict_stops_what_fail_only_warns_of(namespace, apply):
    crowd = workload("Deployment", "crowd", namespace, replicas=3)
    components = [{"definition": crowd, "settings": {"resources": {"requests": {"cpu": 60}}}}]
    refused = apply(components=components, preflight="strict", fails=True)
    assert (refused.actions, codes(refused), refused.writes) == ({"crowd": "failed"}, ["too_few"], [])
    assert "set `workloads_preflight: fail`" in refused.result["msg"]


def test_a_declared_pool_lets_a_move_pass_and_a_bad_one_blocks_no_undo(kube, namespace, apply):
    kube.create(workload("Deployment", "web", namespace, replicas=0))
    done = apply(BATCH, preflight="strict", node_pools=[{"name": "batch", "labels": "pool=batch"}])
    assert [(row["action"], row["verdict"], row["pools"]) for row in done.rows] == [("changed", "unknown", ["batch"])]
    with pytest.raises(PodspecError, match=r"workloads_node_pools\[0\]: labels is missing"):
        apply(BATCH, node_pools=[{"name": "batch"}])
    assert apply(state="absent", node_pools=[{"name": "batch"}]).actions == {"web": "restored"}


@pytest.mark.parametrize("check_mode", [True, False])
def test_an_undo_to_a_pool_that_is_gone_goes_ahead_with_a_warning(cluster, kube, namespace, apply, check_mode):
    kube.create(workload("Deployment", "web", namespace, nodeSelector={"pool": "old"}))
    apply({"node_selector": "pool=shared"})
    done = apply(state="absent", preflight="strict", host=Host(cluster.kubeconfig, check_mode))
    assert (done.actions, codes(done)) == ({"web": "restored"}, ["unschedulable"])
    assert ["no node has pool=old" in warning for warning in done.warnings] == [True]


def test_an_undo_that_can_harm_no_ready_pod_goes_ahead_when_the_check_cannot_be_made(
    kube, namespace, apply, relay, relayed
):
    kube.create(workload("Deployment", "web", namespace, replicas=0))
    apply(BATCH)
    relay.before = lambda request: 400 if request.name == "nodes" else None
    done = apply(state="absent", preflight="fail", host=relayed)
    assert done.actions == {"web": "restored"}
    assert ["could not be checked: injected 400" in warning for warning in done.warnings] == [True]


def test_the_servers_warning_is_shown_once_before_the_write(cluster, kube, namespace, apply):
    kube.patch(namespace_object(namespace), {"metadata": {"labels": {"pod-security.kubernetes.io/warn": "baseline"}}})
    kube.create(workload("Deployment", "web", namespace, replicas=0))
    done = apply({"host_pid": True}, preflight="fail", host=Host(cluster.kubeconfig, check_mode=True))
    assert ['would violate PodSecurity "baseline:latest"' in warning for warning in done.warnings] == [True]


def test_a_quota_that_the_same_run_changes_counts_as_changed(kube, namespace, apply):
    quota = thing("ResourceQuota", "team", namespace, spec={"hard": {"pods": "0"}})
    kube.create(quota)
    web = {"definition": workload("Deployment", "web", namespace, replicas=2)}
    assert codes(apply(components=[web], preflight="fail", fails=True)) == ["unschedulable"]
    raised = {"definition": {**quota, "spec": {"hard": {"pods": "2"}}}}
    assert apply(components=[raised, web], preflight="strict").actions == {"team": "changed", "web": "created"}
