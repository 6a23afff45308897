"""The guide's examples through the real ansible-playbook."""

import pytest
import yaml

from tests.support.awx import SETTING, effective, stored_override
from tests.support.docs import code_blocks
from tests.support.relay import relay_to
from tools.objects import POOL_KEY, POOL_VALUE


@pytest.mark.matrix
def test_check_apply_against_a_rival_and_undo(ansible, cluster, create_awx, namespace):
    awx = create_awx(web_node_selector="kubernetes.io/os: linux")
    variables = {**yaml.safe_load(code_blocks("docs/awx.md")[0])[0]["roles"][0], "awx_namespace": namespace}
    role = {"include_role": {"name": variables.pop("role")}}
    variables["awx_components"]["web"] = {"env": {"BRACES": "{{ lookup('file', 'braces') }}"}}
    (ansible.home / "braces").write_text("{{ 7*7 }}")

    with relay_to(cluster) as relay:

        def write_first(request):
            if request.is_write and len(relay.writes) == 1:
                awx.edit(web_node_selector="kubernetes.io/os: linux\ndisktype: hdd")

        relay.before = write_first
        ansible.environment["KUBECONFIG"] = str(relay.kubeconfig)
        checked = {"block": [role], "check_mode": True, "diff": True}
        run = ansible.play([checked, role], "-v", variables=variables, keep="awx_result")
        assert len(relay.writes) == 2
        assert "+spec.postgres_selector.disktype: ssd" in run.output
        assert "proxy.example.com" not in run.output
        assert (run.kept["changed"], run.kept["placement"]["web"]["nodes"]) == (True, ["dedicated-2"])
        assert {"task_resource_requirements", SETTING} < set(run.kept["fields"])
        theirs = {"kubernetes.io/os": "linux", "disktype": "hdd"}
        assert effective(awx.spec, "web", "node_selector") == {**theirs, POOL_KEY: POOL_VALUE}
        assert effective(awx.spec, "web", "extra_env") == [{"name": "BRACES", "value": "{{ 7*7 }}"}]
        assert stored_override(awx.spec)["spec"]["containers"][0]["resources"]["limits"] == {"memory": "2Gi"}

        ansible.command(*code_blocks("docs/awx.md", "console")[0].replace("=awx ", f"={namespace} ").split())
    assert awx.spec == {
        **awx.original["spec"],
        "web_node_selector": "kubernetes.io/os: linux\ndisktype: hdd",
        "extra_settings": [{"setting": SETTING, "value": "'{}'"}],
    }
