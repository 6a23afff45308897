"""The five public reports that the collection exists for. Read this file as the product's specification.

Each test gives its input in the shape that the report's author used, and runs a playbook against a real API server.
No operator runs here, so where one would act, the test applies its rules by hand.
"""

import json

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.fixtures.custom import eda_operator
from tests.support.awx import SETTING, launched, stored_override
from tests.support.docs import named_block
from tools.kube import eventually
from tools.objects import workload

# The test cluster has a tainted pool of nodes. These two values put a pod on that pool.
SELECTOR = {"system/dedicated": "my-node-group"}
TOLERATION = {"key": "system/dedicated", "operator": "Equal", "value": "my-node-group", "effect": "NoSchedule"}


def pod_spec(kube, manifest):
    """Return the pod spec of a workload as the API server has stored it."""
    return kube.get(manifest)["spec"]["template"]["spec"]


@pytest.mark.usefixtures("eda_1_0_2")
def test_eda_runs_on_a_dedicated_pool(ansible, create, kube, namespace):
    """eda-server-operator 1.0.2 crashes with `dict + str` on a resource that has a node selector or tolerations."""
    eda = create("EDA", api={"replicas": 2})
    move = {
        "namespace": namespace,
        "defaults": {"node_selector": SELECTOR, "tolerations": [TOLERATION]},
        "components": [{"kind": "EDA", "name": "demo"}],
    }

    # Under the unchanged operator, the move is refused before any write, and the message points to the fix.
    operator = kube.create(eda_operator(namespace, "quay.io/ansible/eda-server-operator:1.0.2"))
    refused = ansible.play([{"podspec.core.apply": move}], fails=True)
    assert "[operator_crash]" in refused.text
    assert "podspec.core.node_selector | to_nice_yaml" in refused.text
    assert eda.stored == eda.original

    # Under a fixed operator, one declaration fills the block of every pod that this version has, and no other block.
    kube.patch(operator, {"spec": eda_operator(namespace, "example.com/eda-server-operator:fixed")["spec"]})
    eda.apply(move["defaults"], preflight="fail")
    blocks = ["api", "ui", "scheduler", "default_worker", "activation_worker", "redis", "database"]
    placement = {name: (block["node_selector"], block["tolerations"]) for name, block in eda.spec.items()}
    assert placement == dict.fromkeys(blocks, (SELECTOR, [TOLERATION]))

    # The fix is one line for each value in the operator's template. It takes the resource's values, and also the role's
    # blank defaults, which reach the template for a block that the resource lacks.
    (ansible.home / "placement.j2").write_text(named_block("docs/reference/operators.md", "placement.j2", "jinja"))
    render = {
        "ansible.builtin.debug": {"msg": "{{ lookup('template', 'placement.j2') | from_yaml }}"},
        "loop": [eda.spec["api"], {"node_selector": "", "tolerations": ""}],
        "loop_control": {"loop_var": "combined_api"},
        "register": "rendered",
    }
    placed, blank = ansible.play([render], keep="rendered.results | map(attribute='msg') | list").kept
    assert placed == {"nodeSelector": SELECTOR, "tolerations": [TOLERATION]}
    assert blank == {"nodeSelector": {}, "tolerations": []}

    # Undo restores the resource. This version applies the UI's Deployment, so no selector is left on it.
    labels = {"managed-by": "eda-operator", "part-of": "demo", "component": "eda-ui"}
    labels = {f"app.kubernetes.io/{key}": value for key, value in labels.items()}
    eda.own(workload("Deployment", "demo-ui", namespace, labels, nodeSelector=SELECTOR, tolerations=[TOLERATION]))
    assert eda.undo(preflight="fail").warnings == []
    assert eda.spec == eda.original["spec"]


def test_awx_job_pods_get_a_default_pod_spec(ansible, create_awx, kube, namespace):
    """AWX's job pods take nothing from the AWX resource, except through one setting whose value is Python source."""
    override = '"""\nspec:\n  nodeSelector:\n    disktype: ssd\n"""\n'
    awx = create_awx(extra_settings=[{"setting": SETTING, "value": override}])
    variables = {
        "awx_name": "demo",
        "awx_namespace": namespace,
        "awx_components": {"jobs": {"tolerations": [TOLERATION]}},
    }

    # The job pod gains the toleration and keeps the selector, so the real scheduler puts it on the pool's SSD node.
    ansible.role("awx", variables)
    job_pod = kube.create(launched(stored_override(awx.spec), namespace))
    assert eventually(lambda: kube.get(job_pod)["spec"].get("nodeName"), "the scheduler") == "dedicated-1"

    # The report's own example mounts the setting as a file. AWX reads that file last, and the run says so.
    metadata = {"name": "job-settings", "namespace": namespace}
    kube.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"jobs.py": f"{SETTING} = ''"}})
    awx.edit(
        extra_volumes="- {name: jobs, configMap: {name: job-settings}}",
        task_extra_volume_mounts="- {name: jobs, mountPath: /etc/tower/conf.d/jobs.py, subPath: jobs.py}",
    )
    [warning] = awx.apply(jobs={"tolerations": [TOLERATION]}).warnings
    assert "/etc/tower/conf.d/jobs.py (from ConfigMap job-settings" in warning
    assert "AWX reads that file last" in warning


