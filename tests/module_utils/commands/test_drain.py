"""podspec.core.drain under the real controllers, before the observer of the proof."""

import itertools
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._commands.drain import OPTIONS
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.modules.drain import EXAMPLES
from tests.support.asking import codes
from tests.support.docs import code_blocks
from tests.support.placement import HOST, spread
from tests.support.playbooks import Ansible
from tests.support.relay import relay_to
from tests.support.rights import limited_host
from tools.drain_proof import Killed, run_drain, running_rig
from tools.drain_proof_cases import Case
from tools.drain_proof_observer import excesses, shortfalls
from tools.kube import eventually
from tools.kubelet import is_ready, pod_statuses
from tools.plugin_docs import module_options

_numbers = itertools.count()


@pytest.fixture(scope="module")
def rig(programs):
    with running_rig() as rig:
        yield rig


class Shop(Case):
    """An old node and a new one. Pods start on the old one."""

    def __init__(self, rig):
        super().__init__(0, f"shop{next(_numbers)}")
        self.world, self.kube, self.observer = rig.world, rig.world.kube, rig.observer
        self.add_node("old", "a", cpu=8)
        self.add_node("new", "b", cpu=4)
        self.old, self.new = self.nodes

    def start(self, on_old_nodes=True):
        self.world.build(self, on_old_nodes)

    def drain(self, fails=False, kubeconfig=None, **options):
        with self.observer.recording(self) as self.record:
            result = run_drain(kubeconfig or self.world.plane.kubeconfig, {**self.options, **options})
        assert result.get("failed", False) == fails, result.get("msg")
        return result

    def is_cordoned(self, node=None):
        return bool(self.kube.get(node or self.old)["spec"].get("unschedulable"))

    def cordon(self, node, value=True):
        self.kube.patch(node, {"spec": {"unschedulable": value}})

    def pods(self, app):
        return [pod for pod in self.world.pods(self) if pod["metadata"]["labels"]["app"] == app]

    def pools(self, app):
        return sorted(pod["spec"].get("nodeName", "-none-").split("-")[1] for pod in self.pods(app))

    def released_pods(self):
        return [pod for pod in self.world.pods(self) if "podspec.core/released" in pod["metadata"]["labels"]]

    def kill_a_drain_in_its_surge(self):
        killed = threading.Event()
        with relay_to(self.world.plane) as relay, suppress(Killed):
            relay.before = lambda request: killed.set() if request.is_write and "/pods/" in request.path else None
            run_drain(relay.kubeconfig, self.options, killed)
        assert self.released_pods()


@pytest.fixture
def shop(rig):
    shop = Shop(rig)
    yield shop
    rig.world.status_of = lambda _pod: None
    rig.world.remove(shop)


def test_every_kind_of_workload_keeps_its_strategy_and_no_workload_is_written(shop):
    shop.add_workload("Deployment", "api", 1)
    shop.add_budget("api", minAvailable=1)
    shop.add_workload("Deployment", "web", 3)
    shop.add_workload("StatefulSet", "db", 2)
    shop.add_workload("Deployment", "wiki", 1, volumes=shop.add_disk("wiki"))
    shop.add_workload("DaemonSet", "agent", 0)
    shop.start()

    rehearsal = shop.drain(check_mode=True)
    assert (rehearsal["changed"], shop.record.changes, shop.is_cordoned()) == (True, 0, False)
    fates = {
        line.split()[1].partition("/")[2].partition("-")[0]: line for line in rehearsal["table"] if "evicted" in line
    }
    assert [app for app, line in fates.items() if "once its successor is ready" in line] == ["api", "web"]

    with relay_to(shop.world.plane) as relay:
        result = shop.drain(kubeconfig=relay.kubeconfig)
    assert shop.record.fewest_ready == {"api": 1, "web": 3, "db": 1, "wiki": 0, "agent": 2}
    assert (excesses(shop, shop.record), shop.record.deleted_pods) == ([], set())
    assert "wiki: [downtime]" in result["shown"][0]
    assert codes(result) == {"api": [], "db": [], "web": [], "wiki": ["downtime"]}
    assert [row["pods"] for row in result["workloads"]] == [{"new": 1}, {"new": 2}, {"new": 3}, {"new": 1}]
    [node] = result["nodes"]
    assert (node["action"], [name.split("/")[1][:5] for name in node["left"]]) == ("drained", ["agent"])
    assert all(request.path.startswith("/api/v1/") for request in relay.writes)
    assert not [request for request in relay.requests if request.method == "GET" and "/pods/" in request.path]

    assert not shop.drain()["changed"]
    assert [shop.drain(state="schedulable")["changed"] for _run in range(2)] == [True, False]
    assert not shop.is_cordoned()
    assert "annotations" not in shop.kube.get(shop.old)["metadata"]


