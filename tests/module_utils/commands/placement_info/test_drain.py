"""`without_nodes` by itself, on snapshots."""

import pytest

from tests.support.asking import asked, by_name, codes, saved
from tests.support.placement import ZONE, apart, bound_claim, claiming, node, pod, running, thing, workload

NODES = [node("old-1", {"pool": "old", ZONE: "a"}), *(node(f"new-{at}", {"pool": "new", ZONE: "b"}) for at in (1, 2))]


@pytest.fixture
def drain(tmp_path):
    def run(*objects, **options):
        snapshot = saved(tmp_path / "cluster.json", *NODES, *objects)
        return asked(**{"snapshot": snapshot, "without_nodes": "pool=old", "fail_on": "strict", **options})

    return run


def ready(pods):
    return [
        {**each, "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}} for each in pods
    ]


def budget(name="web", **spec):
    spec = {"selector": {"matchLabels": {"app": "web"}}, **spec}
    return {**thing("PodDisruptionBudget", name, "shop", spec=spec), "apiVersion": "policy/v1"}


def test_what_is_pinned_what_merely_runs_there_and_what_is_lost(drain):
    result = drain(
        *running("pinned", "old-1", nodeSelector={"pool": "old"}),
        *running("free", "old-1", "new-1", volumes=[{"name": "cache", "emptyDir": {}}]),
        *running("apart", "old-1", "new-1", "new-2", affinity=apart("apart")),
        *running("db", "old-1", kind="StatefulSet", volumes=claiming("data")),
        *bound_claim("data", "a"),
        *running("agent", "old-1", kind="DaemonSet"),
        *running("elsewhere", "new-1"),
        pod("debug", "old-1"),
        workload("CronJob", name="nightly", nodeSelector={"pool": "old"}),
        workload("CronJob", name="typo", nodeSelector={"pool": "nope"}),
    )
    assert codes(result) == {
        "apart-1": ["unschedulable"],
        "db": ["unschedulable"],
        "debug": ["bare_pod"],
        "free-1": ["local_data"],
        "nightly": ["unschedulable"],
        "pinned-1": ["unschedulable"],
    }
    assert [name for name, row in by_name(result).items() if row["pinned"]] == ["db", "nightly", "pinned-1"]
    assert by_name(result)["free-1"]["nodes"] == ["new-1", "new-2"]
    assert [each["name"] for each in result["skipped_items"]] == ["agent"]


def test_the_rest_must_hold_it_all_at_once(drain):
    pods = [each for name in "xyz" for each in running(name, "old-1", cpu="3")]
    assert sorted(codes(drain(*pods)).values()) == [[], [], ["not_together"]]
    assert not drain(*pods[:2]).get("failed")
    spare = [{"name": "spare", "labels": {"pool": "spare"}}]
    assert sorted(codes(drain(*pods, node_pools=spare)).values()) == [[], [], ["unknown"]]


def test_the_page_shows_the_pods_that_stay_too(drain, tmp_path):
    drain(*running("web", "old-1", "new-1", "new-2"), report=str(tmp_path / "page.html"))
    assert '<td class="can">● 2 ✓</td><td class="going">● 1</td>' in (tmp_path / "page.html").read_text()


def test_the_pool_that_goes_does_not_grow(drain):
    pinned, pools = running("web", "old-1", nodeSelector={"pool": "old"}), [{"name": "old", "labels": {"pool": "old"}}]
    assert codes(drain(*pinned, node_pools=pools)) == {"web-1": ["unschedulable"]}
    assert codes(drain(*pinned, node_pools=pools, without_nodes="old-1")) == {"web-1": ["unknown"]}


@pytest.mark.parametrize(
    ("budgets", "blocks"),
    [
        ([budget(maxUnavailable=0)], True),
        ([budget(minAvailable=2)], True),
        ([budget(minAvailable="51%")], True),
        ([budget(maxUnavailable=1), budget("second", minAvailable=0)], True),
        ([budget(maxUnavailable=0, selector={})], True),
        ([budget(maxUnavailable=0, selector=None)], False),
        ([budget(minAvailable="50%")], False),
        ([budget(maxUnavailable="1%")], False),
    ],
)
def test_budgets_that_never_allow_an_eviction(drain, budgets, blocks):
    assert codes(drain(*ready(running("web", "old-1", "new-1")), *budgets)) == {"web-1": ["eviction_blocked"] * blocks}