def test_the_awx_manager_keeps_its_memory_on_autopilot(ansible, kube, namespace):
    """GKE Autopilot lowers each limit to its request, so awx-operator's manager gets 32Mi and is OOM-killed."""
    containers = yaml.safe_load("""
      - name: kube-rbac-proxy
        image: proxy
        resources: {requests: {cpu: 5m, memory: 64Mi}, limits: {cpu: 500m, memory: 128Mi}}
      - name: awx-manager
        image: manager
        resources: {requests: {cpu: 50m, memory: 32Mi}, limits: {cpu: 1500m, memory: 960Mi}}
    """)
    manager = kube.create(workload("Deployment", "controller-manager", namespace, replicas=0, containers=containers))
    component = {"name": "controller-manager", "settings": {"container": "awx-manager", "autopilot": True}}

    ansible.play([{"podspec.core.apply": {"namespace": namespace, "components": [component]}}])

    # Requests equal limits, and two CPUs have their 2Gi, so Autopilot has nothing left to change.
    proxy_size, manager_size = {"cpu": "500m", "memory": "128Mi"}, {"cpu": "1500m", "memory": "1920Mi"}
    assert [container["resources"] for container in pod_spec(kube, manager)["containers"]] == [
        {"requests": proxy_size, "limits": proxy_size},
        {"requests": manager_size, "limits": manager_size},
    ]


def test_openshifts_scheduler_policy_comes_from_variables(offline_ansible):
    """openshift-ansible had its predicates and priorities fixed in a template, where no inventory could change them."""
    rack_rule = {"name": "Rack", "argument": {"serviceAffinity": {"labels": ["rack"]}}}
    predicates = [{"name": "MatchNodeSelector"}, {"name": "PodFitsResources"}, rack_rule]
    priorities = [{"name": "LeastRequestedPriority", "weight": 3}]
    policy_file = offline_ansible.home / "scheduler.json"
    variables = {
        "openshift_master_scheduler_predicates": predicates,
        "openshift_master_scheduler_priorities": priorities,
        "scheduler_dest": str(policy_file),
    }

    offline_ansible.role("scheduler", variables)

    policy = {"kind": "Policy", "apiVersion": "v1", "predicates": predicates, "priorities": priorities}
    assert json.loads(policy_file.read_text()) == policy


def test_env_comes_from_fields_secrets_and_config_maps_in_jujus_form(ansible, apply, kube, namespace):
    """A Juju pod spec gives a container's variables as one mapping, in which a value may name where it comes from."""
    config = yaml.safe_load("""
      mode: fast
      restricted: "yes"
      switch: on
      NODE_NAME: {field: {path: spec.nodeName, api-version: v1}}
      CPU_REQUEST: {resource: {container-name: app, resource: requests.cpu, divisor: 1m}}
      PASSWORD: {secret: {name: database, key: password}}
      all-settings: {config-map: {name: settings, optional: true}}
    """)
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    component = {"name": "web", "settings": {"env": config}}

    ansible.play([{"podspec.core.apply": {"namespace": namespace, "components": [component]}}])

    [container] = pod_spec(kube, web)["containers"]
    cpu_request = {"containerName": "app", "resource": "requests.cpu", "divisor": "1m"}
    assert container["env"] == [
        {"name": "mode", "value": "fast"},
        {"name": "restricted", "value": "yes"},
        {"name": "switch", "value": "true"},
        {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "spec.nodeName"}}},
        {"name": "CPU_REQUEST", "valueFrom": {"resourceFieldRef": cpu_request}},
        {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "database", "key": "password"}}},
    ]
    assert container["envFrom"] == [{"configMapRef": {"name": "settings", "optional": True}}]

    # Juju calls that mapping `config`. Whoever pastes it under that name is told the right one.
    with pytest.raises(PodspecError, match="rename it to env"):
        apply({"containers": [{"name": "app", "config": config}]})
