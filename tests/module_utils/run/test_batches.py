"""Batches, the wait and rollbacks, under the real controllers."""

import json
import re
import threading
from contextlib import suppress
from functools import partial

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._report.result_document import document_of
from ansible_collections.podspec.core.plugins.module_utils._run import await_rollouts
from tests.support.host import Host
from tests.support.live import RECORD
from tests.support.placement import budget, sized
from tests.support.relay import Fault
from tools.kube import KubeError, eventually
from tools.kubelet import is_ready
from tools.objects import POOL_KEY, POOL_VALUE, workload

MOVE = {
    "node_selector": "pool=dedicated",
    "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule",
    "env": {"KEY": "hunter2"},
}
EVERYTHING = [{"all": True, "settings": MOVE}]


@pytest.mark.parametrize("serial", [0, -1, "half", "0%", "120%", 1.5, True])
def test_a_bad_serial_is_refused_before_any_read(relay, relayed, apply, serial):
    with pytest.raises(PodspecError, match=r"workloads_serial is .*; give a count of 1 or more"):
        apply(host=relayed, serial=serial)
    assert relay.requests == []


@pytest.mark.parametrize("serial", [2, "50%"])
def test_check_mode_shows_the_batches_in_the_order_of_components_and_names(cluster, kube, namespace, apply, serial):
    for name, kind in zip("dcbae", ["CronJob", "StatefulSet", "Deployment", "CronJob", "Deployment"]):
        kube.create(workload(kind, name, namespace, replicas=0))
    notes = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "notes"}}
    components = [{"name": "e"}, *EVERYTHING, {"definition": notes}]
    done = apply(host=Host(cluster.kubeconfig, check_mode=True), components=components, serial=serial)
    assert {row["name"]: row["batch"] for row in done.rows} == {"notes": 1, "e": 1, "a": 1, "b": 2, "c": 2, "d": 3}
    assert "BATCH" in done.result["table"][0]


def test_a_batch_starts_when_the_one_before_is_ready_and_is_read_afresh(shop, relay, relayed, apply):
    shop.add("a", "b")
    shop.add("c", kind="StatefulSet")
    seen = {}

    def before(request):
        if request.is_write and request.name == "a":
            shop.kube.patch(shop.created["c"], {"spec": {"template": {"spec": {"nodeSelector": {"disktype": "ssd"}}}}})
        if request.is_write and request.name == "c":
            seen.update(
                {name: [(pod["spec"]["nodeName"][:3], is_ready(pod)) for pod in shop.pods(name)] for name in "ab"}
            )

    relay.before = before
    done = apply(
        host=relayed, components=[{"all": True, "settings": MOVE}], serial=2, retries=0, delete_stuck_pods=True
    )
    assert seen == {"a": [("ded", True)], "b": [("ded", True)]}
    assert [pod["spec"]["nodeName"] for pod in shop.pods("c")] == ["dedicated-1"]
    assert [(row["action"], row["pods"]) for row in done.rows] == [("changed", {"dedicated": 1})] * 3
    assert [line.split()[0] for line in relayed.shown if "stuck" not in line] == [
        "Batch",
        *["Deployment"] * 2,
        "Batch",
        "StatefulSet",
    ]
    assert not [
        each for each in relay.requests if "dryRun" not in each.path and each.name in "ab" and each.method == "GET"
    ][4:]


@pytest.mark.parametrize(
    ("rollback", "actions"),
    [
        ("none", ["changed", "changed", "not_started"]),
        ("failed", ["changed", "rolled_back", "not_started"]),
        ("all", ["rolled_back", "rolled_back", "not_started"]),
    ],
)
def test_a_failed_rollout_stops_the_move(shop, apply, rollback, actions):
    shop.add("a", "b", "c")
    shop.broken["b"] = "CrashLoopBackOff"
    done = apply(components=EVERYTHING, serial=1, rollback=rollback, fails=True)
    assert list(done.actions.values()) == actions
    assert [shop.is_as_created(name) for name in "abc"] == [action != "changed" for action in actions]
    assert all(is_ready(pod) for name in "abc" for pod in shop.pods(name)) == (rollback != "none")
    assert re.search(
        r"/b: its rollout failed: .* pod b-(\w+)-\w+ \(revision \1\): container app keeps crashing", done.result["msg"]
    )
    assert "hunter2" not in json.dumps(done.result)


