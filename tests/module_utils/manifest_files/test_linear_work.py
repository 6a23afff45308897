"""Ten times the manifests take ten times the work, which is counted in calls and comparisons, not in seconds."""

import re
import sys

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._manifest_files.survey import survey
from tests.support.asking import asked, saved
from tests.support.placement import node, running, thing, workload


def calls_made(function):
    """Return how many functions are called while this one runs, built-in ones included."""
    calls = 0

    def count(_frame, event, _argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        function()
    finally:
        sys.setprofile(None)
    return calls


FAULTY = {
    "an unknown field": lambda name: workload(name=name, nodeSelecter={"a": "b"}),
    "a wrong type": lambda name: workload(name=name, nodeSelector="a=b"),
    "no apiVersion": lambda name: {"kind": "Service", "metadata": {"name": name}},
}


@pytest.mark.parametrize("as_list", [False, True], ids=["documents", "list"])
@pytest.mark.parametrize("faulty", FAULTY.values(), ids=FAULTY)
def test_a_file_is_parsed_once_for_the_lines_of_all_its_faults(tmp_path, monkeypatch, faulty, as_list):
    manifests = [faulty(f"web-{number}") for number in range(400)]
    text = yaml.safe_dump_all([{"kind": "List", "items": manifests}] if as_list else manifests)
    (tmp_path / "all.yml").write_text(text)
    compose_all, composed = yaml.compose_all, []
    monkeypatch.setattr(yaml, "compose_all", lambda *arguments: composed.append(1) or compose_all(*arguments))
    snapshot = saved(tmp_path / "cluster.json", node("a"), *running("old", "a"))

    with pytest.raises(PodspecError, match=r"380 more faults|and 39[2-8] more") as raised:
        asked(src=str(tmp_path / "all.yml"), snapshot=snapshot)
    assert len(composed) == 1
    assert len(set(re.findall(r", line (\d+)", str(raised.value)))) >= 2


def test_a_manifest_is_not_compared_with_every_patch(tmp_path, monkeypatch):
    comparisons = 0

    class CountingPath(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            nonlocal comparisons
            comparisons += 1
            return str(self) == str(other)

    names = [f"patch-{number}.yml" for number in range(200)]
    for name in names:
        (tmp_path / name).write_text(yaml.safe_dump(thing("Service", "web")))
    (tmp_path / "kustomization.yml").write_text(yaml.safe_dump({"patchesStrategicMerge": names}))
    with monkeypatch.context() as patched:
        patched.setattr("os.path.realpath", CountingPath)
        found = survey(str(tmp_path), "src")
    assert (found.plain_files, found.skipped_files, len(found.kustomizations)) == ([], [], 1)
    assert comparisons < 10 * len(names)


def test_the_work_on_disruption_budgets_grows_as_their_number(tmp_path):
    def work_for(count):
        objects = [node("old"), node("new", cpu="1000")]
        for name in (f"app-{number}" for number in range(count)):
            spec = {"selector": {"matchLabels": {"app": name}}, "maxUnavailable": 0}
            objects.append({**thing("PodDisruptionBudget", name, "shop", spec=spec), "apiVersion": "policy/v1"})
            objects += running(name, "old")
        snapshot = saved(tmp_path / "cluster.json", *objects)
        return calls_made(lambda: asked(snapshot=snapshot, without_nodes="old"))

    assert work_for(100) < 11 * work_for(10)
