"""Findings about what stands beside a workload: a shared budget, another operating system, and data on its node."""

import pytest

from tests.support.placement import ZONE, budget, findings, node, running, workload

OS = "kubernetes.io/os"
LINUX = [node("a", {"pool": "old", OS: "linux"}), node("b", {"pool": "new", OS: "linux"})]
MIXED = [*LINUX, node("w", {"pool": "win", OS: "windows"})]
UNREADY = {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}
ON_WINDOWS = {"nodeSelector": {"pool": "win"}}


def members(kind="StatefulSet", replicas=1, spec=None):
    names = ["one", "two", "three"]
    pods = [pod for name in names for pod in running(name, *["a"] * replicas, kind=kind)]
    return pods, [workload(kind, replicas, spec, name) for name in names]


@pytest.mark.parametrize(
    ("kind", "replicas", "spec", "limit", "message"),
    [
        (
            "StatefulSet",
            1,
            None,
            {"minAvailable": 2},
            "take down 3 pods at once, and their disruption budget shop/quorum allows 1",
        ),
        ("StatefulSet", 2, None, {"maxUnavailable": "34%"}, None),
        ("StatefulSet", 2, None, {"maxUnavailable": "33%"}, "allows 2"),
        ("StatefulSet", 2, None, {"minAvailable": "50%"}, None),
        ("StatefulSet", 1, {"updateStrategy": {"type": "OnDelete"}}, {"minAvailable": 2}, None),
        ("StatefulSet", 1, None, {"minAvailable": 1, "selector": {"matchLabels": {"app": "three"}}}, None),
        ("Deployment", 1, None, {"minAvailable": 3}, None),
        ("Deployment", 4, None, {"maxUnavailable": 2}, "take down 3 pods"),
        ("Deployment", 2, {"strategy": {"type": "Recreate"}}, {"minAvailable": 1}, "take down 6 pods"),
        ("DaemonSet", 1, None, {"minAvailable": 1}, "take down 3 pods"),
    ],
)
def test_updates_that_share_a_budget_are_added_up(predict, kind, replicas, spec, limit, message):
    pods, manifests = members(kind, replicas, spec)
    found = findings(predict([*LINUX, *pods, budget(**limit)], *manifests, together=True))
    assert message in found["exceeds_budget"] if message else "exceeds_budget" not in found


def test_an_unready_pod_has_used_up_a_part_of_the_budget(predict):
    pods, manifests = members()
    shared = budget(maxUnavailable=2)
    assert "exceeds_budget" not in findings(predict([*LINUX, *pods], shared, *manifests[1:], together=True))
    cluster = [*LINUX, {**pods[0], **UNREADY}, *pods[1:]]
    assert "set `serial`" in findings(predict(cluster, shared, *manifests[1:], together=True))["exceeds_budget"]


@pytest.mark.parametrize(
    ("pods", "spec", "message"),
    [
        (running("web", "a"), ON_WINDOWS, "run on linux, as they do today, and could land on windows (w)"),
        (running("web", "a"), {"nodeSelector": {OS: "windows"}}, "choose nodes that run linux"),
        (running("web", "a"), {}, f"add {OS}=linux to the node selector"),
        (running("web", "a"), {"nodeSelector": {"pool": "new"}}, None),
        (running("web", "a"), {**ON_WINDOWS, "os": {"name": "windows"}}, None),
        (running("web", "w"), ON_WINDOWS, None),
        (running("web", "w"), {"nodeSelector": {"pool": "new"}}, "could land on linux (b)"),
        ([{**running("web", "w")[0], **UNREADY}], {"nodeSelector": {"pool": "new"}}, None),
        ([], ON_WINDOWS, "could land on windows"),
        ([], {"nodeSelector": {OS: "windows"}}, None),
        ([], {**ON_WINDOWS, "containers": [{"name": "iis", "image": "windows/servercore/iis"}]}, None),
        ([], {"os": {"name": "windows"}}, "as spec.os.name says, and could land on linux (a, b)"),
    ],
)
def test_pods_must_land_on_their_own_operating_system(predict, pods, spec, message):
    found = findings(predict([*MIXED, *pods], workload(**spec)))
    assert message in found["wrong_os"] if message else found == {}


@pytest.mark.parametrize(
    ("selector", "host_path", "mount", "message"),
    [
        ({"pool": "new"}, {}, {}, "Its pods leave a, and the data in hostPath /data stays there"),
        ({}, {}, {}, "no longer tied to a"),
        ({"pool": "old", OS: "linux"}, {}, {}, None),
        ({"pool": "new"}, {"type": "Socket"}, {}, None),
        ({"pool": "new"}, {}, {"readOnly": True}, None),
    ],
)
def test_a_move_leaves_a_host_path_behind(predict, selector, host_path, mount, message):
    spec = {
        "volumes": [{"name": "data", "hostPath": {"path": "/data", **host_path}}],
        "containers": [
            {"name": "app", "image": "app:1", "volumeMounts": [{"name": "data", "mountPath": "/d", **mount}]}
        ],
    }
    stored = workload("StatefulSet", nodeSelector={"pool": "old"}, **spec)
    cluster = [*LINUX, stored, *running("web", "a", kind="StatefulSet")]
    found = findings(predict(cluster, workload("StatefulSet", nodeSelector=selector, **spec)))
    assert message in found["local_data"] if message else "local_data" not in found


def test_only_strict_stops_for_a_host_path(shop):
    volumes = [{"name": "data", "hostPath": {"path": "/data"}}]
    shop.run(shop.workload("StatefulSet", volumes=volumes, nodeSelector={ZONE: "a"}), 1)
    moved = shop.workload("StatefulSet", volumes=volumes, nodeSelector={ZONE: "b"})
    assert (shop.refusal(moved), "[local_data]" in shop.refusal(moved, mode="strict")) == ("", True)