@pytest.mark.parametrize("uncordons", [True, False])
def test_a_successor_that_crashes_leaves_the_old_pod_with_its_controller(shop, uncordons):
    shop.add_workload("Deployment", "web", 2)
    shop.start()
    before = {pod["metadata"]["name"]: pod["metadata"]["labels"] for pod in shop.pods("web")}
    shop.world.status_of = pod_statuses.crashing
    result = shop.drain(fails=True, uncordon_on_failure=uncordons)
    assert "keeps crashing (CrashLoopBackOff" in result["msg"]
    assert (result["nodes"][0]["action"], shop.is_cordoned()) == (
        ("uncordoned", False) if uncordons else ("cordoned", True)
    )
    assert all(pod["metadata"].get("ownerReferences") for pod in shop.pods("web"))
    assert (shop.record.fewest_ready, shop.record.most_pods) == ({"web": 2}, {"web": 3})
    eventually(
        lambda: {pod["metadata"]["name"]: pod["metadata"]["labels"] for pod in shop.pods("web")} == before, "web"
    )


def test_a_refused_drain_changes_nothing_and_an_accepted_job_is_waited_for(shop):
    shop.add_workload("Job", "backup", 1)["spec"]["backoffLimit"] = 0
    shop.add_workload("Deployment", "web", 1)
    shop.start()
    refused = shop.drain(fails=True)
    assert "[job_fails]" in refused["msg"]
    assert (refused["changed"], shop.record.changes, shop.is_cordoned()) == (False, 0, False)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(shop.drain, accept="job_fails")
        eventually(lambda: shop.pools("web") == ["new"], "the other pod")
        [pod] = shop.pods("backup")
        assert (running.done(), "deletionTimestamp" in pod["metadata"]) == (False, False)
        shop.kube.patch(pod, {"status": pod_statuses.succeeded(pod)}, "status")
        assert running.result()["nodes"][0]["left"] == []


def test_a_budget_that_refuses_holds_up_no_other_pod_and_is_named_at_the_time_out(shop):
    shop.add_workload("StatefulSet", "a-store", 1)
    shop.add_budget("a-store", maxUnavailable=0)
    shop.add_workload("Deployment", "web", 1)
    shop.start()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(shop.drain, accept="eviction_blocked")
        eventually(lambda: shop.pools("web") == ["new"], "the other pod")
        assert shop.pools("a-store") == ["old"]
        shop.kube.patch(shop.companions[0], {"spec": {"maxUnavailable": 1}})
        running.result()
    shop.drain(state="schedulable")
    shop.kube.patch(shop.companions[0], {"spec": {"maxUnavailable": 0}})
    result = shop.drain(fails=True, nodes=shop.new["metadata"]["name"], preflight="warn", wait_timeout=1)
    assert "the disruption budget a-store allows no eviction" in result["msg"]


def test_only_our_own_cordon_is_lifted(shop):
    shop.add_workload("Deployment", "web", 1)
    shop.start()
    shop.cordon(shop.old)
    assert shop.drain()["nodes"][0]["action"] == "drained"
    assert "someone else" in shop.drain(state="schedulable")["nodes"][0]["msg"]
    assert shop.is_cordoned()

    # Our mark outlives an uncordon by hand, and must not claim the next cordon.
    shop.cordon(shop.old, None)
    assert shop.drain()["changed"]
    shop.cordon(shop.old, None)
    shop.cordon(shop.old)
    assert (shop.drain(state="schedulable")["changed"], shop.is_cordoned()) == (False, True)


def test_after_a_kill_schedulable_gives_the_pod_back(shop):
    shop.add_workload("Deployment", "web", 1)
    shop.start()
    shop.kill_a_drain_in_its_surge()
    assert shop.drain(state="schedulable")["nodes"][0]["action"] == "uncordoned"
    eventually(lambda: len(shop.pods("web")) == 1, "one pod")
    assert (shop.released_pods(), shop.record.fewest_ready) == ([], {"web": 1})


