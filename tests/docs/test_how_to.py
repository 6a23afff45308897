"""The how-tos' tasks, as they stand on the page, under the real controllers."""

import pytest
import yaml

from tests.support.crds import resource
from tests.support.docs import code_blocks
from tests.support.placement import sized
from tools.binaries import ROOT
from tools.kube import eventually
from tools.kubelet import Kubelet, is_ready
from tools.objects import POOL_NODES, SHARED_NODES, shop_application, workload


@pytest.fixture
def follow(apply, namespace):
    """The cluster is shared, so each task keeps to this test's namespace."""

    def run(page, **options):
        [task] = yaml.safe_load(code_blocks(f"docs/how-to/{page}.md")[0])
        return apply(
            **{"preflight": "fail", "components": None, **task["podspec.core.apply"], "namespace": namespace, **options}
        )

    return run


@pytest.fixture
def nodes(kube, namespace):
    """Runs the shop, and gives a function for the node of each of its pods."""

    def settled():
        pods = kube.items("v1", "Pod", namespace)
        is_settled = len(pods) == len(shop_application(namespace)) and all(map(is_ready, pods))
        return is_settled and {pod["metadata"]["labels"]["app"]: pod["spec"]["nodeName"] for pod in pods}

    for manifest in shop_application(namespace):
        kube.create(manifest)
    with Kubelet(kube, namespace).running():
        eventually(settled, "the first pods")
        yield lambda: eventually(settled, "the pods")


def on(pool, nodes):
    return sorted(name for name, node in nodes.items() if node in pool)


def test_pin(follow, nodes):
    follow("pin")
    assert (on(SHARED_NODES, nodes()), nodes()["db"]) == ([], "dedicated-1")


def test_undo(follow, nodes):
    follow("pin")
    assert on(SHARED_NODES, nodes()) == []
    assert set(follow("undo").actions.values()) == {"restored"}
    assert on(POOL_NODES, nodes()) == []


def test_spot(follow, nodes):
    done = follow("spot")
    assert all(row["nodes"] == sorted(POOL_NODES + SHARED_NODES) and not row["findings"] for row in done.rows)
    assert on(SHARED_NODES, nodes()) == ["db"]


@pytest.mark.usefixtures("operator_kinds")
def test_an_operators_pods(follow, kube, namespace):
    kafka = kube.create(resource("Kafka", namespace, kafka={}))
    reference = {"apiVersion": kafka["apiVersion"], "kind": "Kafka", "name": "demo", "uid": kafka["metadata"]["uid"]}
    owned = workload("StatefulSet", "demo-kafka", namespace, replicas=0)
    kube.create({**owned, "metadata": {**owned["metadata"], "ownerReferences": [reference]}})
    assert [(row["kind"], row["parts"]) for row in follow("operators-pods").rows] == [("Kafka", ["kafka.template.pod"])]


def test_right_size(follow, kube, namespace):
    kube.create(
        workload("Deployment", "web", namespace, replicas=2, containers=sized("1500m"), nodeSelector={"pool": "shared"})
    )
    with Kubelet(kube, namespace).running():
        eventually(lambda: sum(map(is_ready, kube.items("v1", "Pod", namespace))) == 2, "the first pods")
        done = follow("right-size", soak=0)
        assert not follow("right-size", soak=0).result["changed"]
    page = (ROOT / "docs/how-to/right-size.md").read_text().replace("shop", namespace).replace("general", "shared")
    assert "\n".join(["```text", *done.result["table"][-2:], "```"]) in page
    assert done.result["totals"]["pools"] == {"shared": {"cpu": "-1500m", "memory": "+1Gi"}}
