"""placement_info through Ansible, on the examples of the guide and of ansible-doc."""

import json

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._cluster.snapshot import SNAPSHOT_COMMAND
from ansible_collections.podspec.core.plugins.modules.placement_info import EXAMPLES
from tests.support.docs import code_blocks
from tests.support.placement import thing, workload
from tools import objects

pytestmark = pytest.mark.matrix


def test_the_examples_run(ansible):
    typo, shown, pools = map(yaml.safe_load, code_blocks("docs/reference/placement.md"))
    [accept] = map(yaml.safe_load, code_blocks("docs/reference/preflight.md"))
    command = code_blocks("docs/reference/placement.md", "sh")[0]
    assert SNAPSHOT_COMMAND in command
    ansible.command(*command.split())
    (ansible.home / "manifests.yml").write_text(yaml.safe_dump_all([thing("Service", "web"), workload("CronJob")]))

    typo[0]["podspec.core.placement_info"].update({**accept, **pools})
    tasks = [*typo, *yaml.safe_load(EXAMPLES)]
    run = ansible.play(tasks, "--check", keep="[typo.workloads, placement.workloads]")
    assert run.kept[0] == shown
    assert [[each["nodes"] for each in results] for results in run.kept[1:]] == [[objects.SHARED_NODES]]
    assert not run.changed


def test_the_plays_defaults_connect_and_a_snapshot_needs_no_cluster(offline_ansible, cluster):
    braces = "{{ 7 * 7 }}"
    (offline_ansible.home / "files").mkdir()
    (offline_ansible.home / "files/one.json").write_text(json.dumps(objects.node(braces, {})))
    definition = workload(namespace=None)
    kubeconfig = json.loads(cluster.kubeconfig.read_text())
    tasks = [
        {
            "podspec.core.placement_info": {"definition": definition},
            "module_defaults": {"group/kubernetes.core.k8s": {"kubeconfig": kubeconfig}},
            "environment": {"RUNS_AS": "a module"},
            "register": "live",
        },
        {"podspec.core.placement_info": {"definition": definition, "snapshot": "one.json"}, "register": "saved"},
        {
            "podspec.core.placement_info": {"definition": definition, "snapshot": "absent.json"},
            "register": "absent",
            "ignore_errors": True,
        },
    ]
    defaults = {"group/kubernetes.core.k8s": {"kubeconfig": "no-such-file"}}
    run = offline_ansible.play(
        tasks, keep="[live.workloads[0], saved.workloads[0], absent.msg]", module_defaults=defaults
    )
    live, saved, failure = run.kept
    assert (live["namespace"], live["nodes"]) == ("default", objects.SHARED_NODES)
    assert saved["nodes"] == [braces]
    assert failure.startswith("snapshot absent.json: it cannot be read")
