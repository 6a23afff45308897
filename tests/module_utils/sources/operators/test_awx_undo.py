"""Undo takes back the role's entries and nobody else's."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.awx import SETTING, effective, stored_override

RESET = {"setting": SETTING, "value": "'{}'"}
UNCHANGED = {"demo": "unchanged"}
THEIR_TOLERATION = "- {key: theirs, operator: Exists}\n"
LAYER = {
    "node_selector": "ours=x",
    "tolerations": "ours:NoSchedule",
    "resources": {"limits": {"memory": "1Gi"}},
    "env": {"TOKEN": "hunter2", "OLD": None},
}
SPEC = {
    "node_selector": "global: a",
    "web_node_selector": "",
    "task_tolerations": "# why\r\n-   key: 'own'\r\n    operator: Exists\r\n",
    "web_extra_env": "- {name: OLD, value: swordfish}  # mine\n- {name: TOKEN, value: letmein}",
    "task_resource_requirements": {},
    "extra_settings": [{"setting": "MAX_PAGE_SIZE", "value": 500}],
}


def test_undo_gives_back_the_original_text_and_resets_the_override(create_awx):
    awx = create_awx(**SPEC)
    runs = [awx.apply({"node_selector": "first=try"}), awx.apply(LAYER)]
    assert effective(awx.spec, "web", "node_selector") == {"global": "a", "ours": "x"}
    assert awx.apply(LAYER).actions == UNCHANGED
    runs.append(awx.undo())
    assert awx.spec == {**awx.original["spec"], "extra_settings": [*SPEC["extra_settings"], RESET]}
    assert "annotations" not in awx.stored["metadata"]
    assert awx.undo().actions == UNCHANGED

    shown = str([(run.diffs, run.rows, run.warnings) for run in runs])
    assert "web_extra_env[TOKEN]" in shown
    assert "containers[worker].env[TOKEN]" in shown
    assert not any(secret in shown for secret in ("hunter2", "swordfish", "letmein"))


def test_a_dropped_setting_is_taken_back(create_awx):
    awx = create_awx()
    awx.apply(LAYER)
    awx.apply(web="node_selector: a=b")
    assert awx.spec == {**awx.original["spec"], "web_node_selector": "a: b\n", "extra_settings": [RESET]}
    assert awx.apply(web="node_selector: a=b").actions == UNCHANGED


def test_other_peoples_later_entries_survive(create_awx):
    awx = create_awx(**SPEC)
    awx.apply(LAYER)
    override = stored_override(awx.spec)
    override["spec"]["containers"][0]["env"].append({"name": "THEIRS", "value": "1"})
    awx.edit(
        web_node_selector=awx.spec["web_node_selector"] + "theirs: b  # later\n",
        task_tolerations=awx.spec["task_tolerations"] + THEIR_TOLERATION,
        web_resource_requirements={"limits": {"cpu": "2"}},
        postgres_selector="ours: overruled",
        extra_settings=[{"setting": SETTING, "value": override}, {"setting": "LATER", "value": 1}],
    )
    awx.undo()
    spec = awx.spec
    assert effective(spec, "web", "node_selector") == {"global": "a", "theirs": "b"}
    assert [each["key"] for each in effective(spec, "task", "tolerations")] == ["own", "theirs"]
    assert spec["web_resource_requirements"] == {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"cpu": "2"}}
    assert spec["postgres_selector"] == "ours: overruled"
    (worker,) = stored_override(spec)["spec"].pop("containers")
    assert (worker["env"], list(worker["resources"])) == ([{"name": "THEIRS", "value": "1"}], ["requests"])
    assert spec["extra_settings"][1:] == [{"setting": "LATER", "value": 1}]


def test_their_entries_and_layout_cause_no_write(create_awx):
    awx = create_awx(**SPEC)
    awx.apply(LAYER)
    awx.edit(
        web_node_selector="{theirs: b, ours: x, global: a}",
        task_tolerations=awx.spec["task_tolerations"] + THEIR_TOLERATION,
        web_tolerations=THEIR_TOLERATION + awx.spec["web_tolerations"],
    )
    assert awx.apply(LAYER).actions == UNCHANGED


def test_a_changed_global_field_is_followed(create_awx):
    awx = create_awx(**SPEC)
    awx.apply(LAYER)
    awx.edit(node_selector="global: b")
    awx.apply(LAYER)
    assert effective(awx.spec, "task", "node_selector") == {"global": "b", "ours": "x"}
    awx.edit(node_selector="global: c")
    awx.apply("node_selector: global=b")
    assert effective(awx.spec, "task", "node_selector") == {"global": "b"}
    awx.edit(node_selector="global: d")
    awx.undo()
    assert (awx.spec["web_node_selector"], awx.spec.get("task_node_selector")) == ("", None)


def test_undo_does_not_forget_a_field_that_someone_broke(create_awx):
    awx = create_awx()
    awx.apply(LAYER)
    awx.edit(web_tolerations="- [")
    with pytest.raises(PodspecError, match="web_tolerations cannot be read"):
        awx.undo()


def test_undo_of_a_resource_that_is_gone(create_awx, kube):
    awx = create_awx()
    kube.delete(awx.original)
    planned = awx.undo()
    assert (planned.actions, planned.warnings[0][:15]) == ({}, "Nothing to undo")
