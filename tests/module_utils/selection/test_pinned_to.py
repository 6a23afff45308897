"""`pinned_to` selects the workloads that cannot leave some nodes by themselves."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._helm.settings import ReleaseSettings
from tests.support import crds
from tests.support.layers import required_affinity
from tests.support.selections import named, owned_by, running, saved_cluster, selection_of_apply
from tools.objects import POOL_KEY, POOL_VALUE, node, workload

GPU = {"key": "gpu", "effect": "NoSchedule"}
NODES = [
    node("old-1", {"pool": "old", "group": "legacy", "zone": "a"}),
    node("gpu-1", {"pool": "gpu", "zone": "a"}, [GPU]),
    node("new-1", {"pool": "new", "zone": "b"}, [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]),
    node("idle-1", {"pool": "idle", "zone": "b"}),
]
PODS = {
    "free": {},
    "selector": {"nodeSelector": {"pool": "old"}},
    "second-label": {"nodeSelector": {"group": "legacy"}},
    "affinity": {"affinity": required_affinity({"pool": "old"})},
    "either": {"affinity": required_affinity({"pool": "old"}, {"pool": "new"})},
    "barred": {"nodeSelector": {"zone": "a"}},
    "tolerant": {"nodeSelector": {"zone": "a"}, "tolerations": [GPU]},
    "named": {"nodeName": "old-1"},
}


def resource_with_pod(name, **pod_spec):
    resource = crds.resource("Prometheus", "shop")
    resource["metadata"].update(name=name, uid=name)
    _workload, pod = running("StatefulSet", name, "shop", {}, "old-1", **pod_spec)
    return [resource, owned_by(resource, pod)]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    objects = [named("Namespace", "shop", {}), *NODES, crds.crd("Prometheus")]
    for name, spec in PODS.items():
        objects += running("Deployment", name, "shop", {}, "old-1", **spec)
    objects += running("Deployment", "admitted", "shop", {}, "gpu-1", **PODS["barred"])
    objects += running("Deployment", "no-nodes", "shop", {}, None, nodeSelector={"pool": "gone"})
    objects += [*resource_with_pod("free-resource"), *resource_with_pod("pinned-resource", **PODS["selector"])]
    return saved_cluster(tmp_path_factory.mktemp("pinned") / "cluster.json", objects)


@pytest.mark.parametrize(
    ("component", "expected"),
    [
        ({"pinned_to": "pool=old"}, "affinity barred named pinned-resource second-label selector"),
        ({"pinned_to": "pool=old", "kind": "Prometheus"}, "pinned-resource"),
        ({"pinned_to": "pool=gone"}, "no-nodes"),
        ({"pinned_to": "pool=idle"}, ""),
    ],
)
def test_what_is_pinned(source, component, expected):
    selected = selection_of_apply(source, [{"all": True, **component}]).selected
    assert sorted(ref.name for ref in selected) == expected.split()


def test_a_selector_that_matches_no_node_and_no_workload_stops(source):
    with pytest.raises(PodspecError, match=r"no node matches pinned_to; did you mean pool=old\?"):
        selection_of_apply(source, [{"all": True, "pinned_to": "pool=odl"}])


def test_helm_refuses_it():
    with pytest.raises(PodspecError, match="what pinned_to selected would lose its settings"):
        ReleaseSettings.read(None, [{"all": True, "pinned_to": "pool=old"}], pytest.fail)


def test_a_pool_is_left_once_and_the_undo_finds_what_has_left(kube, namespace, apply):
    tolerant = {"tolerations": [{"key": POOL_KEY, "value": POOL_VALUE}]}
    pods = {
        "free": {},
        "label": {"nodeSelector": {POOL_KEY: POOL_VALUE}},
        "terms": {"affinity": required_affinity({"pool": "dedicated"}, {"disktype": "ssd"})},
    }
    stored = [kube.create(workload("Deployment", name, namespace, **tolerant, **spec)) for name, spec in pods.items()]
    task = {
        "owner": "retire",
        "components": [{"all": True, "pinned_to": "pool=dedicated"}],
        "defaults": {"unpin": ["pool", POOL_KEY], "node_selector": {"pool": "shared"}},
        "preflight": "fail",
    }
    assert apply(**task).actions == {"label": "changed", "terms": "changed"}
    for moved in stored[1:]:
        spec = kube.get(moved)["spec"]["template"]["spec"]
        assert (spec["nodeSelector"], spec.get("affinity")) == ({"pool": "shared"}, None)
    assert apply(**task).actions == {"label": "unchanged", "terms": "unchanged"}
    assert apply(**task, state="absent").actions == {"label": "restored", "terms": "restored"}
    assert [kube.get(manifest)["spec"] for manifest in stored] == [manifest["spec"] for manifest in stored]
