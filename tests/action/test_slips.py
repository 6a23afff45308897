"""Misspelt variables, --limit, and text that would give orders to a terminal."""

import json
import re

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._terminal import printable
from ansible_collections.podspec.core.plugins.plugin_utils._options import refuse_slips
from ansible_collections.podspec.core.plugins.plugin_utils._terminal import printable_result
from ansible_collections.podspec.core.plugins.plugin_utils._values import check_aliases
from tools.binaries import ROOT
from tools.objects import node, workload

PLAYBOOKS = sorted(path.stem for path in (ROOT / "playbooks").glob("*.yml"))


@pytest.mark.parametrize("typed", ["a_stat", "a_states", "a_staet", "a_State", "a_tate", "a__state", "a_tsate"])
def test_one_slip_is_refused(typed):
    with pytest.raises(PodspecError, match=f"^{typed} is not an option; did you mean a_state"):
        refuse_slips([typed], ["a_serial", "a_state"])


def test_a_name_that_is_further_away_is_the_users_own():
    with pytest.raises(PodspecError) as refusal:
        refuse_slips(["a_sta", "a_status", "a_result", "a_tsaet", "a_", "a_stat"], ["a_state"])
    assert re.findall(r"(\S+) is not an option", str(refusal.value)) == ["a_stat"]


@pytest.mark.matrix
def test_every_role_refuses_a_slip_unless_the_option_is_set(offline_ansible):
    slips = {
        "workloads": {"workloads_serail": 1},
        "admission": {"admission_namespace": "shop"},
        "awx": {"awx_stat": "absent"},
        "helm": {"helm_default": {}, "helm_release": {}},
        "scheduler": {"scheduler_dets": "config.yml"},
        "test_cluster": {"test_cluster_dri": "cluster", "test_cluster_state": "absent"},
    }
    own = {"workloads_stat": "mine", "workloads_state": "present", "workloads_host": "mine", "workloads_owner": ""}
    keep_message = {"set_fact": {"messages": "{{ messages | default([]) + [ansible_failed_result.msg] }}"}}
    tasks = [
        {"block": [{"include_role": {"name": f"podspec.core.{role}"}}], "vars": variables, "rescue": [keep_message]}
        for role, variables in [*slips.items(), ("workloads", own)]
    ]
    *refusals, other_problem = offline_ansible.play(tasks, keep="messages").kept
    assert [message.split()[0] for message in refusals] == [next(iter(variables)) for variables in slips.values()]
    assert all(" is not an option; did you mean " in message for message in refusals)
    assert other_problem.startswith("workloads_owner is empty")


@pytest.mark.parametrize("name", PLAYBOOKS)
def test_every_playbook_chooses_its_hosts_as_check_does(name):
    play, model = (yaml.safe_load((ROOT / f"playbooks/{stem}.yml").read_text())[0] for stem in (name, "check"))
    assert play["hosts"] == model["hosts"].replace("check_", f"{name}_")
    assert play["vars"]["__podspec_in_shipped_playbook"] is True


@pytest.mark.matrix
def test_a_playbook_runs_on_the_hosts_of_limit(offline_ansible):
    (offline_ansible.home / "fleet").write_text("eu\nus\n")

    def hosts(*flags):
        run = offline_ansible.command("ansible-playbook", "podspec.core.check", "--list-hosts", *flags)
        return run.output.rpartition("):")[2].split()

    assert hosts("-ifleet") == hosts("--limit=localhost") == ["localhost"]
    assert hosts("-ifleet", "--limit=eu") == hosts("-ifleet", "--limit=!us") == ["eu"]
    assert hosts("-ifleet", "--limit=eu,us", "-echeck_hosts=us") == ["us"]


def test_a_playbook_refuses_slips_and_shows_escape_sequences_escaped(offline_ansible):
    check = ["ansible-playbook", "podspec.core.check", "-echeck_src=manifests", "-echeck_snapshot=cluster.json"]
    refused = offline_ansible.command(*check, "-echeck_host=eu", "-echeck_reprot=page.html", fails=True)
    assert re.findall(r"did you mean (\w+)", refused.text)[:2] == ["check_hosts", "check_report"]

    (offline_ansible.home / "cluster.json").write_text(json.dumps(node("one", {})))
    (offline_ansible.home / "manifests").mkdir()
    web = workload("Deployment", "web", "shop", nodeSelector={"pool": "nowhere"})
    (offline_ansible.home / "manifests/\x1b[2J\x9b.json").write_text(json.dumps(web))
    output = offline_ansible.command(*check, fails=True).output
    assert r"manifests/\x1b[2J\x9b.json" in output
    assert not {"\x1b", "\x9b"} & set(output)


def test_only_what_people_read_is_escaped():
    assert printable("é\ta\nb\r\x1b]0;\x07\x9b\u202e\udcff") == "é\ta\nb" + r"\r\x1b]0;\x07\x9b\u202e\udcff"
    result = {"diff": [{"after": "\x1b"}], "settings": [{"after": "\x1b"}]}
    assert printable_result(result) == {**result, "diff": [{"after": r"\x1b"}]}
    assert printable_result({**result, "failed": True})["settings"] == [{"after": r"\x1b"}]


def test_aliases_that_would_expand_without_end_are_refused_before_they_are_packed():
    value = ["word"]
    for _level in range(40):
        value = [value, value]
    with pytest.raises(PodspecError, match="definition is over the limit"):
        check_aliases(value, "definition")
