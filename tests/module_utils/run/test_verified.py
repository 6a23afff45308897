"""A wait succeeds only on what the pods show, under the real controllers."""

import re
import time
from collections import Counter

import pytest
import yaml

from tests.support.rights import limited_host
from tools import objects
from tools.kube import eventually
from tools.kubelet import is_ready, pod_statuses
from tools.objects import POOL_KEY, POOL_VALUE, workload

MOVE = {"node_selector": "pool=dedicated", "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}
EVERYTHING = [{"all": True, "settings": MOVE}]


def is_moved(pod):
    return pod["spec"].get("nodeSelector") == {"pool": "dedicated"}


def verified(done):
    return {row["name"]: row.get("verified") for row in done.rows}


def after_being_ready(seconds, status):
    """Return a kubelet's fault that strikes each moved pod once it has been ready for so long."""
    ready_since = {}

    def fault(pod):
        if is_moved(pod) and is_ready(pod):
            ready_since.setdefault(pod["metadata"]["uid"], time.monotonic())
        since = ready_since.get(pod["metadata"]["uid"])
        return status(pod) if since and time.monotonic() > since + seconds else None

    return fault


def once(relay, condition, action):
    """Act before the first request at which the condition holds."""
    pending = [action]

    def before(request):
        if pending and condition(request):
            pending.pop()()

    relay.before = before


def test_a_move_its_rerun_and_its_undo_are_verified(shop, apply):
    shop.add("a", nodeSelector={"pool": "shared"})
    shop.add("b", kind="StatefulSet")
    shop.add("c", kind="DaemonSet")
    term = {"matchExpressions": [{"key": "pool", "operator": "Exists"}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    settings = {**MOVE, "affinity": affinity, "env": {"EMPTY": ""}, "resources": {"limits": {"cpu": 0.5}}}
    settings.update(host_network=False, dns_policy=None, labels={"empty": ""})
    components = [{"name": name, "settings": settings} for name in "abc"]
    for options in ({}, {}, {"state": "absent"}):
        done = apply(components=components, wait=True, **options)
        # After the undo, the DaemonSet's controller may or may not leave a pod on a tainted node.
        warnings = [warning for warning in done.warnings if "tainted since" not in warning]
        assert (verified(done), warnings) == (dict.fromkeys("abc", True), [])
    assert verified(apply(components=components)) == dict.fromkeys("abc")


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (pod_statuses.crashing, "container app keeps crashing"),
        (lambda pod: pod_statuses.running(pod, restarts=1), "has restarted: container app last ended with exit code 1"),
        (pod_statuses.evicted, r"was evicted from the node dedicated-\d \(Evicted\): The node was low on resource"),
    ],
)
def test_pods_that_fail_once_they_were_ready_fail_their_soak(shop, apply, status, words):
    shop.add("a", "b")
    shop.kubelet.fault = after_being_ready(1.5, status)
    done = apply(components=EVERYTHING, serial=1, rollback="all", soak=30, fails=True)
    assert (done.actions, verified(done)) == ({"a": "rolled_back", "b": "not_started"}, {"a": False, "b": None})
    assert re.search(words, done.result["msg"])
    assert shop.is_as_created("a")


def test_the_soak_does_not_count_towards_the_time_out(shop, apply):
    shop.add("web")
    apply(MOVE, wait=True)
    start = time.monotonic()
    components = [{"name": "web", "settings": MOVE, "strategy": {"type": "Recreate"}}]
    assert verified(apply(components=components, wait_timeout=2, soak=3)) == {"web": True}
    assert time.monotonic() - start > 3


@pytest.mark.parametrize(("trigger", "last_action"), [("b", "not_started"), ("c", "changed")])
def test_a_finished_batch_is_looked_at_again(shop, relay, relayed, apply, trigger, last_action):
    shop.add("a", "b", "c")

    def crash():
        [pod] = filter(is_moved, shop.pods("a"))
        shop.kubelet.report(pod, pod_statuses.crashing(pod))

    once(relay, lambda request: request.is_write and request.name == trigger, crash)
    done = apply(host=relayed, components=EVERYTHING, serial=1, rollback="failed", fails=True)
    assert done.actions == {"a": "rolled_back", "b": "changed", "c": last_action}
    assert verified(done)["b"] is True


def test_a_run_that_finds_an_earlier_batch_undone_stops(shop, relay, relayed, apply):
    shop.add("a", "b", "c")
    undo = [{"name": "a"}]
    once(
        relay, lambda request: request.is_write and request.name == "b", lambda: apply(components=undo, state="absent")
    )
    done = apply(host=relayed, components=EVERYTHING, serial=1, fails=True)
    assert (done.actions["c"], verified(done)["a"]) == ("not_started", False)
    assert "/a: its rollout failed: its settings are gone; it no longer holds what was set in" in done.result["msg"]


def test_a_revert_during_the_wait_names_the_field_manager(shop, relay, relayed, apply):
    shop.add("web", nodeSelector={"pool": "shared"})
    web = shop.created["web"]
    revert = [{"op": "replace", "path": "/spec/template", "value": web["spec"]["template"]}]
    once(relay, lambda request: relay.writes and request.method == "GET", lambda: shop.kube.patch(web, revert))
    [row] = apply(MOVE, host=relayed, wait=True, fails=True).rows
    assert re.search(r"nodeSelector.pool.*: the field manager 'someone-else' has written it since", row["msg"])


def test_a_rollback_leaves_an_object_that_was_made_anew(shop, relay, relayed, apply):
    shop.add("a", "b")

    def make_anew():
        moved = shop.get("a")
        shop.kube.delete(moved)
        metadata = {key: moved["metadata"][key] for key in ("name", "namespace", "annotations")}
        shop.created["a"] = shop.kube.create({**moved, "metadata": metadata})

    once(relay, lambda request: request.is_write and request.name == "b", make_anew)
    done = apply(host=relayed, components=EVERYTHING, serial=1, rollback="all", fails=True)
    assert done.actions == {"a": "changed", "b": "rolled_back"}
    assert done.rows[0]["msg"].endswith("deleted and made anew since this run wrote it, so the rollback leaves it")
    assert shop.get("a")["spec"] == shop.created["a"]["spec"]


def test_a_resumed_run_prints_the_task_that_takes_its_bad_batch_back(shop, apply):
    shop.add("a", "b", "c")
    shop.broken["b"] = "CrashLoopBackOff"
    apply(components=[{"name": name, "settings": MOVE} for name in "ab"], owner="move")
    eventually(lambda: [is_ready(pod) and is_moved(pod) for pod in shop.pods("a")] == [True], "the first batch")
    message = apply(components=EVERYTHING, owner="move", serial=1, rollback="all", fails=True).result["msg"]
    [task] = yaml.safe_load(message.partition("run:\n")[2].rpartition("\n")[0])
    assert apply(**task["podspec.core.apply"], namespace=None).actions == {"b": "restored"}
    assert shop.is_as_created("b")


def test_strict_fails_for_pods_that_stay_on_a_rerun_too_unless_that_is_accepted(shop, apply):
    shop.add("web")
    shop.kube.patch(shop.created["web"], {"spec": {"paused": True}})
    assert verified(apply(MOVE, wait=True)) == {"web": False}
    [row] = apply(MOVE, wait=True, preflight="strict", fails=True).rows
    assert (row["action"], "[pods_stay] these pods stay as they are: web-" in row["msg"]) == ("unchanged", True)
    assert verified(apply(MOVE, wait=True, preflight="strict", accept=["pods_stay"])) == {"web": False}


def test_pods_that_cannot_be_listed_are_not_verified(cluster, shop, apply):
    shop.add("web")
    host = limited_host(cluster, shop.namespace, {shop.namespace: ["deployments"]})
    done = apply(MOVE, host=host, wait=True)
    assert (verified(done), "its pods cannot be listed" in done.warnings[-1]) == ({"web": False}, True)
    assert "[not_judged]" in apply(MOVE, host=host, wait=True, preflight="strict", fails=True).result["msg"]


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (
            lambda pod: pod_statuses.waiting(pod, "CreateContainerConfigError", 'secret "db" not found'),
            'container app cannot start (CreateContainerConfigError): secret "db" not found',
        ),
        (lambda pod: pod_statuses.crashing(pod, is_out_of_memory=True), "OOMKilled at its memory limit of 64Mi"),
        (lambda _pod: pod_statuses.refused("cpu"), "(OutOfcpu): Pod was rejected: Node didn't have enough resource"),
        (pod_statuses.waiting, 'cannot start (FailedMount): MountVolume.SetUp failed for volume "db" : secret "db"'),
    ],
)
def test_what_will_not_fix_itself_ends_the_wait_with_the_kubelets_words(shop, apply, status, words):
    shop.add("web")

    def fault(pod):
        if is_moved(pod) and status is pod_statuses.waiting and not pod["status"].get("containerStatuses"):
            shop.kubelet.warn(pod, "FailedMount", 'MountVolume.SetUp failed for volume "db" : secret "db" not found')
        return status(pod) if is_moved(pod) else None

    shop.kubelet.fault = fault
    [row] = apply({**MOVE, "resources": {"limits": {"memory": "64Mi"}}}, wait=True, wait_timeout=60, fails=True).rows
    assert row["msg"].startswith("its rollout failed")
    assert words in row["msg"]


