"""The work of a selection grows no faster than its components and objects together."""

import sys

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError, no_warning
from ansible_collections.podspec.core.plugins.module_utils._helm.settings import ReleaseSettings
from ansible_collections.podspec.core.plugins.module_utils._sources.context import Context
from tests.support.selections import POOL, named, running, saved_cluster, selection_of_apply

COMPONENTS = {
    "names": lambda numbers: [{"name": f"web-{number}"} for number in numbers],
    "labels": lambda numbers: [{"label_selector": f"tier=front,id={number}"} for number in numbers],
    "label keys": lambda numbers: [{"label_selector": f"has-{number},!canary-{number}"} for number in numbers],
    "namespaces": lambda numbers: [{"all": True, "namespace_selector": f"id={number}"} for number in numbers],
    "nodes": lambda numbers: [{"label_selector": f"id={number}", "on_nodes": "pool=old"} for number in numbers],
    "one exclusion each": lambda numbers: [
        {"label_selector": f"id={number}", "exclude": [{"label_selector": "tier=front"}]} for number in numbers
    ],
    "one exclusion of many namespaces each": lambda numbers: [
        {"label_selector": f"id={number}", "exclude": [{"namespace_selector": "id"}]} for number in numbers
    ],
    "many exclusions": lambda numbers: [
        {"all": True, "exclude": [{"name": f"web-{number}", "namespace": f"team-{number}"} for number in numbers]}
    ],
    "mistyped names": lambda numbers: [{"name": f"wbe-{number}"} for number in numbers],
    "mistyped exclusions": lambda numbers: [
        {"all": True, "exclude": [{"name": f"wbe-{number}"} for number in numbers]}
    ],
}


def lines_run(function):
    """Count the lines of the collection that a function runs in this thread."""
    count = 0

    def trace(frame, event, _argument):
        nonlocal count
        count += event == "line"
        return trace if "module_utils/_" in frame.f_code.co_filename else None

    former = sys.gettrace()
    sys.settrace(trace)
    try:
        function()
    finally:
        sys.settrace(former)
    return count


def objects(numbers):
    result = [named("Node", "old-1", {"pool": "old"})]
    for number in numbers:
        labels = {"tier": "front", "id": str(number), f"has-{number}": "yes"}
        result.append(named("Namespace", f"team-{number}", {"id": str(number)}))
        result += running("Deployment", f"web-{number}", f"team-{number}", labels, "old-1")
    for kind in ("StatefulSet", "DaemonSet", "CronJob"):
        result += running(kind, kind.lower(), "team-0", {}, "old-1", has_settings=False)
    return result


@pytest.mark.parametrize("case", COMPONENTS)
def test_eight_times_the_components_and_objects_take_eight_times_the_work(tmp_path, case):
    def work(count):
        numbers = range(count)
        manifests, components = objects(numbers), COMPONENTS[case](numbers)
        source = saved_cluster(tmp_path / "cluster.json", manifests)

        def select():
            try:
                selection_of_apply(source, components, prune=True).uncovered(lambda _component: True)
            except PodspecError:
                assert case.startswith("mistyped")
            else:
                assert not case.startswith("mistyped")

        return lines_run(select)

    assert work(160) < 8.2 * work(20)


def test_a_chart_takes_linear_work_too():
    def work(count):
        manifests = [manifest for manifest in objects(range(count)) if manifest["kind"] == "Deployment"]
        components = [{**component, "settings": POOL} for component in COMPONENTS["labels"](range(count))]
        settings = ReleaseSettings.read(None, components, no_warning)
        return lines_run(lambda: settings.for_objects(manifests, "shop", Context(), no_warning))

    assert work(160) < 8.2 * work(20)
