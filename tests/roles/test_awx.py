"""The guide's examples through the real ansible-playbook."""

import re

import pytest
import yaml

from tests.support.awx import SETTING, effective, stored_override
from tests.support.docs import code_blocks
from tests.support.relay import relay_to
from tools.kubelet import Kubelet
from tools.objects import POOL_KEY, POOL_VALUE, workload


@pytest.mark.matrix
def test_check_apply_against_a_rival_and_undo(ansible, cluster, create_awx, namespace):
    awx = create_awx(web_node_selector="kubernetes.io/os: linux")
    variables = {**yaml.safe_load(code_blocks("docs/reference/awx.md")[0])[0]["roles"][0], "awx_namespace": namespace}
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

        ansible.command(*code_blocks("docs/reference/awx.md", "console")[0].replace("=awx ", f"={namespace} ").split())
    assert awx.spec == {
        **awx.original["spec"],
        "web_node_selector": "kubernetes.io/os: linux\ndisktype: hdd",
        "extra_settings": [{"setting": SETTING, "value": "'{}'"}],
    }


@pytest.mark.matrix
def test_the_wait_follows_the_operator_and_a_failure_is_rolled_back(ansible, create_awx, kube, namespace):
    awx = create_awx()
    labels = {"app.kubernetes.io/part-of": "demo", "app.kubernetes.io/managed-by": "awx-operator"}
    labels.update({"app.kubernetes.io/name": "demo-web", "app.kubernetes.io/component": "awx"})
    web = kube.create(workload("Deployment", "demo-web", namespace, labels))

    def is_held(pod):
        if pod["spec"].get("nodeSelector") and not pod["status"].get("containerStatuses"):
            state = {"waiting": {"reason": "InvalidImageName"}}
            status = {"name": "app", "image": "app:1", "imageID": "", "ready": False, "restartCount": 0, "state": state}
            kube.patch(pod, {"status": {"containerStatuses": [status]}}, "status")
        return bool(pod["spec"].get("nodeSelector"))

    class KubeletAndOperator(Kubelet):
        def sync(self):
            selector = effective(awx.spec, "web", "node_selector") or None
            kube.patch(web, {"spec": {"template": {"spec": {"nodeSelector": selector}}}})
            return super().sync()

    variables = {"awx_name": "demo", "awx_namespace": namespace, "awx_rollback": "failed"}
    variables["awx_components"] = {"web": {"node_selector": "pool=shared"}}
    # With an environment, every step runs in a module, as on another host.
    role = {"block": [{"include_role": {"name": "podspec.core.awx"}}], "environment": {"A": "b"}, "ignore_errors": True}
    with KubeletAndOperator(kube, namespace, is_held).running(0.5):
        run = ansible.play([role], variables=variables, keep="awx_result")
    [row] = run.kept["workloads"]
    assert (row["action"], row["pods"], awx.spec) == ("rolled_back", {"shared": 1}, awx.original["spec"])
    assert re.search(r"demo-web: pod demo-web-\S+ \(revision \w+\): the image app:1 cannot be pulled", row["msg"])
    assert "/demo is rolled back after" in run.output
