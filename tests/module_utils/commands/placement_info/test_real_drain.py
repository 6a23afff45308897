"""`without_nodes` against `kubectl drain` under the real controllers, on random clusters."""

import subprocess
from contextlib import suppress
from functools import partial
from random import Random

import pytest

from tests.support.asking import asked, codes
from tests.support.placement import apart, findings, node, pod, sized, thing, workload
from tools import objects
from tools.binaries import program
from tools.control_plane import control_plane
from tools.kube import eventually
from tools.kubelet import Kubelet, is_ready

SEEDS = range(6)


@pytest.fixture(scope="module")
def plane(programs):
    with control_plane() as plane:
        plane.start_scheduler()
        plane.start_controllers("disruption", "resourcequota")
        with Kubelet(plane.kube).running(0.3):
            yield plane


def random_cluster(random, name):
    """All of it fits before the drain. Its pods keep to its own nodes, so that seeds can share a control plane."""
    for at, pool in enumerate(["old", "old", "new", "new"]):
        yield node(
            f"{name}-{at}", {"case": name, "pool": pool}, cpu="6" if pool == "old" else str(random.randint(2, 5))
        )
    for app in "abc":
        selector = {"case": name, **({"pool": "old"} if random.random() < 0.08 else {})}
        affinity = apart(app) if "pool" not in selector and random.random() < 0.3 else {}
        kind, count = random.choice(["Deployment", "StatefulSet"]), random.randint(1, 3)
        yield workload(kind, count, None, app, name, containers=sized("1"), nodeSelector=selector, affinity=affinity)
        if random.random() < 0.3:
            limit = random.choice([{"maxUnavailable": 0}, {"minAvailable": count}, {"maxUnavailable": "100%"}])
            budget = thing("PodDisruptionBudget", app, name, spec={"selector": {"matchLabels": {"app": app}}, **limit})
            yield {**budget, "apiVersion": "policy/v1"}
    if random.random() < 0.15:
        yield pod("bare", f"{name}-0", namespace=name)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_check_passes_if_and_only_if_the_drain_ends_well(plane, seed):
    kube, name = plane.kube, f"case-{seed}"
    manifests = list(random_cluster(Random(seed), name))
    for manifest in (objects.namespace(name), *manifests):
        kube.create(manifest)
    wanted = sum(each["spec"].get("replicas", each["kind"] == "Pod") for each in manifests)

    def outcome():
        pods = [each for each in kube.items("v1", "Pod", name) if not each["metadata"].get("deletionTimestamp")]
        if any(one.get("reason") == "Unschedulable" for each in pods for one in each["status"].get("conditions", ())):
            return "stranded"
        return "running" if sum(map(is_ready, pods)) == wanted else None

    def budgets_are_counted():
        statuses = [each["status"] for each in kube.items("policy/v1", "PodDisruptionBudget", name)]
        return all(each["currentHealthy"] == each["expectedPods"] > 0 for each in statuses)

    eventually(lambda: outcome() == "running" and budgets_are_counted(), "the pods")
    going = f"case={name},pool=old"
    result = asked(plane.kubeconfig, without_nodes=going, fail_on="strict")
    ours, besides = (
        {each["code"] for row in result["workloads"] for each in row[key]} - {"downtime"}
        for key in ("findings", "kubectl_findings")
    )
    found = ours | besides

    command = [program("kubectl"), f"--kubeconfig={plane.kubeconfig}", f"--cache-dir={plane.directory}/cache", "drain"]
    refusal = ""
    with subprocess.Popen(
        [*command, "-l", going, "--timeout=60s"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env={}
    ) as drain:
        # No budget here ever relents, so its first refusal is final.
        refusal = next((line for line in drain.stderr if "disruption budget" in line or "no controller" in line), "")
        drain.kill()
    if refusal:
        assert ("bare_pod" if "no controller" in refusal else "eviction_blocked") in found
    elif eventually(outcome, "the new pods") == "stranded":
        assert found & {"unschedulable", "too_few", "not_together"}
        assert found.isdisjoint({"bare_pod", "eviction_blocked"})
    else:
        assert not found
    assert bool(result.get("failed")) == bool(ours)


@pytest.mark.parametrize(("most", "coming_back", "found"), [(3, 3, []), (2, 2, ["too_few"]), (0, 0, ["unschedulable"])])
def test_a_quota_that_has_shrunk_keeps_evicted_pods_from_coming_back(plane, most, coming_back, found):
    kube, name = plane.kube, f"quota-{most}"
    old = kube.create(node(f"{name}-old", {"case": name}))
    kube.create(objects.namespace(name))
    kube.create(workload("Deployment", 3, None, "web", name, containers=sized("1"), nodeSelector={"case": name}))
    eventually(lambda: sum(map(is_ready, kube.items("v1", "Pod", name))) == 3, "the pods")
    kube.create(node(f"{name}-new", {"case": name}))
    quota = kube.create(thing("ResourceQuota", "team", name, spec={"hard": {"requests.cpu": str(most)}}))
    eventually(lambda: kube.get(quota)["status"].get("used") == {"requests.cpu": "3"}, "the quota")

    result = asked(plane.kubeconfig, without_nodes=f"{name}-old", fail_on="strict")
    [row] = result["workloads"]
    assert (codes(result), row["replicas_fit"], bool(result.get("failed"))) == (
        # A full quota leaves no room for a surge.
        {"web": [*found, "downtime"] if coming_back else found},
        coming_back,
        bool(found),
    )
    assert all("quota team has 0 of its" in message for message in findings(row).values())

    kube.patch(old, {"spec": {"unschedulable": True}})

    def has_settled(count):
        [replica_set] = kube.items("apps/v1", "ReplicaSet", name)
        # A controller that has been refused waits ever longer, unless its object changes.
        kube.patch(replica_set, {"metadata": {"labels": {"nudged": replica_set["metadata"]["resourceVersion"]}}})
        is_refused = any(each["type"] == "ReplicaFailure" for each in replica_set["status"].get("conditions", ()))
        is_counted = kube.get(quota)["status"]["used"].get("requests.cpu") == str(count)
        return sum(map(is_ready, kube.items("v1", "Pod", name))) == count and is_counted and is_refused == bool(found)

    # One at a time: a quota's controller miscounts where pods come and go at once.
    for staying, evicted in zip((2, 1, 0), kube.items("v1", "Pod", name)):
        kube.delete(evicted)
        for attempt in range(1, 7):
            with suppress(TimeoutError):
                eventually(partial(has_settled, max(staying, coming_back)), "the successors", 10)
                break
            # A wrong count lasts for five minutes, unless the quota's limits change.
            kube.patch(quota, {"spec": {"hard": {"secrets": str(attempt)}}})
        else:
            pytest.fail(f"the successors have not come: {kube.get(quota)['status']}")
    if found:
        [row] = eventually(lambda: asked(plane.kubeconfig, pending=True, namespace=name)["workloads"], "the refusal")
        assert "quota team" in findings(row)["not_created"].lower()
