"""Predictions for whole workloads beside what the real controllers then do, and the preflight."""

import re
import subprocess

import pytest

from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._cluster.errors import ApiError
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._findings.check import Check, Preflight
from ansible_collections.podspec.core.plugins.module_utils._predict.candidate import Candidate
from ansible_collections.podspec.core.plugins.module_utils._predict.preflight import preflight
from tests.support.asking import asked
from tests.support.placement import POOL_TAINT, ZONE, apart, claiming, near, sized, spread
from tests.support.relay import relay_to
from tests.support.shop import DEDICATED, TYPO
from tools.binaries import program
from tools.environment import isolated_environment
from tools.kube import eventually


@pytest.mark.parametrize(
    ("settings", "fit"),
    [
        ({"containers": sized("1500m")}, 5),
        ({"containers": sized("0", ports=[{"containerPort": 80}]), "hostNetwork": True}, 3),
        ({"affinity": apart("web", ZONE)}, 2),
        ({"containers": sized("1"), "topologySpreadConstraints": spread("web")}, 5),
        ({"topologySpreadConstraints": spread("web", minDomains=3, matchLabelKeys=["pod-template-hash"])}, 2),
        ({"containers": sized("1"), "affinity": near("web"), "nodeSelector": {ZONE: "a"}}, 4),
    ],
    ids=["cpu", "host-network", "anti-affinity", "spread", "min-domains", "affinity"],
)
def test_as_many_replicas_are_bound_as_were_said_to_fit(shop, settings, fit):
    manifest = shop.workload(replicas=7, **settings)
    shop.check(manifest)
    result = shop.predict(manifest)
    assert [f"{fit} of 7 replicas fit" in warning for warning in shop.warned] == [True]
    hosts = shop.run(manifest, 7)
    assert (result["replicas_fit"], len(hosts)) == (fit, fit)
    assert set(hosts) <= set(result["nodes"])
    assert shop.predict(manifest)["replicas_fit"] == fit


def test_a_daemon_set_gains_and_loses_the_nodes_that_were_named(shop):
    manifest = shop.workload("DaemonSet", topologySpreadConstraints=spread("web", "pool"))
    first = shop.predict(manifest)
    assert first["gains"] == shop.run(manifest, 5) == ["a1", "a2", "b1", "cordoned", "pressed"]
    typo = shop.predict(shop.workload("DaemonSet", **TYPO))
    assert (typo["verdict"], typo["loses"]) == ("unschedulable", first["gains"])
    moved = shop.workload("DaemonSet", **DEDICATED)
    second = shop.predict(moved)
    assert (second["gains"], second["loses"]) == (["dedicated"], first["gains"])
    shop.kube.patch(moved, moved)
    eventually(lambda: shop.hosts() == second["nodes"], "the pods to move")


def test_an_update_that_was_said_to_stall_does(shop):
    shop.run(shop.workload(containers=sized("3"), **DEDICATED), 1)
    grown = shop.workload(containers=sized("4"), **DEDICATED)
    assert not shop.refusal(grown)
    result = shop.predict(grown)
    assert (result["verdict"], result["rollout_blocked"]) == ("fits", True)
    assert ["Set maxUnavailable to 1" in warning for warning in shop.warned] == [True]
    shop.kube.patch(grown, grown)
    eventually(lambda: len(shop.decided()) == 2, "the new pod")
    assert shop.hosts() == ["dedicated"]

    grown["spec"]["strategy"] = {"rollingUpdate": {"maxUnavailable": 1}}
    assert not shop.predict(grown)["rollout_blocked"]
    shop.kube.patch(grown, grown)
    eventually(lambda: len(shop.decided()) == len(shop.hosts()) == 1, "the update")


def test_each_mode_treats_a_typo_in_its_own_way(shop):
    manifests = [shop.workload(name="fine"), *(shop.workload(name=f"web-{number}", **TYPO) for number in range(50))]
    fine, *refused = preflight(
        ClusterReader(shop.api), list(map(Candidate, manifests)), Check(Preflight.FAIL, "mine"), shop.warned.append
    )
    assert (fine.refusal, fine.nodes_summary, len(refused)) == ("", "3 in shared (a1, a2, b1)", 50)
    assert all(
        re.search(r"fit no node.*mean dedicated \(1 node\).*`mine: warn`", placement.refusal) for placement in refused
    )
    assert (shop.check(*manifests, mode="skip"), shop.warned) == ([], [])
    assert [placement.verdict for placement in shop.check(*manifests)] == ["fits"] + 50 * ["unschedulable"]
    assert ["did you mean dedicated" in warning for warning in shop.warned] == [True]
    with pytest.raises(PodspecError, match="workloads_preflight cannot be 'wran'; did you mean warn"):
        shop.check(*manifests, mode="wran")


def test_workloads_that_fit_only_singly_are_a_warning(shop):
    anywhere = shop.workload(name="anywhere", containers=sized("4"), tolerations=[POOL_TAINT])
    web, api = (shop.workload(name=name, containers=sized("3"), **DEDICATED) for name in ("web", "api"))
    shop.check(anywhere, web, mode="fail")
    assert shop.warned == []
    assert [placement.verdict for placement in shop.check(web, api, mode="fail")] == ["fits", "fits"]
    (warning,) = shop.warned
    assert "singly but not together" in warning
    assert warning.startswith(f"Deployment {shop.name}/api: ")
    assert "0 of 1 replicas" in warning


