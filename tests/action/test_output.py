"""What the shipped playbooks print, and the order in which they take their hosts."""

import json

import pytest
import yaml

from tests.support.asking import saved
from tests.support.placement import node
from tools.objects import workload


@pytest.mark.matrix
def test_a_failed_check_of_500_workloads_fits_on_two_screens(offline_ansible):
    home = offline_ansible.home
    pools = ["genral" if number % 84 == 0 else "general" for number in range(500)]
    manifests = [
        workload("Deployment", f"app-{at}", "shop", nodeSelector={"pool": pool}) for at, pool in enumerate(pools)
    ]
    (home / "app.yml").write_text(yaml.safe_dump_all(manifests))
    saved(home / "cluster.json", node("a", {"pool": "general"}, pods="999"))
    command = ["ansible-playbook", "podspec.core.check", "-echeck_src=app.yml", "-echeck_snapshot=cluster.json"]
    run = offline_ansible.command(*command, fails=True)
    assert sum(len(line) // 120 + 1 for line in run.output.splitlines()) < 60
    assert run.output.count("did you mean general") == 1
    assert all(f"shop/app-{number} " in run.output for number in range(0, 500, 84))
    closing = run.output.rpartition("fatal:")[2]
    assert "500 workloads: 6 unschedulable, 494 fit." in closing
    assert "run again" in closing

    task = {"podspec.core.placement_info": {"src": "app.yml", "snapshot": "cluster.json", "fail_on": "strict"}}
    task.update(register="result", ignore_errors=True, no_log=True)
    assert offline_ansible.play([task], keep="[result.failed, result.workloads | length]").kept == [True, 500]


@pytest.mark.matrix
def test_a_failure_on_the_first_host_keeps_the_change_from_the_next(ansible, kube, namespace):
    stored = {name: kube.create(workload("Deployment", name, namespace)) for name in ("good", "typo", "production")}

    def components(**pools):
        return [{"name": name, "settings": {"node_selector": {"pool": pool}}} for name, pool in pools.items()]

    hosts = {
        "staging": {"workloads_components": components(good="shared", typo="sharde")},
        "production": {"workloads_components": components(production="shared")},
    }
    local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    (ansible.home / "fleet.yml").write_text(json.dumps({"clusters": {"hosts": hosts, "vars": local}}))
    command = ["ansible-playbook", "podspec.core.workloads", "-ifleet.yml", f"-eworkloads_namespace={namespace}"]

    checked = ansible.command(*command, "--limit=clusters", "--check", "--diff", fails=True).output
    assert "+spec.nodeSelector.pool: shared" in checked
    assert "+spec.nodeSelector.pool: sharde" in checked
    assert ("would change" in checked, "not started" in checked) == (True, False)
    assert checked.count("did you mean shared") == 1

    run = ansible.command(*command, "-eworkloads_hosts=clusters", "-eworkloads_report=run.md", fails=True)
    assert "+spec.nodeSelector.pool: sharde" in (ansible.home / "run.md").read_text()
    assert ("Cluster staging" in run.output, "Cluster production" in run.output) == (True, False)
    assert [kube.get(each)["metadata"]["generation"] for each in stored.values()] == [1, 1, 1]
