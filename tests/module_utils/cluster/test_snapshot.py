"""A snapshot is read whole or refused, and so is JSON of any depth."""

import json

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._scheduler.policy import build_policy
from tests.support.asking import asked, by_name, saved
from tests.support.placement import node, pod, sized, workload

FULL_NODE = [node("a"), pod("small", "a"), pod("big", "a", "3")]
WEB = workload(containers=sized("2"))


def nested(depth, opening="[", closing="]"):
    return opening * depth + "1" + closing * depth


def test_a_yaml_snapshot_that_is_cut_anywhere_never_shows_room_that_is_not_there(tmp_path):
    # These are the keys that kubectl writes, in its order.
    text = yaml.safe_dump({"apiVersion": "v1", "items": FULL_NODE, "kind": "List", "metadata": {}})
    path = tmp_path / "cluster.yml"
    for length in range(text.index("kind: List") + len("kind: List")):
        path.write_text(text[:length])
        with pytest.raises(PodspecError, match=r"cluster\.yml: .* Make the file with"):
            asked(definition=WEB, snapshot=str(path))
    path.write_text(text)
    assert by_name(asked(definition=WEB, snapshot=str(path)))["web"]["verdict"] == "unschedulable"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (yaml.safe_dump_all(FULL_NODE), "not a whole List"),
        (yaml.safe_dump(FULL_NODE), "not a whole List"),
        (json.dumps({"kind": "List", "metadata": {"continue": "next"}, "items": FULL_NODE}), "only the first page"),
    ],
    ids=["documents", "sequence", "page"],
)
def test_what_cannot_show_that_it_is_whole_is_refused(tmp_path, text, fault):
    (tmp_path / "cluster").write_text(text)
    with pytest.raises(PodspecError, match=fault):
        asked(definition=WEB, snapshot=str(tmp_path / "cluster"))


@pytest.mark.parametrize("depth", [100, 1200, 100_000])
@pytest.mark.parametrize("brackets", [("[", "]"), ('{"a":', "}")], ids=["lists", "mappings"])
def test_json_that_is_nested_too_deeply_is_refused_by_name(tmp_path, depth, brackets):
    deep = nested(depth, *brackets)
    deep_workload = json.dumps({**WEB, "status": "DEEP"}).replace('"DEEP"', deep)
    deep_node = json.dumps({**node("a"), "spec": {"extra": "DEEP"}}).replace('"DEEP"', deep)
    (tmp_path / "app").mkdir()
    for name, text in {"app/web.json": deep_workload, "bare.json": deep, "node.json": deep_node}.items():
        (tmp_path / name).write_text(text)
    good = {"snapshot": saved(tmp_path / "cluster.json", *FULL_NODE), "definition": WEB}

    for options, name in [
        ({"src": str(tmp_path / "app")}, "web.json"),
        ({"src": str(tmp_path / "bare.json")}, "bare.json"),
        ({"snapshot": str(tmp_path / "node.json")}, "node.json"),
        ({"snapshot": str(tmp_path / "bare.json")}, "bare.json"),
        ({"definition": deep_workload}, "definition"),
        ({"defaults": deep}, "defaults"),
        ({"components": deep}, "components"),
        ({"node_pools": deep}, "node_pools"),
    ]:
        with pytest.raises(PodspecError, match=f"{name}.* nested more than 64 levels"):
            asked(**{**good, **options})


@pytest.mark.parametrize("subject", [{"pending": True}, {"without_nodes": "a"}])
def test_a_judged_pod_that_is_nested_too_deeply_is_refused_by_name(tmp_path, subject):
    deep = {**pod("deep", "a", affinity=json.loads(nested(500, '{"a":', "}"))), "status": {"phase": "Pending"}}
    with pytest.raises(PodspecError, match=r"cluster\.json: Pod deep .* nested more than 64 levels"):
        asked(snapshot=saved(tmp_path / "cluster.json", node("a"), deep), **subject)


def test_a_scheduler_policy_that_is_nested_too_deeply_is_refused_by_name():
    with pytest.raises(PodspecError, match=r"src: policy\.json: the text is nested more than 64 levels"):
        build_policy({"src": "policy.json"}, nested(1200), None)