def test_a_stuck_pod_that_comes_back_outdated_is_not_deleted_again(shop, apply):
    shop.add("web", kind="StatefulSet", replicas=2, spec={"updateStrategy": {"type": "RollingUpdate"}})
    shop.kubelet.fault = lambda pod: (
        pod_statuses.crashing(pod) if pod["metadata"]["name"] == "web-0" and not is_moved(pod) else None
    )
    eventually(lambda: shop.get("web")["status"].get("readyReplicas") == 1, "the crash")
    done = apply(MOVE, wait=True, wait_timeout=20, delete_stuck_pods=True, fails=True)
    assert done.rows[0]["deleted_pods"] == ["web-0"]
    assert "to prevent that, set `rollingUpdate: {partition: 0}` there" in done.rows[0]["msg"]


@pytest.fixture
def own_nodes(kube, namespace):
    """Two nodes in two zones, and the pod fields without which no pod gets onto them."""
    taint = {"key": "only", "value": namespace, "effect": "NoSchedule"}
    labels = {"only": namespace}
    nodes = [kube.create(objects.node(f"{namespace}-{zone}", {**labels, "zone": zone}, [taint])) for zone in "ab"]
    yield nodes, {"nodeSelector": labels, "tolerations": [taint]}
    for node in nodes:
        kube.delete(node)