def test_a_rollback_returns_to_before_this_run_and_keeps_edits_and_what_was_created(shop, relay, relayed, apply):
    shop.add("a")
    earlier = {"labels": {"earlier": "run"}, "resources": {"limits": {"cpu": 1}}}
    apply(components=[{"name": "a", "settings": earlier}], wait=True)
    before = shop.get("a")
    shop.broken["a"] = "InvalidImageName"
    edit = [[{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": {"key": "theirs"}}]]
    relay.before = lambda request: (
        edit and "/pods" in request.path and relay.writes and shop.kube.patch(before, edit.pop()) and None
    )
    new = workload("CronJob", "new", shop.namespace)
    components = [{"name": "a", "settings": MOVE}, {"definition": new}]
    done = apply(host=relayed, owner="default", components=components, rollback="all", fails=True)
    assert done.actions == {"new": "created", "a": "rolled_back"}
    assert "this run created it, so it is left" in done.rows[0]["msg"]
    before["spec"]["template"]["spec"]["tolerations"] = [{"key": "theirs"}]
    assert (shop.get("a")["spec"], shop.get("a")["metadata"]["annotations"][RECORD]) == (
        before["spec"],
        before["metadata"]["annotations"][RECORD],
    )


def test_a_rollback_leaves_an_owner_that_came_meanwhile(shop, relay, relayed, apply):
    shop.add("web")
    shop.broken["web"] = "CrashLoopBackOff"
    visits = [lambda: apply({"labels": {"other": "owner"}}, owner="other")]
    relay.before = lambda request: visits and "/pods" in request.path and relay.writes and visits.pop()() and None
    assert apply(MOVE, host=relayed, rollback="failed", fails=True).actions == {"web": "rolled_back"}
    assert shop.get("web")["spec"]["template"]["metadata"]["labels"]["other"] == "owner"
    apply(state="absent", owner="other")
    assert shop.is_as_created("web")


@pytest.mark.parametrize(
    ("fault", "action", "words"),
    [
        (403, "changed", "It still has the new settings, since the rollback failed: injected 403"),
        (Fault(502, is_forwarded=True), "rolled_back", "These were rolled back"),
    ],
)
def test_a_fault_in_the_middle_of_a_rollback(shop, relay, relayed, apply, fault, action, words):
    shop.add("a", "b")
    shop.broken["b"] = "CrashLoopBackOff"
    relay.before = lambda request: (
        fault if request.is_write and request.name == "b" and "Rolling back" in str(relayed.shown) else None
    )
    done = apply(host=relayed, components=EVERYTHING, rollback="all", fails=True)
    assert done.actions == {"a": "rolled_back", "b": action}
    assert words in done.result["msg"]
    assert [shop.is_as_created(name) for name in "ab"] == [True, action == "rolled_back"]


def test_faults_in_the_middle_of_a_batch(shop, relay, relayed, apply):
    shop.add("a", "b", "c", "d")
    outage = [503] * 12

    def before(request):
        if request.is_write and request.name == "c":
            return 403
        return outage.pop() if outage and relay.writes and "limit=" in request.path else None

    relay.before = before
    done = apply(host=relayed, components=EVERYTHING, serial=2, rollback="all", fails=True)
    assert done.actions == {"a": "rolled_back", "b": "rolled_back", "c": "failed", "d": "rolled_back"}
    assert (outage, all(map(shop.is_as_created, "abcd"))) == ([], True)


def test_the_next_run_waits_for_what_a_killed_one_left_rolling(shop, relay, relayed, apply, monkeypatch):
    monkeypatch.setattr(await_rollouts, "PROGRESS_INTERVAL", 0.3)
    shop.add("a", "b")
    shop.broken["a"] = None
    apply(components=[{**EVERYTHING[0], "exclude": [{"name": "b"}]}])
    done = apply(host=relayed, components=EVERYTHING, serial=1, wait_timeout=1, fails=True)
    assert (done.actions, relay.writes) == ({"a": "unchanged", "b": "not_started"}, [])
    assert relayed.shown[0].startswith("Waiting for 1 after")
    shop.broken.clear()
    assert apply(components=EVERYTHING, serial=1).actions == {"a": "unchanged", "b": "changed"}


def test_a_stuck_pod_is_named_on_undo_and_deleted_only_when_asked(cluster, shop, apply):
    shop.add("web", kind="StatefulSet", replicas=2)
    first = shop.pods("web")[0]["metadata"]["uid"]
    apply({"node_selector": "pool=typo"})
    eventually(lambda: "Unschedulable" in str(shop.pods("web")), "the Pending pod")
    done = apply(state="absent")
    assert done.actions == {"web": "restored"}
    assert re.search(
        r"pod web-1 \(revision web-\w+\) is not ready.*kubectl delete pod web-1.*delete_stuck_pods", done.warnings[0]
    )
    assert "kubectl delete pod web-1" in apply(state="absent", wait=True, fails=True).result["msg"]
    again = {"env": {"A": "b"}}
    assert "[pods_stay]" in apply(again, preflight="strict", fails=True).result["msg"]
    rehearsal = Host(cluster.kubeconfig, check_mode=True)
    assert apply(again, host=rehearsal, preflight="strict", delete_stuck_pods=True).rows[0]["findings"] == []
    done = apply(state="absent", delete_stuck_pods=True)
    assert (done.rows[0]["deleted_pods"], done.result["changed"]) == (["web-1"], True)
    assert apply(state="absent", wait=True).rows[0]["pods"] == {"shared": 2}
    assert shop.pods("web")[0]["metadata"]["uid"] == first


def test_a_pod_that_gets_ready_at_the_last_moment_is_not_deleted(shop, relay, relayed, apply):
    shop.add("web", kind="StatefulSet")
    shop.broken["web"] = None
    apply(MOVE)
    [pod] = eventually(
        lambda: [each for each in shop.pods("web") if each["spec"].get("nodeName", "")[:3] == "ded"], "the pod"
    )
    mended = {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
    relay.before = lambda request: (
        shop.kube.patch(pod, mended, "status") and None if request.method == "DELETE" else None
    )
    assert "deleted_pods" not in apply(host=relayed, state="absent", delete_stuck_pods=True).rows[0]
    assert [each.method for each in relay.writes] == ["PATCH", "DELETE"]


def test_a_rollback_deletes_the_stuck_pod_that_its_own_run_made_and_no_other(shop, apply):
    shop.add("web", kind="StatefulSet")
    done = apply({"node_selector": "pool=typo"}, rollback="failed", wait_timeout=3, fails=True)
    assert (done.rows[0]["action"], done.rows[0]["deleted_pods"], done.rows[0]["pods"]) == (
        "rolled_back",
        ["web-0"],
        {"shared": 1},
    )
    apply({"node_selector": "pool=typo"})
    [older] = eventually(lambda: [each for each in shop.pods("web") if "Unschedulable" in str(each)], "the Pending pod")
    apply(state="absent")
    done = apply({"labels": {"a": "b"}}, rollback="failed", fails=True)
    assert "It is rolled back, but its old pods do not run again" in done.result["msg"]
    assert shop.pods("web")[0]["metadata"]["uid"] == older["metadata"]["uid"]


@pytest.mark.parametrize(
    ("kind", "spec", "words"),
    [
        ("Deployment", {"paused": True}, r"stay as they are: web-\S+, web-\S+, because it is paused"),
        (
            "DaemonSet",
            {"updateStrategy": {"type": "OnDelete", "rollingUpdate": None}},
            r"web-\S+, web-\S+, because .* OnDelete",
        ),
        (
            "StatefulSet",
            {"updateStrategy": {"rollingUpdate": {"partition": 1}}},
            "they are: web-0, because its partition is 1",
        ),
        ("ReplicaSet", {}, r"stay as they are: web-\S+, web-\S+, because a ReplicaSet replaces no pod"),
    ],
)
def test_the_wait_and_every_later_run_say_which_pods_stay(shop, apply, kind, spec, words):
    shop.add("web", kind=kind, replicas=2)
    shop.kube.patch(shop.created["web"], {"spec": spec})
    settings = {"env": {"A": "b"}} if kind == "DaemonSet" else MOVE
    apply = partial(apply, components=[{"name": "web", "kind": kind}])
    assert apply().warnings == []
    done = apply(defaults=settings, wait=True)
    assert re.search(words, done.warnings[-1])
    assert re.search(words, done.rows[0]["msg"])
    assert done.rows[0]["pods"]["shared"] == (1 if kind == "StatefulSet" else 2)
    again = apply(defaults=settings, preflight="strict")
    assert (again.actions, again.warnings) == ({"web": "unchanged"}, done.warnings[-1:])
    assert again.rows[0]["msg"] == done.rows[0]["msg"]


@pytest.mark.parametrize("cause", ["is Pending: 0/4 nodes", "cannot be pulled", "are refused"])
def test_a_later_run_names_the_pods_that_a_held_up_rollout_leaves(cluster, shop, apply, cause):
    shop.add("web")
    [old] = shop.pods("web")
    settings = {"node_selector": "pool=typo"} if "Pending" in cause else MOVE
    shop.broken["web"] = "ImagePullBackOff"
    if cause == "are refused":
        shop.enforce("restricted")
    apply(settings)
    rehearsal = Host(cluster.kubeconfig, check_mode=True)
    eventually(lambda: cause in apply(settings, host=rehearsal).rows[0].get("msg", ""), "the rollout to stop")
    done = apply(settings)
    assert done.actions == {"web": "unchanged"}
    assert re.search(f"they are: {old['metadata']['name']}, because its rollout is held up: .*{cause}", *done.warnings)
    assert "hunter2" not in str(done.result)
    assert "held up" not in str(apply(state="absent").warnings)


def test_a_rollout_that_is_under_way_draws_no_warning(shop, apply):
    shop.add("web")
    shop.broken["web"] = None
    apply(MOVE)
    eventually(lambda: shop.get("web")["status"]["replicas"] == 2, "the new pod")
    done = apply(MOVE)
    assert (done.warnings, done.rows[0].get("msg")) == ([], None)


@pytest.mark.parametrize("waits", [True, False])
def test_the_pods_of_a_cron_jobs_running_job_are_named(shop, apply, waits):
    cron_job = shop.kube.create(workload("CronJob", "web", shop.namespace))
    owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": "web", "uid": cron_job["metadata"]["uid"]}
    job = {**workload("Job", "web-1", shop.namespace), "spec": cron_job["spec"]["jobTemplate"]["spec"]}
    shop.kube.create({**job, "metadata": {**job["metadata"], "ownerReferences": [owner]}})
    [pod] = eventually(lambda: shop.pods("web"), "the Job's pod")
    assert apply(wait=waits).warnings == []
    assert apply(MOVE, wait=waits).rows[0]["msg"].endswith(f"until their Jobs end: {pod['metadata']['name']}")


def test_downtime_is_announced_before_the_write(shop, relay, relayed, apply):
    shop.add("web", kind="StatefulSet")
    shown_at_writes = []
    relay.before = lambda request: request.is_write and shown_at_writes.append(list(relayed.shown))
    apply(MOVE, host=relayed, wait=True, preflight="strict")
    assert "[downtime]" in shown_at_writes[0][0]


def test_a_daemon_set_that_changes_nodes_is_waited_for_even_under_on_delete(shop, apply):
    shop.add("web", kind="DaemonSet", spec={"updateStrategy": {"type": "OnDelete"}})
    assert list(apply(MOVE, wait=True).rows[0]["pods"]) == ["dedicated"]
    assert all(map(is_ready, shop.pods("web")))


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_pods_that_are_refused_end_the_wait_early_and_a_rollback_brings_the_old_ones_back(shop, apply, kind):
    shop.add("web", kind=kind)
    shop.enforce("baseline")
    settings = {"volumes": [{"name": "host", "host_path": {"path": "/"}}], "tolerations": MOVE["tolerations"]}
    done = apply(settings, rollback="failed", fails=True)
    assert re.search("its rollout failed: .* are refused: .*violates PodSecurity", done.result["msg"])
    assert (done.actions, "do not run again" in done.result["msg"]) == ({"web": "rolled_back"}, False)


def test_the_progress_deadline_ends_the_wait_unless_a_pool_grows(shop, apply):
    shop.add("web", spec={"progressDeadlineSeconds": 1})
    done = apply({"node_selector": "pool=new"}, wait=True, fails=True)
    assert re.search(
        r"ProgressDeadlineExceeded\): pod web-\S+ \(revision \w+\) is Pending: 0/4 nodes", done.result["msg"]
    )
    [pod] = [each for each in shop.pods("web") if not is_ready(each)]
    event = {"metadata": {"name": "grows", "namespace": shop.namespace}, "reason": "TriggeredScaleUp"}
    about = {"kind": "Pod", **{key: pod["metadata"][key] for key in ("namespace", "name", "uid")}}
    shop.kube.create({"apiVersion": "v1", "kind": "Event", **event, "involvedObject": about})
    assert (
        "did not finish in 2 s"
        in apply({"node_selector": "pool=new"}, wait=True, wait_timeout=2, fails=True).result["msg"]
    )


def test_an_old_pod_that_crashes_does_not_fail_its_mend(shop, apply):
    shop.add("web")
    shop.broken["web"] = "CrashLoopBackOff"
    apply(MOVE, wait=True, fails=True)
    assert apply({"labels": {"mended": "yes"}}, owner="default", wait=True).rows[0]["pods"] == {"shared": 1}


@pytest.fixture
def operator(shop, custom_kind):
    """Makes a StatefulSet of each resource's template, and is slow about it."""
    template = workload("StatefulSet", "app", shop.namespace)["spec"]["template"]
    resource = shop.kube.create(
        {**custom_kind("App"), "metadata": {"name": "app", "namespace": shop.namespace}, "spec": {"template": template}}
    )
    shop.add("app", kind="StatefulSet")
    owner = {"apiVersion": resource["apiVersion"], "kind": "App", "name": "app", "uid": resource["metadata"]["uid"]}
    shop.kube.patch(shop.created["app"], {"metadata": {"ownerReferences": [owner]}})
    stop = threading.Event()

    def reconcile():
        while not stop.wait(0.8):
            wanted = shop.kube.get(resource)["spec"]["template"]
            with suppress(KubeError):
                shop.kube.patch(shop.created["app"], [{"op": "replace", "path": "/spec/template", "value": wanted}])

    thread = threading.Thread(target=reconcile)
    thread.start()
    yield resource, stop
    stop.set()
    thread.join()


def test_the_wait_and_the_rollback_follow_what_a_resource_owns(shop, operator, apply):
    resource, stop = operator
    assert apply(components=EVERYTHING, serial=1).rows[0]["pods"] == {"dedicated": 1}
    assert apply(components=EVERYTHING, state="absent", wait=True).rows[0]["pods"] == {"shared": 1}
    shop.broken["app"] = "CrashLoopBackOff"
    [row] = apply(components=EVERYTHING, rollback="failed", fails=True).rows
    assert (row["kind"], row["action"], row["pods"], row["deleted_pods"]) == (
        "App",
        "rolled_back",
        {"shared": 1},
        ["app-0"],
    )
    assert shop.kube.get(resource)["spec"] == resource["spec"]
    stop.set()
    for action in ("changed", "unchanged"):
        [row] = apply(components=EVERYTHING, wait=True, wait_timeout=1, fails=True).rows
        assert (row["action"], "its operator has not updated StatefulSet" in row["msg"]) == (action, True)


def test_batches_keep_to_a_shared_budget(cluster, kube, namespace, shop, apply):
    shop.add("a", "b", "c", kind="StatefulSet", labels={"group": "quorum"})
    shop.add("d", kind="StatefulSet")
    kube.create(budget(namespace, {"matchLabels": {"group": "quorum"}}, minAvailable=2))
    with pytest.raises(PodspecError, match=r"\[exceeds_budget\] .* take down 3 pods at once.* set `serial`"):
        apply(components=EVERYTHING, preflight="fail")
    assert all(map(shop.is_as_created, "abcd"))
    done = apply(components=EVERYTHING, preflight="fail", serial=4, soak=0)
    assert {row["name"]: row["batch"] for row in done.rows} == {"a": 1, "b": 2, "c": 3, "d": 3}
    assert "exceeds_budget" not in str(done.warnings)


def test_a_move_frees_one_pool_and_adds_to_another(shop, apply):
    shop.add("a", replicas=2, containers=sized("1"), nodeSelector={"pool": "shared"})
    result = apply(components=EVERYTHING, preflight="fail").result
    assert result["totals"] == {"namespaces": {}, "pools": {"dedicated": {"cpu": "+2"}, "shared": {"cpu": "-2"}}}
    [table] = [table for table in document_of(result, "", [], False).tables if table.title == "Requests"]
    assert [[cell.text for cell in row] for row in table.rows] == [["pool dedicated", "+2"], ["pool shared", "-2"]]
