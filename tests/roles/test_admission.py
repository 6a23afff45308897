"""The guide's examples through the real ansible-playbook."""

import pytest
import yaml

from tests.support.docs import code_blocks
from tools.objects import POOL_KEY, POOL_VALUE


@pytest.mark.matrix
def test_check_apply_and_remove(ansible, policy, namespace):
    old = policy.pod(dry_run=False)["metadata"]["name"]
    variables = yaml.safe_load(code_blocks("docs/reference/admission.md")[0])[0]["roles"][0]
    variables.update(admission_name=policy.name, admission_namespaces=[namespace])
    role = {"include_role": {"name": variables.pop("role")}}
    checked = {"block": [role, {"set_fact": {"checked": "{{ admission_result }}"}}], "check_mode": True, "diff": True}

    run = ansible.play([checked, role], variables=variables, keep="[checked, admission_result]")
    assert policy.pod()["spec"]["nodeSelector"] == {POOL_KEY: POOL_VALUE}
    assert [(each["changed"], each["in_force"]) for each in run.kept] == [(True, False), (True, True)]
    assert [[pod["name"] for pod in each["nonconforming"]] for each in run.kept] == [[old], [old]]
    assert '+node_selector["system/dedicated"]: my-node-group' in run.output
    assert f"{namespace}/{old}" in run.output
    assert "[WARNING]" not in run.output

    assert ansible.command(
        *code_blocks("docs/reference/admission.md", "console")[0].replace("eda-placement", policy.name).split()
    ).changed
    assert "nodeSelector" not in policy.pod()["spec"]
    assert policy.stored == []
