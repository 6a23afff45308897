"""`module_defaults` for `group/podspec.core.k8s` reach every module and role that talks to a cluster."""

import pytest
import yaml

from tests.support.charts import SHOP, helm_path, write_chart
from tools.binaries import ROOT
from tools.objects import workload


def test_the_group_holds_every_public_module_that_connects():
    members = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]["k8s"]
    modules = (ROOT / "plugins/modules").glob("[a-z]*.py")
    assert sorted(members) == sorted(path.stem for path in modules if "k8s_auth_options" in path.read_text())


@pytest.mark.matrix
def test_modules_and_roles_connect_by_the_group(offline_ansible, cluster, kube, namespace):
    kube.create(workload("Deployment", "api", namespace))
    chart = str(write_chart(offline_ansible.home / "shop", SHOP))
    variables = {
        "workloads_components": [{"name": "api"}],
        "workloads_namespace": namespace,
        "workloads_defaults": {"labels": {"team": "shop"}},
        "helm_release": {"name": "shop", "namespace": namespace, "chart_ref": chart, "binary_path": helm_path(3)},
    }
    tasks = [
        {"podspec.core.placement_info": {"components": [{"name": "api"}]}, "register": "asked"},
        {"ansible.builtin.include_role": {"name": "podspec.core.workloads"}},
        {"ansible.builtin.include_role": {"name": "podspec.core.helm"}},
    ]
    defaults = {"group/podspec.core.k8s": {"kubeconfig": str(cluster.kubeconfig), "namespace": namespace}}
    keep = "[asked.workloads[0].verdict, workloads_result.changed, helm_result.changed]"
    run = offline_ansible.play(tasks, "--check", variables=variables, module_defaults=defaults, keep=keep)
    assert run.kept == ["fits", True, True]