def test_after_a_kill_the_started_successor_is_not_counted_twice(shop):
    shop.add_workload("Deployment", "web", 1, millicores=3000)
    shop.add_quota(pods=2)
    shop.start()
    shop.kill_a_drain_in_its_surge()
    eventually(lambda: shop.pools("web") == ["new", "old"], "the successor")
    assert codes(shop.drain()) == {"web": []}
    assert (shop.pools("web"), shop.record.fewest_ready) == (["new"], {"web": 1})


def test_after_a_kill_a_pod_whose_deployment_is_gone_is_not_left_behind(shop):
    web = shop.add_workload("Deployment", "web", 1)
    shop.start()
    shop.kill_a_drain_in_its_surge()
    shop.kube.delete(web)
    eventually(lambda: not shop.kube.items("apps/v1", "ReplicaSet", shop.name), "the garbage collector")
    shop.drain(state="schedulable")
    eventually(lambda: not shop.pods("web"), "no pod")


def test_a_pod_that_was_broken_before_does_not_block_the_drain(shop):
    shop.add_workload("Deployment", "broken", 1)
    shop.start()
    [pod] = shop.pods("broken")
    shop.kube.patch(pod, {"status": pod_statuses.crashing(pod)}, "status")
    shop.world.status_of = pod_statuses.crashing
    assert shop.drain()["workloads"][0]["moves"][0]["method"] == "evict"


def test_surges_share_a_quota_and_large_pods_get_their_room_first(shop):
    shop.add_node("new", "b", cpu=4)
    for app, replicas, millicores in (("a", 2, 1000), ("b", 2, 1000), ("large", 1, 3500)):
        shop.add_workload("Deployment", app, replicas, millicores)
    shop.add_quota(pods=6)
    shop.start()
    assert not any(codes(shop.drain()).values())
    assert shop.record.fewest_ready == {"a": 2, "b": 2, "large": 1}


def test_a_spread_that_honours_taints_drains_as_the_finding_offers(shop):
    shop.add_node("new", "c", cpu=4)
    web = shop.add_workload("Deployment", "web", 3, topologySpreadConstraints=spread("web", HOST))
    shop.start(on_old_nodes=False)
    assert "`nodeTaintsPolicy: Honor`" in shop.drain(fails=True)["msg"]
    honouring = spread("web", HOST, nodeTaintsPolicy="Honor", matchLabelKeys=["pod-template-hash"])
    shop.kube.patch(web, {"spec": {"template": {"spec": {"topologySpreadConstraints": honouring}}}})

    def has_rolled():
        pods = shop.pods("web")
        return len(pods) == 3 and all(is_ready(pod) and "Honor" in str(pod["spec"]) for pod in pods)

    eventually(has_rolled, "the rollout")
    shop.drain()
    assert (shop.pools("web"), shop.record.fewest_ready) == (["new"] * 3, {"web": 3})


def test_two_drains_at_once_take_turns_with_a_stateful_set(shop):
    shop.add_node("old", "a", cpu=8)
    names = [node["metadata"]["name"] for node in shop.nodes if "-old-" in node["metadata"]["name"]]
    shop.add_workload("StatefulSet", "db", 2, millicores=1000)["spec"]["podManagementPolicy"] = "Parallel"
    shop.start()
    assert sorted(pod["spec"]["nodeName"] for pod in shop.pods("db")) == names
    with shop.observer.recording(shop) as record, ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda name: run_drain(shop.world.plane.kubeconfig, {"nodes": name}), names))
    assert [result.get("msg") for result in results] == [None, None]
    assert (shop.pools("db"), record.fewest_ready) == (["new", "new"], {"db": 1})


def test_a_node_that_is_cordoned_meanwhile_is_not_counted_on(shop):
    shop.add_workload("StatefulSet", "db", 2)
    shop.start()
    with relay_to(shop.world.plane) as relay:
        relay.before = lambda request: shop.cordon(shop.new) if request.is_write else None
        result = shop.drain(fails=True, kubeconfig=relay.kubeconfig)
    assert "the cluster has changed since the drain began. [unschedulable]" in result["msg"]
    assert (shop.record.changes, shop.is_cordoned(), shop.is_cordoned(shop.new)) == (0, False, True)


