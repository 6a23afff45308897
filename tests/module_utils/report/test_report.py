import pytest

from ansible_collections.podspec.core.plugins.module_utils._report.diffs import shared_diffs
from ansible_collections.podspec.core.plugins.module_utils._report.report import Report
from ansible_collections.podspec.core.plugins.module_utils._report.rows import Action, Row
from ansible_collections.podspec.core.plugins.module_utils._schema.changes import Change, changes_between
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import TEMPLATE
from tests.support.layers import merge, pod
from tools.objects import workload


def row(name, layer):
    before = {"spec": pod()}
    changes = list(changes_between(TEMPLATE, before, merge(before, layer)))
    return Row.of(workload("Deployment", name, "shop"), Action.CHANGED, changes)


def test_check_mode_says_would_in_the_table_and_keeps_the_rows_words():
    result = Report([row("web", {"node_selector": "a=b"})], check_mode=True).result()
    assert result["table"] == [
        "OBJECT               ACTION        FIELDS",
        "Deployment shop/web  would change  nodeSelector",
    ]
    assert (result["changed"], result["workloads"][0]["action"]) == (True, "changed")


def test_a_failure_has_a_line_for_each_problem_and_the_rows_hold_the_rest():
    rows = [row(f"app-{number}", {}).failed(f"it is\nfrozen by {max(number, 1)}") for number in range(26)]
    result = Report([*rows, row("fine", {})]).result()
    lines = result["msg"].splitlines()
    assert lines[:2] == [
        "Deployment shop/app-0, Deployment shop/app-1: it is frozen by 1",
        "Deployment shop/app-2: it is frozen by 2",
    ]
    assert lines[10:] == [
        "The rows have 15 more problems.",
        "These were written: Deployment shop/fine. Run again to finish the rest.",
    ]
    assert result["workloads"][25]["msg"] == "it is frozen by 25"


def test_a_diff_shows_a_preferred_term_once():
    term = {"weight": 5, "preference": {"matchExpressions": [{"key": "spot", "operator": "Exists"}]}}
    layer = {"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}}
    assert row("web", layer).diff.after.count("spot") == 1


@pytest.mark.parametrize(
    ("kind", "path", "value"),
    [
        ("Secret", ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"], '{"x": "hunter2"}'),
        ("Secret", ["metadata", "annotations"], {"copy": "hunter2"}),
        ("Secret", ["data"], {"password": "hunter2"}),
        ("Pod", ["metadata", "annotations", "kapp.k14s.io/original"], '{"env":[{"name":"A","value":"hunter2"}]}'),
        ("Job", ["metadata", "annotations", "podspec.core/undo"], '{"before":{"name":"A","value":"hunter2"}}'),
        ("AWX", ["spec", "web_extra_env"], "- {name: A, value: hunter2}"),
        ("AWX", ["spec", "extra_settings"], [{"setting": "PASSWORD", "value": "hunter2"}]),
        ("App", ["spec", "env", "PASSWORD"], "hunter2"),
        ("App", ["spec"], {"server": {"extraEnvVars": {"PASSWORD": "hunter2"}}}),
        ("App", ["spec", "environment"], ["PASSWORD=hunter2"]),
        ("App", ["spec", "podTemplate"], "containers:\n- env:\n  - name: A\n    value: hunter2"),
    ],
)
def test_a_diff_shows_no_secret_wherever_it_is_kept(kind, path, value):
    manifest = {"kind": kind, "metadata": {"name": "a"}}
    diff = Row.of(manifest, Action.CHANGED, [Change(tuple(path), value, value)]).diff
    assert ("(hidden)" in diff.before, "hunter2" in diff.before + diff.after) == (True, False)


def test_a_diff_shows_what_is_no_secret():
    layer = {"node_selector": "env=prod", "labels": "env=prod", "env": {"A": {"secret": {"name": "db", "key": "pw"}}}}
    assert "(hidden)" not in row("web", layer).diff.after


def test_diffs_that_differ_only_in_the_containers_own_name_are_shared():
    def diff(name, container):
        return {
            "after_header": f"Deployment shop/{name}",
            "before": "",
            "after": f"spec.containers[{container}].a: 1\n",
        }

    assert shared_diffs([diff("web", "web"), diff("api", "api"), diff("db", "app")]) == [
        (["Deployment shop/web", "Deployment shop/api"], ["+spec.containers[<name>].a: 1"]),
        (["Deployment shop/db"], ["+spec.containers[app].a: 1"]),
    ]
    assert shared_diffs([diff("web", "web")])[0].lines == ["+spec.containers[web].a: 1"]