def test_a_workload_that_needs_another_of_the_same_run_is_not_refused(shop):
    shop.run(shop.workload(name="leaver", containers=sized("3"), **DEDICATED), 1)
    follower = shop.workload(name="follower", affinity=near("comer"), **DEDICATED)
    comer = shop.workload(name="comer", containers=sized("3"), **DEDICATED)
    assert "Insufficient cpu" in shop.refusal(follower, comer)
    results = shop.check(follower, comer, shop.workload(name="leaver", containers=sized("3")), mode="fail")
    assert [placement.verdict for placement in results] == ["unknown", "unknown", "fits"]
    assert ["other workloads that change with it" in placement.message for placement in results] == [True, True, False]


def test_without_the_right_to_list_pods_the_nodes_are_still_checked(shop):
    api = shop.account("nodes", "resourcequotas")
    results = shop.check(shop.workload(affinity=near("db")), shop.workload(name="api"), mode="fail", api=api)
    assert [(placement.verdict, placement.nodes) for placement in results] == 2 * [("unknown", ["a1", "a2", "b1"])]
    (warning,) = shop.warned
    assert re.search(
        r"\[not_judged\] Placement was checked only in part: pods.* may not be listed.*may not create pods", warning
    )
    for settings, fix in ((TYPO, "did you mean dedicated"), ({"containers": sized("5")}, "lacks 1 of cpu")):
        assert fix in shop.refusal(shop.workload(**settings), api=api)


def test_without_the_right_to_list_nodes_admission_is_still_checked(shop):
    api = shop.account("resourcequotas")
    results = shop.check(shop.workload(**TYPO), shop.workload("DaemonSet"), mode="fail", api=api)
    assert [placement.verdict for placement in results] == ["unknown", "unknown"]
    (warning,) = shop.warned
    assert re.search(
        r"\[not_judged\] Placement was checked only in part: nodes.* may not be listed.*may not create pods", warning
    )
    assert "no PriorityClass with name absent" in shop.refusal(shop.workload(priorityClassName="absent"), api=api)


@pytest.mark.parametrize(
    ("readable", "words"),
    [
        (("nodes", "pods", "resourcequotas"), "may not create pods"),
        (("nodes", "pods"), "resourcequotas may not be listed"),
    ],
)
def test_strict_stops_for_what_an_account_may_not_check(shop, readable, words):
    refusal = shop.refusal(shop.workload(), api=shop.account(*readable), mode="strict")
    assert refusal.startswith("[not_judged] ")
    assert words in refusal
    assert shop.warned == []


def test_only_what_the_rules_need_is_read_and_only_once(plane, shop):
    with relay_to(plane) as relay:
        api = connect({"kubeconfig": str(relay.kubeconfig)})

        def lists(**settings):
            relay.requests.clear()
            shop.check(*(shop.workload(name=name, **settings) for name in ("web", "api")), api=api)
            return sorted(request.name for request in relay.requests if "limit=" in request.path)

        assert lists() == ["deployments", "horizontalpodautoscalers", "nodes", "pods", "resourcequotas"]
        assert lists(kind="Job") == ["jobs", "nodes", "pods", "resourcequotas"]
        assert lists(kind="Job", volumes=claiming("data")) == ["nodes", "persistentvolumeclaims"]
        assert relay.writes == []

        relay.requests.clear()
        twins = [shop.workload(name=name) for name in ("web", "api")]
        twins[1]["spec"] = twins[0]["spec"]
        shop.check(*twins, api=api)
        assert [request.name for request in relay.requests if request.method == "POST"] == ["pods"]
        assert not any(re.search("cluster-autoscaler|verticalpod|budgets", request.path) for request in relay.requests)

        relay.before = lambda request: 500 if request.name == "pods" else None
        with pytest.raises(ApiError, match="injected 500"):
            lists()


@pytest.mark.parametrize("output", ["json", "yaml"])
def test_a_snapshot_from_kubectl_gives_the_live_answer(plane, shop, tmp_path, output):
    shop.run(shop.workload(name="db", replicas=2, containers=sized("3"), affinity=apart("api")), 2)
    kinds = "nodes,pods,ns,limits,quota,runtimeclasses,priorityclasses,pvc,pv,csinodes,csidrivers"
    command = [program("kubectl"), "get", kinds, "-A", "-o", output]
    path = tmp_path / "snapshot"
    path.write_bytes(subprocess.check_output(command, env=isolated_environment(tmp_path, plane.kubeconfig)))
    definition = [shop.workload(name=name, replicas=9, containers=sized("1")) for name in ("db", "web", "api")]
    params = {"definition": definition, "namespace": None, "kubeconfig": str(plane.kubeconfig)}
    live = asked(**params)
    assert not live["warnings"]
    assert [result["replicas_fit"] for result in live["workloads"]] == [9, 4, 2]
    saved = asked(**params, snapshot=str(path))
    assert saved["workloads"] == live["workloads"]
    assert ["a snapshot cannot be asked" in warning for warning in saved["warnings"]] == [True]
