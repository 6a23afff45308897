import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._cluster.snapshot import Snapshot
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._predict.predict import judge
from ansible_collections.podspec.core.plugins.module_utils._report.results import prediction_result
from tests.support.placement import node, pod, sized, thing, workload
from tools.differential_cases import Case

NODES, PODS = [node("a"), node("b")], [pod("big", "a", "3")]
LIST = {"kind": "List", "items": NODES + PODS}


def raw_list(kind, items):
    return json.dumps({"kind": f"{kind}List", "items": [{**item, "kind": None} for item in items]})


def nodes_from(path):
    (judged,) = judge([pod("web", cpu="2")], ClusterReader(Snapshot(str(path), pytest.fail)), print)
    return judged.placement().nodes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(LIST, indent=4).replace("\n", "\r\n"),
        json.dumps(NODES + PODS),
        raw_list("Node", NODES) + "\n" + raw_list("Pod", PODS),
        yaml.safe_dump(LIST),
        yaml.safe_dump_all([{"kind": "List", "items": items} for items in (NODES, PODS)]),
    ],
    ids=["kubectl", "array", "appended", "yaml", "yaml-documents"],
)
def test_a_snapshot_is_read_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "snapshot").write_bytes(text.encode(encoding))
    assert nodes_from(tmp_path / "snapshot") == ["b"]


def test_a_snapshot_in_a_legacy_encoding_is_refused(tmp_path):
    (tmp_path / "snapshot").write_bytes(f"# Zürich\n{yaml.safe_dump_all(NODES + PODS)}".encode("cp1252"))
    with pytest.raises(PodspecError, match="/snapshot: it is not valid UTF-8 at line 1; save it as UTF-8"):
        nodes_from(tmp_path / "snapshot")


def test_an_object_that_is_listed_twice_counts_once(predict):
    assert predict(2 * (NODES + PODS), workload(replicas=9, containers=sized("1")))["replicas_fit"] == 5


def test_a_snapshot_without_pods_is_pointed_out(predict, warned):
    assert predict(NODES, workload())["verdict"] == "fits"
    assert "holds no pods" in warned[0]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (None, "cannot be read"),
        (b"", "holds no nodes"),
        (json.dumps(PODS).encode(), "holds no nodes"),
        (json.dumps(LIST).encode()[:-20], "may be cut short"),
        (b"NAME STATUS\na Ready\n", "other than Kubernetes objects"),
        (json.dumps([*NODES, thing("Pod", "odd")]).encode(), r"Pod odd .* \(it has no spec\)"),
        (json.dumps([node("a", cpu="lots"), *PODS]).encode(), "Node a .*'lots' is not a quantity"),
        (json.dumps([node("a", {"cores": 8}), *PODS]).encode(), "Node a .*value is not text"),
    ],
    ids=range(8),
)
def test_a_bad_snapshot_says_why_and_how_to_make_one(tmp_path, content, fault):
    if content is not None:
        (tmp_path / "snapshot").write_bytes(content)
    with pytest.raises(PodspecError, match=fault) as error:
        nodes_from(tmp_path / "snapshot")
    assert "podspec.core.snapshot" in str(error.value)


@pytest.mark.parametrize(
    ("manifest", "fault"),
    [
        (workload(nodeSelector="a=b"), "Deployment shop/web: spec.template.spec.nodeSelector must be a mapping, not"),
        (workload(nodeSelector={"gpu": True}), "nodeSelector.gpu must be text, not a boolean; quote it"),
        (workload(tolerations=[{"effect": "noschedule"}]), "did you mean NoSchedule?"),
        (workload(containers=sized("1 GB")), "containers[0].resources.requests.cpu: '1 GB' is not a quantity"),
        (workload(containers=None), "spec.template.spec.containers is missing"),
        (workload(replicas="many"), "spec.replicas must be a whole number"),
        (workload(replicas=-1), "spec.replicas cannot be negative"),
        (thing("CronJob", "web", spec={}), "has no spec.jobTemplate.spec.template.spec"),
        ({**workload(), "kind": "Deploymnet"}, "did you mean Deployment?"),
        ({"containers": []}, "a manifest has no kind"),
        (thing("LimitRange", "bounds", spec={"limits": {}}), "LimitRange bounds: spec.limits must be a list"),
    ],
)
def test_a_bad_manifest_names_the_field(predict, manifest, fault):
    with pytest.raises(PodspecError) as error:
        predict(NODES, manifest)
    assert fault in str(error.value)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


@pytest.fixture(scope="module")
def random_cluster(tmp_path_factory):
    case, path = Case(0), tmp_path_factory.mktemp("placement") / "cluster.json"
    path.write_text(json.dumps([*case.objects(), *(case.resident(f"old-{number}") for number in range(9))]))
    return ClusterReader(Snapshot(str(path), pytest.fail))


@settings(max_examples=500)
@given(random=st.randoms(use_true_random=True))
def test_a_spoiled_manifest_gives_a_verdict_or_our_own_error(random_cluster, random):
    case = Case(0)
    case.random = random
    template = case.pod("web")
    kind = random.choice(["Deployment", "StatefulSet", "DaemonSet", "CronJob"])
    manifest = workload(kind, 3, namespace=template["metadata"]["namespace"], **template["spec"])
    manifest = json.loads(json.dumps(manifest))
    parent, key = random.choice(list(places(manifest)))
    parent[key] = random.choice([None, "", "x", 0, -1, 1.5, True, [], [None], {}, {"x": {}}])
    try:
        results = [prediction_result(judged.placement()) for judged in judge([manifest], random_cluster, print)]
    except PodspecError:
        return
    assert all(result["message"] and result["replicas_fit"] <= result["replicas"] for result in results)
