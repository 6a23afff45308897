"""The role without a cluster, and the examples that need none."""

import base64
import json
import shlex

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._scheduler.deployment import scheduler_manifests
from ansible_collections.podspec.core.plugins.module_utils._scheduler.render import render
from ansible_collections.podspec.core.plugins.module_utils._scheduler.role import scheduler_options
from ansible_collections.podspec.core.plugins.modules.scheduler_config import EXAMPLES
from tests.support.docs import code_blocks


def example(language):
    return code_blocks("docs/reference/scheduler.md", language)[0]


def rooted(text, root):
    for directory in ("origin/master", "kubernetes"):
        (root / directory).mkdir(parents=True, exist_ok=True)
    return text.replace("/etc/", f"{root}/")


def role(**variables):
    return {"include_role": {"name": "podspec.core.scheduler"}, "vars": variables}


def test_the_module_s_examples(offline_ansible, tmp_path):
    run = offline_ansible.play(yaml.safe_load(rooted(EXAMPLES, tmp_path)), keep="preview.notes")
    profile = json.loads((tmp_path / "kubernetes/scheduler.json").read_text())["profiles"][0]
    assert profile["pluginConfig"][0]["args"]["scoringStrategy"] == {"type": "MostAllocated"}
    assert [note["name"] for note in run.kept if note["fidelity"] == "none"] == [
        "Region",
        "NodePreferAvoidPodsPriority",
    ]
    assert "[WARNING]: Region: No plugin" in run.text


def test_the_playbook_prints_what_it_is_not_told_to_write(offline_ansible):
    run = offline_ansible.command(*shlex.split(example("console")))
    assert '"kind": "KubeSchedulerConfiguration"' in run.output
    assert not run.changed


@pytest.mark.matrix
def test_the_guide_s_play_and_inventory(offline_ansible, tmp_path):
    host = "master ansible_connection=local ansible_python_interpreter='{{ ansible_playbook_python }}'"
    (tmp_path / "hosts.ini").write_text(f"[control_plane]\n{host} scheduler_src=null\n{example('ini')}")
    (play,) = yaml.safe_load(rooted(example("yaml"), tmp_path))
    policy = tmp_path / "policy.json"
    plays = [
        {**play, "gather_facts": False},
        {**play, "gather_facts": False},
        {
            "hosts": "control_plane",
            "gather_facts": False,
            "tasks": [
                role(scheduler_dest=str(policy), scheduler_predicates="", scheduler_mode="{{ bits }}", bits=0o640)
            ],
        },
    ]
    (tmp_path / "site.yml").write_text(yaml.safe_dump(plays))

    run = offline_ansible.command("ansible-playbook", "--inventory=hosts.ini", "--diff", "site.yml")

    assert run.output.count("Your own restart task") == 1
    assert '+  "kind": "Policy"' in run.output
    written = tmp_path / "kubernetes/scheduler.json"
    scores = json.loads(written.read_text())["profiles"][0]["plugins"]["score"]["enabled"]
    assert scores[0] == {"name": "NodeResourcesFit", "weight": 5}
    assert [path.stat().st_mode & 0o777 for path in (written, policy)] == [0o600, 0o640]
    from_inventory = json.loads(policy.read_text())
    assert from_inventory["predicates"][1]["argument"] == {"labelsPresence": {"labels": ["ssd"], "presence": True}}
    assert from_inventory["priorities"] == [
        {"name": "Old", "weight": 3, "argument": {"labelPreference": {"label": "old", "presence": False}}}
    ]


@pytest.mark.matrix
def test_values_survive_templating(offline_ansible, tmp_path):
    predicate = {"name": "{{ 7 * 7 }}", "argument": {"serviceAffinity": {"labels": ["region"]}}}
    (tmp_path / "list.json").write_text(json.dumps([predicate]))
    tasks = [
        role(
            scheduler_predicates="{{ lookup('file', 'list.json') }}", scheduler_priorities=[], scheduler_dest="out.json"
        ),
        role(scheduler_openshift_version="{{ release }}", release=3.10),
    ]
    run = offline_ansible.play(tasks, fails=True)
    written = json.loads((tmp_path / "out.json").read_text())
    assert (written["predicates"], written["priorities"]) == ([predicate], [])
    assert "the number 3.1 is ambiguous" in run.text


def test_a_version_that_may_have_lost_its_zero_still_warns():
    (warning,) = render(scheduler_options({"kubernetes_version": "1.3"})).warnings
    assert "write v1.30" in warning


DEPLOY = {"deploy": True, "cluster_version": "v1.31.2-eks-7f9249a"}


def test_a_second_scheduler_follows_the_cluster_and_writes_no_file():
    options = scheduler_options({**DEPLOY, "dest": "/scheduler.json"})
    assert (options["dest"], options["scheduler_name"]) == (None, "podspec-scheduler")
    deployment = scheduler_manifests(render(options).config, options["kubernetes_version"], "here", "null")[-1]
    assert deployment["spec"]["template"]["spec"]["containers"][0]["image"].endswith("/kube-scheduler:v1.31.2")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({**DEPLOY, "name": "default-scheduler"}, "the cluster's own"),
        ({**DEPLOY, "scheduler_name": "kube-scheduler"}, "the cluster's own"),
        ({**DEPLOY, "name": "a" * 64}, "63 characters"),
        ({**DEPLOY, "kubeconfig": "/admin.conf"}, "To choose the cluster"),
        ({**DEPLOY, "kubernetes_version": "1.22"}, "1.23 or later"),
        ({"state": "absent"}, "scheduler_deploy"),
    ],
)
def test_refused_variables(variables, message):
    with pytest.raises(PodspecError, match=message):
        scheduler_options(variables)


def test_a_private_key_stays_out_of_the_config_map():
    key = base64.b64encode(b"-----BEGIN KEY-----").decode()
    extender = {"urlPrefix": "https://extender.example", "tlsConfig": {"keyData": key}}
    config = render({**scheduler_options(DEPLOY), "extenders": extender}).config
    with pytest.raises(PodspecError, match="use keyFile"):
        scheduler_manifests(config, "1.34", "here")
