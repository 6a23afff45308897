"""Records that earlier code has stored must open and undo whole.

version_1.json and version_2.json hold objects as that code left them, the settings of their owners, and under
`undone` the spec that its undo gave after each owner left. Never regenerate them.
"""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from ansible_collections.podspec.core.plugins.module_utils._commands.awx import apply_awx
from ansible_collections.podspec.core.plugins.module_utils._plan.pace import PACE_OPTIONS
from ansible_collections.podspec.core.plugins.plugin_utils._options import validated
from tests.support.live import RECORD

CASES = {
    f"version {version}: {case['name']}": case
    for version in (1, 2)
    for case in json.loads(Path(__file__).with_name(f"version_{version}.json").read_text())
}


@pytest.fixture(params=CASES)
def case(request, kube, namespace, awx_kind):
    stored = CASES[request.param]["stored"]
    created = kube.create({**stored, "metadata": {**stored["metadata"], "namespace": namespace}})
    return {**CASES[request.param], "stored": created}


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
    expected = deepcopy(case["undone"][-1][1])
    if case["name"] == "outside edits":
        # The run has made the edited sidecar its own again, so undo removes the sidecar.
        del expected["template"]["spec"]["containers"][1]
    assert kube.get(case["stored"])["spec"] == expected


def test_an_entry_outlasts_a_new_owners_visit(kube, case, apply, run):
    stored = case["stored"]
    if stored["kind"] == "AWX":
        visit = {"components": [{"definition": {**stored, "metadata": {"name": "demo"}, "spec": {}}}]}
    else:
        visit = {"settings": {"labels": {"guest": "yes"}}}
    apply(owner="guest", **visit)
    assert json.loads(kube.get(stored)["metadata"]["annotations"][RECORD])["version"] == 3
    for owner, _spec in case["undone"]:
        run(owner, "absent")
    apply(owner="guest", state="absent", **visit)
    assert kube.get(stored)["spec"] == case["undone"][-1][1]