def test_a_daemon_sets_pod_on_a_node_that_was_tainted_later_does_not_hold_the_wait_up(shop, apply, own_nodes):
    nodes, placement = own_nodes
    shop.add("web", kind="DaemonSet", **placement)
    apply({"labels": {"new": "yes"}}, wait=True)
    shop.kube.patch(nodes[0], {"spec": {"taints": [{"key": "later", "effect": "NoSchedule"}]}})

    def has_noticed():
        # The controller counts the pod as misscheduled only when something else makes it look.
        shop.kube.patch(shop.created["web"], {"metadata": {"annotations": {"looked": str(time.monotonic())}}})
        return shop.get("web")["status"]["numberMisscheduled"]

    eventually(has_noticed, "the taint", 30)
    assert verified(apply({"labels": {"new": "yes"}}, wait=True, wait_timeout=5)) == {"web": True}
    [row] = apply({"labels": {"new": "again"}}, wait=True, wait_timeout=20).rows
    old = [pod["metadata"]["name"] for pod in shop.pods("web") if pod["metadata"]["labels"]["new"] == "yes"]
    assert all(name in row["msg"] for name in old)


def test_a_hard_spread_that_the_old_pods_have_skewed_is_named(shop, apply, own_nodes):
    _nodes, placement = own_nodes
    in_one_zone = {**placement, "nodeSelector": {**placement["nodeSelector"], "zone": "a"}}
    shop.add("web", replicas=2, spec={"strategy": {"rollingUpdate": {"maxSurge": 2}}}, **in_one_zone)
    spread = {"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    spread["labelSelector"] = {"matchLabels": {"app": "web"}}
    shop.kubelet.unready = lambda pod: any(not other["spec"].get("nodeName") for other in shop.pods("web"))
    done = apply({"node_selector": {"zone": None}, "topology_spread_constraints": [spread]}, wait=True)
    assert "skew of 2 over zone (2 in b, 0 in a), and maxSkew is 1" in done.rows[0]["msg"]
    assert "match_label_keys: [pod-template-hash]" in done.warnings[-1]


def owned_by(owner, manifest):
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference.update(name=owner["metadata"]["name"], uid=owner["metadata"]["uid"], controller=True)
    return {**manifest, "metadata": {**manifest["metadata"], "ownerReferences": [reference]}}


@pytest.fixture
def resource(shop, custom_kind):
    """A resource that has a pod template, and no operator."""
    template = workload("Deployment", "app", shop.namespace)["spec"]["template"]
    metadata = {"name": "app", "namespace": shop.namespace}
    return shop.kube.create({**custom_kind("App"), "metadata": metadata, "spec": {"template": template}})


def bare_pod(resource, name):
    template = resource["spec"]["template"]
    metadata = {**template["metadata"], "name": name, "namespace": resource["metadata"]["namespace"]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def test_pods_that_an_operator_does_not_replace_are_named_however_deep_they_are(shop, resource, custom_kind, apply):
    metadata = {"name": "between", "namespace": shop.namespace}
    between = shop.kube.create(owned_by(resource, {**custom_kind("Between"), "metadata": metadata}))
    driver = shop.kube.create(owned_by(between, bare_pod(resource, "driver")))
    shop.kube.create(owned_by(driver, bare_pod(resource, "executor")))
    components = [{"kind": "App", "name": "app", "settings": {"labels": {"new": "yes"}}}]
    for action in ("changed", "unchanged"):
        [row] = apply(components=components, wait=True, wait_timeout=1, fails=True).rows
        assert (row["action"], row["verified"]) == (action, False)
        assert row["msg"].endswith("so these pods lack what was set in labels.new: driver, executor")


def test_a_running_job_of_a_resource_is_named_and_passes_strict(shop, resource, apply):
    shop.kube.create(owned_by(resource, workload("Job", "app-setup", shop.namespace)))
    [pod] = eventually(lambda: shop.pods("app-setup"), "the Job's pod")
    components = [{"kind": "App", "name": "app", "settings": {"labels": {"new": "yes"}}}]
    apply(components=components)
    [row] = apply(components=components, wait=True, preflight="strict").rows
    assert (row["verified"], row["msg"].endswith(f"until their Jobs end: {pod['metadata']['name']}")) == (False, True)


def test_a_round_lists_each_kind_once(shop, resource, relay, relayed, apply):
    shop.add("a", "b", "c")
    shop.add("d", "e", kind="DaemonSet")
    shop.kube.create(owned_by(resource, workload("Job", "app-setup", shop.namespace)))
    components = [{"name": name} for name in "abcde"] + [{"kind": "App", "name": "app"}]
    rounds, query = [], relayed.query

    def counting_query(function, *arguments):
        start = len(relay.requests)
        answer = query(function, *arguments)
        if function.__name__ == "look_at_rollouts":
            rounds.append(Counter(request.name for request in relay.requests[start:] if "limit=" in request.path))
            assert not [request.path for request in relay.requests[start:] if request.name in "abcde"]
        return answer

    relayed.query = counting_query
    apply(host=relayed, components=components, defaults={"labels": {"new": "yes"}}, serial=3, soak=0.5)
    assert {count for lists in rounds for count in lists.values()} == {1}
    assert {"pods", "deployments", "daemonsets", "apps", "jobs"} <= rounds[-1].keys()