def test_a_missing_right_is_found_before_the_first_cordon(shop):
    shop.add_workload("Deployment", "web", 1)
    shop.start()
    host = limited_host(shop.world.plane, shop.name, {None: ["*"]})
    result = shop.drain(fails=True, kubeconfig=host.kubeconfig)
    assert ("may not evict" in result["msg"], "grant that right" in result["msg"]) == (True, True)
    assert (shop.record.changes, shop.is_cordoned()) == (0, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"nodes": nodes}, "nodes is empty") for nodes in (None, "", " ", [], {}, [""], ["a", None])),
        *(({"nodes": nodes}, "nodes") for nodes in (",", "pool=", {"pool": None}, {"matchLabels": {}}, "{}", True)),
        ({"nodes": "pool=olt"}, "did you mean old"),
        ({"nodes": "no-such-node", "state": "schedulable"}, "there is no node 'no-such-node'"),
        ({"serial": 0}, "serial is 0; give a number of nodes"),
        ({"wait_timeout": 0}, "wait_timeout is 0; give a number of seconds"),
    ],
)
def test_bad_options_are_refused(shop, options, message):
    for node in shop.nodes:
        shop.kube.create(node)
    with pytest.raises(PodspecError, match=message):
        shop.drain(**options)
    assert (shop.is_cordoned(), shop.is_cordoned(shop.new)) == (False, False)


def test_the_documented_options_are_the_real_ones():
    documented = module_options("drain")
    assert {name: documented[name].get("default") for name in OPTIONS} == {
        name: option.get("default") for name, option in OPTIONS.items()
    }


def test_the_examples_and_the_zone_rehearsal(shop):
    shop.add_workload("Deployment", "web", 1)
    shop.old["metadata"]["labels"]["topology.kubernetes.io/zone"] = "eu-1a"
    shop.start()
    [rehearsal] = yaml.safe_load(code_blocks("docs/how-to/lose-a-zone.md")[0])
    tasks = [rehearsal["block"][0], *rehearsal["always"], *yaml.safe_load(EXAMPLES)]
    actions = [shop.drain(**task["podspec.core.drain"])["nodes"][0]["action"] for task in tasks]
    assert (actions, shop.pools("web")) == (["drained", "uncordoned"] * 2, ["new"])


def test_the_two_tasks_that_retire_a_pool_and_a_playbook_that_is_killed(shop, tmp_path):
    shop.old["metadata"]["labels"]["nodegroup"] = "legacy"
    pinned = shop.add_workload("Deployment", "search", 1, nodeSelector={"pool": "old", "nodegroup": "legacy"})
    web = shop.add_workload("Deployment", "web", 2)
    shop.start()
    ansible = Ansible(tmp_path, shop.world.plane.kubeconfig)
    unpin, empty = yaml.safe_load(code_blocks("docs/how-to/retire-a-pool.md")[0])
    unpin["podspec.core.apply"]["soak"] = 0
    (tmp_path / "retire.yml").write_text(
        yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": [unpin, empty]}])
    )
    command = [Path(sys.executable).parent / "ansible-playbook", "retire.yml"]
    with shop.observer.recording(shop) as record:
        with subprocess.Popen(command, cwd=tmp_path, env=ansible.environment, stdin=subprocess.DEVNULL) as process:
            eventually(shop.released_pods, "the surge")
            process.kill()
        run = ansible.command(
            "ansible-playbook", "podspec.core.drain", "-e", "drain_nodes=pool=old", "-e", "drain_report=drain.md"
        )
    assert (shortfalls(shop, record), shop.pools("web"), shop.pools("search")) == ({}, ["new", "new"], ["new"])
    assert (shop.kube.get(web)["metadata"]["generation"], shop.kube.get(pinned)["metadata"]["generation"]) == (1, 2)
    assert run.changed
    assert "1 node: 1 drained" in (tmp_path / "drain.md").read_text()


def test_the_rolling_patch(shop, tmp_path):
    shop.add_workload("Deployment", "web", 1)
    shop.start()
    [play] = yaml.safe_load(code_blocks("docs/how-to/patch-nodes.md")[0])
    play["tasks"] = [task for task in play["tasks"] if "podspec.core.drain" in task]
    (tmp_path / "patch.yml").write_text(yaml.safe_dump([play]))
    (tmp_path / "hosts").write_text("\n".join(["[workers]", *(node["metadata"]["name"] for node in shop.nodes)]))
    with shop.observer.recording(shop) as record:
        Ansible(tmp_path, shop.world.plane.kubeconfig).command("ansible-playbook", "-i", "hosts", "patch.yml")
    assert (record.fewest_ready, shop.pools("web")) == ({"web": 1}, ["old"])
    assert (shop.is_cordoned(), shop.is_cordoned(shop.new)) == (False, False)
