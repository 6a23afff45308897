"""The stored format is a promise. version_1.json has objects as release 1.0.0 left them, and what its undo gave."""

import json
from pathlib import Path

import pytest

from ansible_collections.podspec.core.plugins.module_utils._commands.awx import apply_awx
from ansible_collections.podspec.core.plugins.module_utils._run.pace import PACE_OPTIONS
from ansible_collections.podspec.core.plugins.plugin_utils._host import validated
from tests.support.live import RECORD

CASES = json.loads(Path(__file__).with_name("version_1.json").read_text())


@pytest.fixture(params=CASES, ids=lambda case: case["name"])
def case(request, kube, namespace, awx_kind):
    stored = request.param["stored"]
    return {
        **request.param,
        "stored": kube.create({**stored, "metadata": {**stored["metadata"], "namespace": namespace}}),
    }


@pytest.fixture
def run(case, apply, host, namespace):
    def run(owner, state):
        settings, stored = case["settings"].get(owner), case["stored"]
        if stored["kind"] == "AWX":
            options = {"name": "demo", "namespace": namespace, "defaults": settings, "components": None}
            return host.run(apply_awx, {**validated(PACE_OPTIONS, {}), **options, "state": state, "preflight": "skip"})
        return apply(settings, owner=owner, state=state)

    return run


def test_undo_gives_what_it_gave(kube, case, run):
    for owner, spec in case["undone"]:
        run(owner, "absent")
        assert kube.get(case["stored"])["spec"] == spec
    assert RECORD not in kube.get(case["stored"])["metadata"].get("annotations", {})


def test_a_run_with_the_same_settings_writes_only_over_an_edit_and_undo_follows(kube, case, run):
    written = [run(owner, "present").writes for owner in case["settings"]]
    assert any(written) == ("edits" in case["name"])
    for owner, _spec in case["undone"]:
        run(owner, "absent")
    spec, expected = kube.get(case["stored"])["spec"], case["undone"][-1][1]
    if case["name"] == "outside edits":  # The run took its sidecar back.
        expected = {**expected, "template": json.loads(json.dumps(expected["template"]))}
        del expected["template"]["spec"]["containers"][1]
    assert spec == expected


def test_an_entry_outlasts_a_new_owners_visit(kube, case, apply, run):
    visit = {
        "components": [
            {"definition": {**case["stored"], "metadata": {"name": case["stored"]["metadata"]["name"]}, "spec": {}}}
        ]
    }
    visit = visit if case["stored"]["kind"] == "AWX" else {"settings": {"labels": {"visited": "yes"}}}
    apply(owner="visitor", **visit)
    assert json.loads(kube.get(case["stored"])["metadata"]["annotations"][RECORD])["version"] == 2
    for owner, _spec in case["undone"]:
        run(owner, "absent")
    apply(owner="visitor", state="absent", **visit)
    assert kube.get(case["stored"])["spec"] == case["undone"][-1][1]
